/* SPDX-License-Identifier: MIT */
/* What the parts of the page share. */
#pragma once

#include "report/gather.h"
#include "report/html.h"

#define COLOURS 8

/* A workload has one colour on the whole page. All those without one share the last band. */
struct palette {
	int workloads[COLOURS];
	size_t count;
};

#define OTHERS COLOURS
#define BANDS (COLOURS + 1)

struct page {
	struct html html;
	const struct report *report;
	struct palette palette;
	double start, end; /* of the axis of time */
	bool has_days;	   /* so a time of day alone would not do */
	bool clock_was_set;
};

int page_init(struct page *page, const struct report *report, FILE *out);

size_t band_of(const struct page *page, int workload);
/* A workload's name, after its colour if it has one. */
void print_workload(struct page *page, int workload);
/* The same for a cgroup. */
void print_cgroup(struct page *page, const struct name_index *names, const char *path);
/* The same for a band. In tips, which are many, its name is `cut` short. */
void print_band(struct page *page, size_t band, bool cut);

/* How much of the span has no record. */
double page_missing_ns(const struct page *page);
