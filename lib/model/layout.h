/* SPDX-License-Identifier: MIT */
/*
 * Lays rows out as the lines of a screen: a sorted list, or a sorted tree that is folded to fit.
 * It knows nothing of snapshots, so the daemon lays out its own and top those of a recording.
 */
#pragma once

#include "common/placement.h"
#include "common/sort.h"
#include "common/util.h"

#define ID_LIST_MAX 128

/* Rows with this label start folded, so that a pod takes one line and not one for each container.
 */
#define LAYOUT_FOLDED_LABEL "pod_uid"

/* The kernel's ids of some cgroups. */
struct id_list {
	uint64_t ids[ID_LIST_MAX];
	size_t count;
};

bool id_list_has(const struct id_list *list, uint64_t id);

struct layout_options {
	bool tree, rising;
	uint64_t skip, lines; /* the window: so many lines, after so many */
	uint64_t selected;    /* it is not folded away, and the window moves to it; 0 for none */

	/* For a tree. */
	uint64_t fit; /* how many lines to fill with the highest rows; 0 for all rows */
	struct id_list fold, unfold;
};

/* NAN if it was not measured. */
struct layout_value {
	double shown, own; /* the second is without descendants */
};

struct layout_row {
	/* The caller sets these. Parents come before their children. */
	struct layout_row *parent; /* NULL in a list */
	uint64_t id;
	struct layout_value sort, also; /* see layout_step() */
	bool wanted;			/* by the filters; its ancestors stay too */
	bool ran;			/* such rows go first among equals */
	bool starts_folded;

	struct placement place; /* for those in `window` */

	/* Private. */
	struct layout_row *first_child, *next_sibling;
	double weight;
	bool folded, unfolded, in_fold, in_auto_fold, had_turn, shown;
};

/* Start from zeros. */
struct layout {
	struct layout_row *rows;
	size_t row_count;

	/* The lines that were asked for, after any ancestors of the first. */
	struct layout_row **window;
	size_t window_count;
	size_t line_count, wanted_count; /* in all */

	struct sort sort; /* the caller may use it until layout_step() */

	/* Private. */
	int phase;
};

/* Makes `count` rows of zeros, for the caller to fill in. Fails with -ENOMEM. */
int layout_begin(struct layout *layout, size_t count);

/*
 * Lines are in the order of `sort`. Of the rows that are picked to fit, every third is the next
 * highest by `also`, so that a busy host does not hide who suffers on it.
 */
int layout_step(struct layout *layout, const struct layout_options *options, int64_t *budget);
void layout_clear_at(struct layout *layout);
