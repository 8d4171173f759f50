/* SPDX-License-Identifier: MIT */
/* Opens and reads the groups that a slicer follows. */
#pragma once

#include "counters/counter.h"
#include "engine/ring/slicer.h"

/* Opens the first group, empty and stopped. The ring of samples is to be mapped from its `fd`. */
int groups_open(struct slicer *slicer, const struct opener *opener, size_t watermark_bytes,
		struct error *error);

/*
 * Makes the groups count `specs` in place of `old`, which is NULL at first, and starts them. After
 * a failure they are only good to be closed.
 */
int groups_update(struct slicer *slicer, const struct event_specs *old,
		  const struct event_specs *specs, const struct opener *opener,
		  struct error *error);

/* Reads the group, and sets its cut. False if it cannot be read, as when it has lost the PMU. */
bool group_cut(struct group *group);

void groups_close(struct slicer *slicer);
