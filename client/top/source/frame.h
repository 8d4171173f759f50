/* SPDX-License-Identifier: MIT */
/*
 * The lines that top has of one snapshot: a window around those on the screen. A daemon has laid
 * them out already. A snapshot with all its rows, as in a recording, is laid out here.
 */
#pragma once

#include "output/outline.h"
#include "top/source/choices.h"

struct line {
	struct entry *entry; /* with the depth that it has in the tree */
	size_t hidden;	     /* how many cgroups are folded into it */
};

/* It borrows the snapshot. */
struct frame {
	struct choices choices; /* that it was made for */
	size_t row_count, line_count;

	struct line *lines;
	size_t first, count;
	struct outline outline;
};

/* Fails with -ENOMEM, or with -EBADMSG for a layout that does not fit the rows. */
int frame_make(struct frame *frame, const struct cgperf_snapshot *snapshot, bool laid_out,
	       const struct choices *choices, struct error *error);
void frame_clear_at(struct frame *frame);

/* NULL outside the window. */
static inline const struct line *frame_line(const struct frame *frame, size_t line)
{
	return line - frame->first < frame->count ? &frame->lines[line - frame->first] : NULL;
}

/* What finds a cgroup or a group again in another interval. */
uint64_t subject_id(const struct cgperf_row *row);
