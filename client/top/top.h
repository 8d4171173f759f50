/* SPDX-License-Identifier: MIT */
/* The state of `cgperfctl top`, which keys change and pages draw. */
#pragma once

#include "names/short-name.h"
#include "output/outline.h"
#include "top/process-view.h"
#include "top/timeline.h"

#define TYPED_SIZE 256
#define SORT_KEY_SIZE 256

struct cursor {
	size_t line, first_line; /* selected, and at the top of the screen */
	size_t count, page;	 /* as last drawn */
};

struct top {
	struct timeline timeline;
	struct process_view view;
	char view_name[SHORT_NAME_SIZE]; /* of the cgroup that it is of */

	/* What the user chose. */
	char sort_key[SORT_KEY_SIZE]; /* "" for the default */
	char search[TYPED_SIZE];
	bool rising, flat, own, only_active, full_names;
	bool helping, quitting;
	enum {
		TYPING_NOTHING,
		TYPING_SEARCH,
		TYPING_TIME
	} typing;
	char typed_time[TYPED_SIZE];

	struct cursor cgroups, processes;
	uint64_t selected_id; /* the cursor follows this cgroup as the order changes; 0 for none */

	/*
	 * Made from the above by top_arrange(), and valid until the timeline or the view changes.
	 */
	struct output_columns columns;
	const struct output_column *sort;
	struct outline outline;

	struct error message;
	uint64_t message_until_ns;
};

/* What finds a cgroup or a group again in another interval. */
uint64_t subject_id(const struct cgperf_row *row);

int top_arrange(struct top *top);
void top_press(struct top *top, int key);

void draw_cgroups(struct top *top);
void draw_processes(struct top *top);
void draw_help(void);
