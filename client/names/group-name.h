/* SPDX-License-Identifier: MIT */
/* What to call a group, going by the labels that it is grouped by. */
#pragma once

#include "names/short-name.h"

#define NO_LABEL "(none)"

/* A group's values for the labels that `snapshot` is grouped by, such as "shop/checkout". */
const char *group_name(const struct cgperf_row *group, const struct cgperf_snapshot *snapshot,
		       char text[SHORT_NAME_SIZE]);
/* What stands above such names, as "NAMESPACE/POD" does, or else "CGROUP". */
const char *subject_heading(const struct cgperf_snapshot *snapshot, char text[SHORT_NAME_SIZE]);
/* Orders rows by path, and groups by those values. 0 means that they stand for the same. */
int compare_subjects(const struct cgperf_row *a, const struct cgperf_row *b,
		     const struct cgperf_snapshot *snapshot);
