/* SPDX-License-Identifier: MIT */
/* Where on a screen a snapshot's rows are. Only top has a use for it, so it is not public. */
#pragma once

#include "common/placement.h"
#include "common/util.h"

struct cgperf_snapshot;

struct snapshot_layout {
	size_t row_count, line_count; /* in all */
	struct placement *places;     /* one for each row or group */
};

/* NULL if it has none, or one that does not fit its rows. */
const struct snapshot_layout *snapshot_layout(const struct cgperf_snapshot *snapshot);
