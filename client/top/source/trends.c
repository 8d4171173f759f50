/* SPDX-License-Identifier: MIT */
#include "top/source/trends.h"

#include <math.h>

/* New rows come up all the time, and a history costs the daemon a pass over every cgroup. */
#define PAUSE_FACTOR 200
#define KEYS_QUIET_NS (500 * NS_PER_MS) /* longer than between the keys of someone who types */

static struct trend *find(const struct trends *trends, uint64_t id)
{
	for (size_t i = 0; i < TRENDS_MAX && trends->rows[i].used; i++)
		if (trends->rows[i].id == id)
			return (struct trend *)&trends->rows[i];
	return NULL;
}

/* The row that was seen longest ago makes way. */
static void keep(struct trends *trends, uint64_t id)
{
	struct trend *trend = find(trends, id), *oldest = trends->rows;

	for (size_t i = 1; !trend && i < TRENDS_MAX; i++)
		if (trends->rows[i].used < oldest->used)
			oldest = &trends->rows[i];
	if (!trend)
		*(trend = oldest) = (struct trend){ .id = id };
	trend->used = ++trends->uses;
}

static void set(struct trend *trend, int64_t mark, double value)
{
	trend->marks[(uint64_t)mark % TREND_MARKS] = mark;
	trend->values[(uint64_t)mark % TREND_MARKS] = value;
}

static bool has(const struct trend *trend, int64_t mark)
{
	return trend && trend->marks[(uint64_t)mark % TREND_MARKS] == mark;
}

/* Counts become rates, since the first and last of a run are short. */
static void add_row(struct trends *trends, const struct cgperf_snapshot *snapshot,
		    const struct cgperf_row *row, uint64_t id)
{
	const struct sort_terms *sort = &trends->choices.sort;
	struct marks marks = marks_of(snapshot, trends->mark_ns);
	struct trend *trend = find(trends, id);
	double value = trend ? sort_value(sort, snapshot, row, trends->choices.own) : NAN;

	if (cgperf_snapshot_find_event(snapshot, sort->keys[0]))
		value /= (double)MAX(cgperf_snapshot_interval_ns(snapshot), 1);
	for (int64_t mark = MAX(marks.first, trends->shown - TREND_MARKS + 1);
	     trend && mark <= MIN(marks.last, trends->shown); mark++)
		set(trend, mark, value);
}

static void add_sums(struct trends *trends, const struct cgperf_snapshot *snapshot)
{
	add_row(trends, snapshot, cgperf_snapshot_system(snapshot), TREND_SYSTEM);
	add_row(trends, snapshot, cgperf_snapshot_idle(snapshot), TREND_IDLE);
	add_row(trends, snapshot, cgperf_snapshot_unattributed(snapshot), TREND_UNATTRIBUTED);
}

static bool means_the_same(const struct choices *a, const struct choices *b)
{
	return a->own == b->own && a->group_by == b->group_by &&
	       memcmp(&a->sort, &b->sort, sizeof(a->sort)) == 0;
}

void trends_follow(struct trends *trends, const struct source *source, size_t first, size_t end)
{
	uint64_t mark_ns = MAX(source->merged_ns, source_record_ns(source));
	const struct frame *frame = &source->frame;

	if (mark_ns != trends->mark_ns || !means_the_same(&trends->choices, &frame->choices)) {
		earlier_close(&trends->earlier);
		memset(trends->rows, 0, sizeof(trends->rows));
	}
	trends->choices = frame->choices;
	trends->mark_ns = mark_ns;
	trends->shown = mark_of(source->shown, mark_ns);
	trends->visible.count = 0;
	for (int64_t id = TREND_UNATTRIBUTED; id <= TREND_SYSTEM; id++)
		keep(trends, (uint64_t)id);
	add_sums(trends, source->shown);
	for (size_t i = 0; i < frame->count; i++) {
		const struct cgperf_row *row = frame->lines[i].entry->row;
		uint64_t id = subject_id(row);

		keep(trends, id);
		add_row(trends, source->shown, row, id);
		if (frame->first + i - first < MIN(end - first, ID_LIST_MAX))
			trends->visible.ids[trends->visible.count++] = id;
	}
}

/* They count as not measured from now on, so each is asked for once. */
static struct marks claim_unknown(struct trends *trends, size_t count)
{
	struct marks unknown = { INT64_MAX, INT64_MIN };

	for (size_t i = 0; i < trends->visible.count; i++) {
		struct trend *trend = find(trends, trends->visible.ids[i]);

		for (int64_t mark = trends->shown - (int64_t)count + 1;
		     trend && mark < trends->shown; mark++) {
			if (has(trend, mark))
				continue;
			set(trend, mark, NAN);
			unknown =
				(struct marks){ MIN(unknown.first, mark), MAX(unknown.last, mark) };
		}
	}
	return unknown;
}

/* Groups have no ids, but those on the screen are likely to have been near it. */
static void ask(struct trends *trends, const struct source *source, struct marks marks)
{
	auto_query_list struct query_list query = { 0 };

	choices_add_filters(&trends->choices, source->options, &query);
	if (!source->whole && trends->choices.group_by) {
		choices_add_layout(&trends->choices, &query);
	} else if (!source->whole) {
		query_list_add(&query, "layout=list");
		query_add_ids(&query, "id", &trends->visible);
	}
	trends->asked_ns = boot_ns();
	earlier_open(&trends->earlier, source, &query, marks, trends->mark_ns);
}

bool trends_fill(struct trends *trends, const struct source *source, size_t count)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	const struct cgperf_row *row;

	if (!trends->earlier.reading) {
		bool may_ask = !*source->trouble.text && boot_ns() >= trends->next_request_ns;
		struct marks unknown =
			may_ask ? claim_unknown(trends, count) : (struct marks){ 1, 0 };

		if (unknown.first > unknown.last)
			return false;
		ask(trends, source, unknown);
	}
	snapshot = earlier_next(&trends->earlier);
	if (!trends->earlier.reading)
		trends->next_request_ns = boot_ns() + PAUSE_FACTOR * (boot_ns() - trends->asked_ns);
	if (snapshot)
		add_sums(trends, snapshot);
	for (size_t i = 0; snapshot && (row = snapshot_subject(snapshot, i)); i++)
		add_row(trends, snapshot, row, subject_id(row));
	return snapshot;
}

static void call_off(struct trends *trends)
{
	earlier_close(&trends->earlier);
	for (struct trend *trend = trends->rows; trend < trends->rows + TRENDS_MAX; trend++)
		for (size_t i = 0; i < TREND_MARKS; i++)
			if (isnan(trend->values[i]))
				trend->marks[i] = INT64_MIN;
}

void trends_note_key(struct trends *trends)
{
	if (trends->earlier.reading)
		call_off(trends);
	trends->next_request_ns = boot_ns() + KEYS_QUIET_NS;
}

void trends_get(const struct trends *trends, uint64_t id, double *values, size_t count)
{
	const struct trend *trend = find(trends, id);

	for (size_t age = 0; age < count; age++) {
		int64_t mark = trends->shown - (int64_t)age;

		values[count - 1 - age] =
			has(trend, mark) ? trend->values[(uint64_t)mark % TREND_MARKS] : NAN;
	}
}
