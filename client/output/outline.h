/* SPDX-License-Identifier: MIT */
/* The rows of a snapshot as a tree, and what to call each. */
#pragma once

#include "output/column.h"

/* A snapshot's rows or, if it is grouped, its groups. */
size_t snapshot_subject_count(const struct cgperf_snapshot *snapshot);
const struct cgperf_row *snapshot_subject(const struct cgperf_snapshot *snapshot, size_t index);

struct entry {
	const struct cgperf_row *row;
	const struct entry *parent; /* its nearest ancestor in the snapshot */
	const char *tail;	    /* its path from there */
	size_t depth;
	bool has_namesake; /* another container or pod has its name */
	bool last;	   /* no sibling is shown after it */
};

/* It borrows the snapshot, and has an entry for each subject, in the same order. */
struct outline {
	struct entry *entries;
	size_t count;
};

int outline_build(struct outline *outline, const struct cgperf_snapshot *snapshot);
void outline_clear(struct outline *outline);
#define auto_outline __attribute__((cleanup(outline_clear)))

#define BRANCH_LEVELS_MAX 32
#define BRANCH_SIZE (BRANCH_LEVELS_MAX * sizeof("├─"))

/* The lines to draw left of a name. Past `levels`, the outer ones give way to dots. */
const char *entry_branch(const struct entry *entry, size_t levels, char text[BRANCH_SIZE]);

/*
 * A short name stands only for the topmost cgroup that has it. In a tree the others keep their own
 * names, and in a list they get their path from that one. Namesakes get their ids. Release it with
 * free(). NULL if out of memory.
 */
char *entry_short_name(const struct entry *entry, bool flat);
