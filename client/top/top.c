/* SPDX-License-Identifier: MIT */
/* cgperfctl top: the loop, and the lines above and below a page. */
#include "top/top.h"

#include <inttypes.h>
#include <signal.h>

#include "commands/commands.h"
#include "top/screen.h"
#include "util/terminal.h"
#include "util/zone.h"

#define KEY_LATENCY_MS 40
#define MESSAGE_NS (5 * NS_PER_S)

static volatile sig_atomic_t signalled;

static void on_signal(UNUSED int number)
{
	signalled = 1;
}

static void describe_state(const struct timeline *timeline, char *text, size_t size)
{
	uint64_t seq = cgperf_snapshot_seq(timeline->frames[0]);

	if (timeline->recording)
		snprintf(text, size, "%s %" PRIu64 "/%zu", timeline->paused ? "PAUSED" : "REPLAY",
			 timeline->line, recording_lines(timeline->recording));
	else if (*timeline->trouble.text)
		snprintf(text, size, "NO DAEMON");
	else if (!timeline->paused)
		snprintf(text, size, "LIVE");
	else if (timeline_is_current(timeline, timeline->frames[0]))
		snprintf(text, size, "PAUSED -%" PRIu64, MAX(timeline->latest_seq, seq) - seq);
	else
		snprintf(text, size, "PAUSED");
}

static void draw_title(const struct timeline *timeline)
{
	const struct cgperf_snapshot *snapshot = timeline->frames[0];
	uint64_t interval_ns = cgperf_snapshot_interval_ns(snapshot);
	char when[NUMBER_SIZE], length[NUMBER_SIZE], state[2 * NUMBER_SIZE];
	unsigned cpus = cgperf_snapshot_cpus(snapshot);
	int state_width;

	describe_state(timeline, state, sizeof(state));
	state_width = (int)strlen(state) + 1;
	screen_style(STYLE_STRONG);
	screen_left(0, 0, COLS - state_width, "%s  #%" PRIu64 "  %s%s  %u CPU%s  %s  %s",
		    format_time(cgperf_snapshot_time(snapshot), interval_ns, when),
		    cgperf_snapshot_seq(snapshot), format_length(interval_ns, length),
		    cgperf_snapshot_resolution_ns(snapshot) ? " summary" : "", cpus,
		    cpus == 1 ? "" : "s", cgperf_snapshot_engine(snapshot),
		    cgperf_snapshot_host(snapshot));
	screen_style(*timeline->trouble.text ? STYLE_ALERT : STYLE_STRONG);
	screen_right(0, COLS - state_width, state_width, "%s", state);
}

static const char *key_hints(const struct top *top)
{
	if (top->helping)
		return "Any key goes back.";
	if (top->view.parameter)
		return "? help  < > sort  [ ] @ time  Esc back  q quit";
	return "? help  < > sort  t tree  o own  / search  [ ] @ time  Enter processes  q quit";
}

static void draw_footer(const struct top *top)
{
	const char *alert = top->message.text;

	if (!*alert)
		alert = *top->view.trouble.text ? top->view.trouble.text
						: top->timeline.trouble.text;
	screen_style(*alert && !top->typing ? STYLE_ALERT : STYLE_HEADING);
	if (top->typing == TYPING_TIME)
		screen_left(LINES - 1, 0, COLS, "Go to (03:10, yesterday 22:00, -2h): %s_",
			    top->typed_time);
	else if (top->typing == TYPING_SEARCH)
		screen_left(LINES - 1, 0, COLS, "Search: %s_", top->search);
	else
		screen_left(LINES - 1, 0, COLS, "%s", *alert ? alert : key_hints(top));
}

static int redraw(struct top *top)
{
	if (*top->timeline.notice.text) {
		top->message = top->timeline.notice;
		zone_rewrite_times(&top->message);
		top->message_until_ns = now_ns(CLOCK_MONOTONIC) + MESSAGE_NS;
		top->timeline.notice.text[0] = '\0';
	}
	if (top_arrange(top) < 0)
		return -ENOMEM;
	erase();
	draw_title(&top->timeline);
	if (top->helping)
		draw_help();
	else if (top->view.parameter)
		draw_processes(top);
	else
		draw_cgroups(top);
	draw_footer(top);
	refresh();
	return 0;
}

/* While paused, a message stays until the next key. */
static bool expire_message(struct top *top)
{
	if (!*top->message.text || top->timeline.paused ||
	    now_ns(CLOCK_MONOTONIC) < top->message_until_ns)
		return false;
	top->message.text[0] = '\0';
	return true;
}

/* Each change is followed by a redraw, so a key always acts on what is on the screen. */
static int interact(struct top *top)
{
	int r = redraw(top);

	while (r == 0 && !top->quitting && !signalled && !screen_is_gone()) {
		int key = getch();
		bool changed = key != ERR;

		if (changed) {
			if (key != KEY_RESIZE)
				top->message.text[0] = '\0';
			top_press(top, key);
		} else {
			changed |= timeline_advance(&top->timeline, KEY_LATENCY_MS);
			changed |= process_view_advance(&top->view);
			changed |= expire_message(top);
		}
		if (changed)
			r = redraw(top);
	}
	return r;
}

static int start_with(struct top *top, const struct options *options)
{
	const char *by = options->value[FLAG_BY];
	const struct output_column *sort;
	struct error error;
	int r = timeline_open(&top->timeline, options);

	if (r < 0)
		return r;
	top->flat = options->value[FLAG_FLAT] || options->value[FLAG_TOP];
	top->own = options->value[FLAG_SELF] || options->value[FLAG_TOP];
	top->only_active = options->value[FLAG_ACTIVE];
	if (top_arrange(top) < 0)
		return complain_no_memory();
	if (output_columns_choose_sort(&top->columns, by, &sort, &error) < 0)
		return complain(-EINVAL, "%s", error.text);
	if (by)
		snprintf(top->sort_key, sizeof(top->sort_key), "%s", sort->key);
	return 0;
}

static int take_screen(struct top *top)
{
	SCREEN *screen;
	int r = screen_open(&screen);

	if (r < 0)
		return r;
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
	r = interact(top);
	screen_close(screen);
	return r < 0 ? complain_no_memory() : 0;
}

int command_top(const struct options *options)
{
	struct top top = { 0 };
	int r = start_with(&top, options);

	if (r >= 0)
		r = take_screen(&top);
	outline_clear(&top.outline);
	output_columns_clear(&top.columns);
	process_view_close(&top.view);
	timeline_close(&top.timeline);
	return r;
}
