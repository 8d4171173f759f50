/* SPDX-License-Identifier: MIT */
/* Joins the rows of a snapshot that have one path, for readers that keep a series by name. */
#pragma once

#include "common/sort.h"
#include "model/snapshot.h"

/* Start from zeros. */
struct by_path {
	struct snapshot *snapshot; /* the result, to be taken */
	const struct row **rows;
	struct sort sort;
	size_t joined;
	bool has_total; /* the result's last row */
};

/*
 * `removed` is from history_removed_totals(), taken when the snapshot's last interval was the
 * latest; or NULL. With it, each total includes earlier cgroups of that path, and a path that has
 * lately lost its cgroup keeps a row. One whose totals are forgotten has none.
 */
int by_path_step(struct by_path *by_path, struct snapshot *snapshot, const struct snapshot *removed,
		 int64_t *budget);
void by_path_clear_at(struct by_path *by_path);
