/* SPDX-License-Identifier: MIT */
/* cgperfctl top: the loop. */
#include "top/top.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "commands/commands.h"
#include "top/screen.h"
#include "util/terminal.h"
#include "util/zone.h"

#define MESSAGE_NS (5 * NS_PER_S)

/* A key wakes top at once. libcgperf has no descriptor to wait on, so it is asked this often. */
#define IDLE_MS 25
#define READING_MS 2

/* An update that takes this long has the key answered before it ends, and then says so. */
#define PROMPT_MS 15
#define SLOW_MS 250

/* Other rows can have other columns, and so another order and another number of lines. */
#define UPDATES_MAX 3
#define NEWS_MAX 64 /* between two looks at the keys */

static volatile sig_atomic_t signalled;

static void on_signal(UNUSED int number)
{
	signalled = 1;
}

static const char *key_hints(const struct top *top)
{
	if (top->helping)
		return "Any key goes back.";
	if (top->why.open)
		return "? help  Up Down scroll  [ ] @ time  Esc back  q quit";
	if (top->view.parameter)
		return "? help  < > sort  [ ] @ time  Esc back  q quit";
	if (COLS < 120)
		return "? help  w why  Enter ps  +- fold  b group  / search  <> sort  [] z time  q "
		       "quit";
	return "? help  w why  Enter processes  + - * fold  b group  t tree  o own  / search  "
	       "< > sort  [ ] @ time  z zoom  q quit";
}

static void draw_footer(const struct top *top)
{
	const char *alert = top->message.text;

	if (!*alert)
		alert = *top->view.trouble.text ? top->view.trouble.text : top->source.trouble.text;
	screen_style(*alert && !top->typing ? STYLE_ALERT : STYLE_HEADING);
	if (top->typing == TYPING_TIME)
		screen_left(LINES - 1, 0, COLS, "Go to (03:10, yesterday 22:00, -2h): %s_",
			    top->typed_time);
	else if (top->typing == TYPING_SEARCH)
		screen_left(LINES - 1, 0, COLS, "Search: %s_", top->choices.search);
	else
		screen_left(LINES - 1, 0, COLS, "%s", *alert ? alert : key_hints(top));
}

/* Nothing reaches the terminal before refresh(). */
static void draw(struct top *top)
{
	if (*top->source.notice.text) {
		top->message = top->source.notice;
		zone_rewrite_times(&top->message);
		top->message_until_ns = boot_ns() + MESSAGE_NS;
		top->source.notice.text[0] = '\0';
	}
	erase();
	draw_header(top);
	if (top->helping)
		draw_help();
	else if (top->why.open)
		draw_why(top);
	else if (top->view.parameter)
		draw_processes(top);
	else
		draw_cgroups(top);
	draw_footer(top);
}

/* What may wait for the daemon. Meanwhile the source and the page of `why` are this thread's. */
struct update {
	struct top *top;
	bool has_lines;
	int result, done_fd;
};

static void *run_update(void *argument)
{
	struct update *update = argument;
	struct top *top = update->top;

	if (top->move.kind || !update->has_lines)
		update->result = source_update(&top->source, &top->move, &top->choices);
	if (top->why.open && (top->why.stale || top->move.kind))
		why_ask(&top->why, &top->source, top->subject_name);
	eventfd_write(update->done_fd, 1);
	return NULL;
}

/* A request cannot be called off, so quitting does not wait for it, and frees nothing. */
static void await_update(const struct update *update)
{
	struct pollfd done = { .fd = update->done_fd, .events = POLLIN };
	struct top *top = update->top;

	for (int waited_ms = PROMPT_MS; poll(&done, 1, PROMPT_MS) <= 0; waited_ms += PROMPT_MS) {
		if (waited_ms >= SLOW_MS)
			draw_waiting(top);
		refresh();
		keyboard_read(&top->keyboard);
		if (signalled || screen_is_gone() ||
		    (!top->typing && keyboard_has_quit(&top->keyboard))) {
			endwin();
			_exit(EXIT_SUCCESS);
		}
	}
}

/* Signals stay with the thread that has the screen. If no thread can be had, it does the work. */
static int update_aside(struct top *top, bool has_lines)
{
	auto_close int done_fd = eventfd(0, EFD_CLOEXEC);
	struct update update = { top, has_lines, 0, done_fd };
	sigset_t all, before;
	pthread_t thread;
	bool started;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	started = done_fd >= 0 && pthread_create(&thread, NULL, run_update, &update) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (started) {
		await_update(&update);
		pthread_join(thread, NULL);
	} else {
		run_update(&update);
	}
	return update.result;
}

static int catch_up(struct top *top)
{
	int r = top_arrange(top);

	for (int i = 0; r == 0 && i < UPDATES_MAX; i++) {
		bool has_lines = !top_lacks_lines(top), failed;

		if (has_lines && !top->move.kind && !top->why.stale)
			break;
		draw(top);
		failed = update_aside(top, has_lines) < 0;
		top->move.kind = MOVE_NONE;
		if (failed)
			top_fall_back(top);
		top_follow_selection(top);
		r = top_arrange(top);
		if (failed)
			break;
	}
	return r;
}

/* While paused, a message stays until the next key. */
static bool expire_message(struct top *top)
{
	if (!*top->message.text || top->source.paused || boot_ns() < top->message_until_ns)
		return false;
	top->message.text[0] = '\0';
	return true;
}

static bool take_news(struct top *top)
{
	bool was_in_reach = !*top->source.trouble.text;
	char state[STATE_SIZE];
	int r = 1, count = 0;

	for (; r > 0 && count < NEWS_MAX && (r = source_listen(&top->source)); count++)
		if (r > 0)
			timeline_add(&top->timeline, top->source.latest);
	if (was_in_reach && *top->source.trouble.text)
		top->message.text[0] = '\0';
	if (!top->move.kind && source_is_due(&top->source))
		top->move.kind = MOVE_ON;
	return count > 0 || top->move.kind || !streq(state_text(&top->source, state), top->state);
}

static bool take_key(struct top *top)
{
	int key;

	keyboard_read(&top->keyboard);
	key = keyboard_next(&top->keyboard);
	if (key == ERR)
		return false;
	if (key != KEY_RESIZE)
		top->message.text[0] = '\0';
	top_press(top, key);
	/* Text that was pasted, or typed ahead, is searched for once. */
	while (top->typing && (key = keyboard_next(&top->keyboard)) != ERR)
		top_press(top, key);
	trends_note_key(&top->trends);
	return true;
}

static bool do_chores(struct top *top)
{
	bool changed = process_view_advance(&top->view);

	changed |= expire_message(top);
	if (!top->view.parameter && !top->why.open)
		changed |= trends_fill(&top->trends, &top->source, cgroups_trend_width());
	return timeline_fill(&top->timeline, &top->source) || changed;
}

/* Each change is followed by a redraw, so a key always acts on what is on the screen. */
static int interact(struct top *top)
{
	struct pollfd keys = { .fd = STDIN_FILENO, .events = POLLIN };
	bool changed = true;

	while (!top->quitting && !signalled && !screen_is_gone()) {
		bool is_reading = top->trends.earlier.reading || top->timeline.earlier.reading;

		if (changed && catch_up(top) < 0)
			return -ENOMEM;
		if (changed) {
			draw(top);
			refresh();
		} else {
			poll(&keys, 1, is_reading ? READING_MS : IDLE_MS);
		}
		changed = take_key(top) || do_chores(top);
		changed |= take_news(top);
	}
	return 0;
}

/* The terminal is not taken until all that can be refused has been tried. */
static int start_with(struct top *top, const struct options *options, struct cgperf_client *client)
{
	const char *by = options->value[FLAG_BY];
	struct move move = { options->value[FLAG_AT] ? MOVE_TO : MOVE_ON, 0, options->span.at };
	auto_columns struct output_columns columns = { 0 };
	const struct output_column *sort;
	struct source *source = &top->source;
	struct error error;
	int r = source_open(source, options, client);

	if (r < 0)
		return r;
	top->choices.layout.tree = !options->value[FLAG_FLAT] && !options->value[FLAG_TOP];
	top->choices.own = options->value[FLAG_SELF] || options->value[FLAG_TOP];
	top->choices.only_active = options->value[FLAG_ACTIVE];
	top->choices.group_by = options->value[FLAG_GROUP_BY];
	r = source->recording ? 0 : source_update(source, &move, &top->choices);
	if (r < 0)
		return complain_of_request(r, &source->notice);
	if (output_columns_add_metrics(&columns, source->shown, CGPERF_DELTA) < 0 ||
	    output_columns_add_events(&columns, source->shown, CGPERF_DELTA, false) < 0)
		return complain_no_memory();
	if (output_columns_choose_sort(&columns, by, &sort, &error) < 0)
		return complain(-EINVAL, "%s", error.text);
	if (by)
		snprintf(top->choices.sort_key, SORT_KEY_SIZE, "%s", sort->key);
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

int command_top(const struct options *options, struct cgperf_client *client)
{
	auto_free struct top *top = calloc(1, sizeof(*top));
	int r;

	if (!top)
		return complain_no_memory();
	r = start_with(top, options, client) ?: take_screen(top);
	output_columns_clear(&top->columns);
	why_close(&top->why);
	process_view_close(&top->view);
	earlier_close(&top->trends.earlier);
	earlier_close(&top->timeline.earlier);
	source_close(&top->source);
	return r;
}
