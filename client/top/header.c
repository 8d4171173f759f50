/* SPDX-License-Identifier: MIT */
/* The lines above every page: the title, and the timeline of the host. */
#include <inttypes.h>
#include <math.h>

#include "common/duration.h"
#include "top/screen.h"
#include "top/sparkline.h"
#include "top/top.h"
#include "util/terminal.h"
#include "why/facts.h"

#define LABEL_WIDTH 8
#define VALUE_WIDTH 7
#define LINES_FOR_TIMELINE 16
#define LINES_FOR_TIMELINE_AND_WHY 36
#define TICK_WIDTH 20 /* at least, from one time on the axis to the next */

const char *state_text(const struct source *source, char text[STATE_SIZE])
{
	uint64_t seq = cgperf_snapshot_seq(source->shown);
	uint64_t lag_ns = source->stream ? source_lag_ns(source) : 0;

	if (source->recording)
		snprintf(text, STATE_SIZE, "%s %" PRIu64 "/%zu",
			 source->paused ? "PAUSED" : "REPLAY", source->line,
			 recording_lines(source->recording));
	else if (*source->trouble.text)
		snprintf(text, STATE_SIZE, "NO DAEMON");
	else if (!source->paused && lag_ns)
		snprintf(text, STATE_SIZE, "BEHIND %" PRIu64 "s", howmany(lag_ns, NS_PER_S));
	else if (!source->paused)
		snprintf(text, STATE_SIZE, "LIVE");
	else if (source_is_current(source, source->shown))
		snprintf(text, STATE_SIZE, "PAUSED -%" PRIu64,
			 MAX(cgperf_snapshot_seq(source->latest), seq) - seq);
	else
		snprintf(text, STATE_SIZE, "PAUSED");
	return text;
}

void draw_waiting(const struct top *top)
{
	int width = (int)MAX(strlen(top->state), strlen("WAITING")) + 1;

	screen_style(STYLE_ALERT);
	screen_right(0, COLS - width, width, "WAITING");
}

static void draw_title(struct top *top)
{
	const struct source *source = &top->source;
	const struct cgperf_snapshot *snapshot = source->shown;
	uint64_t interval_ns = cgperf_snapshot_interval_ns(snapshot);
	int state_width = (int)strlen(state_text(source, top->state)) + 1;
	char when[NUMBER_SIZE], length[NUMBER_SIZE];
	unsigned cpus = cgperf_snapshot_cpus(snapshot);

	screen_style(STYLE_STRONG);
	screen_left(0, 0, COLS - state_width, "%s  #%" PRIu64 "  %s%s  %u CPU%s  %s  %s",
		    format_time(cgperf_snapshot_time(snapshot), interval_ns, when),
		    cgperf_snapshot_seq(snapshot), format_length(interval_ns, length),
		    cgperf_snapshot_resolution_ns(snapshot) ? " summary" : "", cpus,
		    cpus == 1 ? "" : "s", cgperf_snapshot_engine(snapshot),
		    cgperf_snapshot_host(snapshot));
	if (*source->trouble.text || skip_prefix(top->state, "BEHIND"))
		screen_style(STYLE_ALERT);
	screen_right(0, COLS - state_width, state_width, "%s", top->state);
}

/* `latest` has every event, whatever --events says. */
static bool tells_delay(const struct top *top)
{
	return !measure_lack(top->source.latest ?: top->source.shown, MEASURE_WAITED);
}

static bool tells_busy(const struct top *top)
{
	const struct cgperf_row *idle =
		cgperf_snapshot_idle(top->source.latest ?: top->source.shown);

	return cgperf_row_count(idle, CGPERF_DELTA, measure_infos[MEASURE_RAN].key,
				&(uint64_t){ 0 }) == 0;
}

int header_height(const struct top *top)
{
	int strips = tells_busy(top) + tells_delay(top);
	int needed = top->why.open ? LINES_FOR_TIMELINE_AND_WHY : LINES_FOR_TIMELINE;

	return strips && LINES >= needed && !top->helping ? 2 + strips : 1;
}

size_t header_timeline_width(void)
{
	return (size_t)MAX(COLS - LABEL_WIDTH - VALUE_WIDTH - 1, 1);
}

static int column_of(const struct timeline *timeline, int64_t mark)
{
	return LABEL_WIDTH + (int)(mark - timeline->visible.first);
}

/* The highest mark stands for `least`, or for the peak if that is more. */
static void draw_strip(const struct timeline *timeline, int y, int64_t shown, enum style style,
		       double (*value_of)(const struct timeline *timeline, int64_t mark),
		       double least)
{
	struct marks marks = timeline->visible;
	double largest = least;

	for (int64_t mark = marks.first; mark <= marks.last; mark++)
		largest = fmax(largest, value_of(timeline, mark));
	for (int64_t mark = marks.first; mark <= marks.last; mark++) {
		screen_style(mark == shown ? STYLE_STRONG : style);
		screen_left(y, column_of(timeline, mark), 1, "%s",
			    spark(value_of(timeline, mark), largest));
	}
}

static void draw_reading(const struct timeline *timeline, int y, const char *label, double value,
			 const char *text)
{
	screen_style(STYLE_HEADING);
	screen_left(y, 0, LABEL_WIDTH, "%s", label);
	screen_style(STYLE_STRONG);
	screen_right(y, column_of(timeline, timeline->visible.last + 1), VALUE_WIDTH, "%s",
		     isnan(value) ? "-" : text);
}

/* The shortest round time that leaves room for its label. */
static uint64_t choose_tick_s(uint64_t mark_ns)
{
	static const uint64_t ticks_s[] = { 1,	  2,	5,     10,    30,    60,     300,    600,
					    1800, 3600, 21600, 43200, 86400, 604800, 2592000 };
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(ticks_s) && ticks_s[i] * NS_PER_S / TICK_WIDTH < mark_ns)
		i++;
	return ticks_s[i];
}

static void draw_tick(int y, int x, time_t time, uint64_t tick_s)
{
	char text[NUMBER_SIZE];
	struct tm local;

	if (!localtime_r(&time, &local))
		return;
	if (tick_s < 60)
		strftime(text, sizeof(text), "%H:%M:%S", &local);
	else if (tick_s < 21600)
		strftime(text, sizeof(text), "%H:%M", &local);
	else
		strftime(text, sizeof(text), "%m-%d %H:%M", &local);
	if (x + (int)strlen(text) + 1 < COLS)
		screen_left(y, x, (int)strlen(text) + 1, "%s%s", locale_is_utf8() ? "└" : "|",
			    text);
}

static void draw_axis(const struct timeline *timeline, int y, int64_t shown)
{
	double mark_s = (double)timeline->mark_ns / NS_PER_S;
	uint64_t tick_s = choose_tick_s(timeline->mark_ns);
	int cursor = column_of(timeline, shown);
	char length[DURATION_TEXT_SIZE];

	screen_style(STYLE_FAINT);
	screen_left(y, 0, LABEL_WIDTH, "%s", duration_format(timeline->mark_ns, length));
	for (int64_t mark = MAX(timeline->visible.first, 1); mark <= timeline->visible.last;
	     mark++) {
		double tick = floor(((double)mark + 0.5) * mark_s / (double)tick_s);
		int x = column_of(timeline, mark);

		if (tick > floor(((double)mark - 0.5) * mark_s / (double)tick_s) && tick < 0x1p38 &&
		    (cursor < x || cursor > x + (tick_s < 21600 ? 9 : 12)))
			draw_tick(y, x, (time_t)((uint64_t)tick * tick_s), tick_s);
	}
	screen_style(STYLE_STRONG);
	screen_left(y, cursor, 1, "%s", locale_is_utf8() ? "▲" : "^");
}

void draw_header(struct top *top)
{
	const struct timeline *timeline = &top->timeline;
	int64_t shown = mark_of(top->source.shown, timeline->mark_ns);
	double busy = timeline_busy(timeline, shown), delayed = timeline_delayed(timeline, shown);
	char text[NUMBER_SIZE];
	int y = 1;

	draw_title(top);
	if (header_height(top) == 1)
		return;
	if (tells_busy(top)) {
		draw_strip(timeline, y, shown, STYLE_TREND, timeline_busy, 1);
		draw_reading(timeline, y++, "busy", busy, format_share(fmax(busy, 0), 1, text));
	}
	if (tells_delay(top)) {
		draw_strip(timeline, y, shown, STYLE_DELAY, timeline_delayed, 1);
		draw_reading(timeline, y++, "held up", delayed,
			     format_real(fmax(delayed, 0), text));
	}
	draw_axis(timeline, y, shown);
}
