/* SPDX-License-Identifier: MIT */
/*
 * Tells a layout what it needs to know of rows that came as JSON. lib/query/screen.c does the same
 * for a daemon's rows, which have their labels and metrics worked out only where they matter.
 */
#pragma once

#include "output/outline.h"
#include "top/source/choices.h"

/* `layout` has a row for each entry of `outline`, which is that of `snapshot`. */
void describe_rows(struct layout *layout, const struct cgperf_snapshot *snapshot,
		   const struct outline *outline, const struct choices *choices);
