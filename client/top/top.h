/* SPDX-License-Identifier: MIT */
/* The state of `cgperfctl top`, which keys change and pages draw. */
#pragma once

#include "names/short-name.h"
#include "top/keyboard.h"
#include "top/process-view.h"
#include "top/source/timeline.h"
#include "top/source/trends.h"

#define TYPED_SIZE SEARCH_SIZE
#define STATE_SIZE 64

struct cursor {
	size_t line, first_line; /* selected, and at the top of the screen */
	size_t count, page;	 /* as last placed */
};

/* The page that says what held a cgroup or a group up. */
struct why_page {
	bool open, stale;
	bool was_live;		  /* it pauses top, so that the text holds still */
	char *cgroup;		  /* NULL for a group, and for the whole host */
	struct query_list labels; /* of a group */
	char *text;
	struct cursor cursor;
};

struct top {
	struct source source;
	struct timeline timeline;
	struct trends trends;
	struct keyboard keyboard;

	struct process_view view;
	struct why_page why;
	char subject_name[SHORT_NAME_SIZE]; /* what either is about */

	/* What the user chose. The source catches up with the first two before the next key. */
	struct choices choices;
	struct move move;
	bool all_unfolded, full_names;
	bool helping, quitting;
	enum {
		TYPING_NOTHING,
		TYPING_SEARCH,
		TYPING_TIME
	} typing;
	char typed_time[TYPED_SIZE];

	struct cursor cgroups, processes;
	uint64_t selected_id; /* the cursor follows this row as the order changes; 0 for none */
	bool selecting;	      /* the cursor has moved, maybe to a line that is yet to come */

	/* Made from the above by top_arrange(), and valid until the source or the view changes. */
	struct output_columns columns;
	const struct output_column *sort; /* NULL if by load, or if there is no column */
	bool by_load, has_load;

	struct error message;
	uint64_t message_until_ns;
	char state[STATE_SIZE]; /* as last drawn */
};

/* Chooses the columns, places the cursor, and completes `choices` for the screen's size. */
int top_arrange(struct top *top);
/* Whether the frame lacks lines that are to be drawn. */
bool top_lacks_lines(const struct top *top);
/* After an update, puts the cursor on the selected row again. */
void top_follow_selection(struct top *top);
/* After one that failed, takes the choices and the cursor back to the lines that there are. */
void top_fall_back(struct top *top);

void top_press(struct top *top, int key);

/* The title and the timeline. */
int header_height(const struct top *top);
size_t header_timeline_width(void);
const char *state_text(const struct source *source, char text[STATE_SIZE]);
void draw_header(struct top *top);
/* In place of the state, while the source is being updated and cannot be looked at. */
void draw_waiting(const struct top *top);

/* The screen line of the first cgroup, and how many marks its trend has. */
int cgroups_body_y(const struct top *top);
size_t cgroups_trend_width(void);
/* As it is shown in a list. Release it with free(). NULL if out of memory. */
char *line_name(const struct top *top, const struct line *line);
void draw_cgroups(const struct top *top);

void draw_processes(struct top *top);
void draw_help(void);

int why_open(struct why_page *why, const struct source *source, const struct cgperf_row *row);
void why_close(struct why_page *why);
/* May wait for the daemon. If it fails, the text says why. */
void why_ask(struct why_page *why, const struct source *source, const char *name);
void draw_why(struct top *top);
