/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "history/history-private.h"

static size_t record_bytes(const struct record *record)
{
	/* With its place in the ring, which may be half empty, and the allocator's header. */
	return sizeof(*record) + record->size + 32;
}

static size_t bytes_held(const struct history *history)
{
	return history->record_bytes + history->roster.ended_bytes;
}

static void drop_unused_columns(struct history *history)
{
	struct columns *columns, *next;

	DL_FOREACH_SAFE(history->columns, columns, next) {
		if (columns->records > 0 || (columns == history->columns && history->events))
			continue;
		DL_DELETE(history->columns, columns);
		free(columns);
	}
}

static void forget_oldest(struct history *history)
{
	struct record *record = history_record(history, history->oldest++);

	history->record_bytes -= record_bytes(record);
	record->columns->records--;
	free(record);
	roster_forget(&history->roster, history->oldest);
}

static bool oldest_is_too_old(const struct history *history)
{
	return history_record(history, history->latest)->clock_ns -
		       history_record(history, history->oldest)->clock_ns >=
	       history->limits.span_ns;
}

static void enforce_limits(struct history *history)
{
	uint64_t clock_ns;

	if (!history->latest)
		return;
	while (history->oldest < history->latest &&
	       (bytes_held(history) > history->limits.bytes || oldest_is_too_old(history)))
		forget_oldest(history);
	drop_unused_columns(history);
	clock_ns = history_record(history, history->latest)->clock_ns;
	place_table_expire(&history->roster.places, count_since(clock_ns, HISTORY_LINGER_NS),
			   history->limits.vacant_places);
}

static int find_by_name(const struct event_set *events, const char *name)
{
	for (size_t i = 0; events && i < events->count; i++)
		if (streq(events->events[i].name, name))
			return (int)i;
	return -1;
}

/* Events that stay keep their totals and their past; those that go are forgotten. */
static int adopt_events(struct history *history, struct event_set *events)
{
	auto_free struct columns *fresh = calloc(1, sizeof(*fresh));
	uint64_t counted_since[EVENTS_MAX] = { 0 }, measured_since[EVENTS_MAX] = { 0 };
	struct columns *columns;
	int source[EVENTS_MAX];

	for (size_t i = 0; i < events->count; i++) {
		source[i] = find_by_name(history->events, events->events[i].name);
		counted_since[i] =
			source[i] < 0 ? history->latest + 1 : history->counted_since[source[i]];
		measured_since[i] = source[i] < 0 ? 0 : history->measured_since[source[i]];
	}
	if (!fresh || roster_set_events(&history->roster, source, events->count) < 0)
		return -ENOMEM;
	memcpy(history->counted_since, counted_since, sizeof(counted_since));
	memcpy(history->measured_since, measured_since, sizeof(measured_since));

	DL_FOREACH(history->columns, columns)
		for (int *now = columns->current; now < columns->current + columns->count; now++)
			*now = *now < 0 ? -1
					: find_by_name(events, history->events->events[*now].name);
	for (; fresh->count < events->count; fresh->count++)
		fresh->current[fresh->count] = (int)fresh->count;
	columns = TAKE(fresh);
	DL_PREPEND(history->columns, columns);

	event_set_unref(history->events);
	history->events = event_set_ref(events);
	return 0;
}

static int make_room(struct history *history)
{
	size_t capacity = MAX(2 * history->record_capacity, (size_t)16);
	struct record **records;

	if (history->latest + 1 - history->oldest < history->record_capacity)
		return 0;
	records = calloc(capacity, sizeof(struct record *));
	if (!records)
		return -ENOMEM;
	for (uint64_t seq = history->oldest; seq && seq <= history->latest; seq++)
		records[seq % capacity] = history_record(history, seq);
	free(history->records);
	history->records = records;
	history->record_capacity = capacity;
	return 0;
}

/* Adds the latest record to the totals. Returns whether its parts add up to the whole. */
static bool post(struct history *history, const struct record *record)
{
	uint64_t balance[EVENTS_MAX] = { 0 };
	struct record_reader reader;
	const struct entry *entry;

	record_open(&reader, record);
	while ((entry = record_read(&reader))) {
		uint64_t *own = history->roster.by_index[entry->index]->own;

		for (size_t i = 0; i < history->events->count; i++) {
			const struct amount *amount = &entry->amounts[i];

			own[i] = count_add(own[i], amount->value);
			balance[i] += entry->index == SLOT_SYSTEM ? amount->raw : -amount->raw;
			if (!history->measured_since[i] && amount->running_ns > 0)
				history->measured_since[i] = history->latest;
		}
	}
	for (size_t i = 0; i < history->events->count; i++)
		if (balance[i] != 0 && !history->events->events[i].system_only)
			return false;
	return true;
}

static void keep(struct history *history, struct record *record)
{
	record->clock_ns = record->length_ns;
	if (history->latest)
		record->clock_ns += history_record(history, history->latest)->clock_ns;
	else
		history->oldest = 1;
	history->records[++history->latest % history->record_capacity] = record;
	history->record_bytes += record_bytes(record);
	record->columns->records++;
}

/* The system's are the first to fill, on a large server within months. */
static bool totals_are_nearly_full(const struct history *history)
{
	for (size_t i = 0; i < history->roster.event_count; i++)
		if (history->roster.by_slot[SLOT_SYSTEM]->own[i] > COUNT_MAX - COUNT_MAX / 16)
			return true;
	return false;
}

/* The totals of old intervals are derived from today's, so those intervals must go too. */
static void restart_totals(struct history *history)
{
	while (history->oldest < history->latest)
		forget_oldest(history);
	roster_clear_totals(&history->roster);
	history->restarts++;
}

int history_append(struct history *history, struct interval *interval)
{
	struct record *record;

	if (interval->events != history->events && adopt_events(history, interval->events) < 0)
		return -ENOMEM;
	if (roster_begin_interval(&history->roster, interval, history->latest + 1) < 0)
		return -ENOMEM;
	if (interval->partial)
		return 0;
	if (make_room(history) < 0)
		return -ENOMEM;
	record = record_pack(interval, &history->roster, history->columns);
	if (!record)
		return -ENOMEM;

	keep(history, record);
	if (totals_are_nearly_full(history))
		restart_totals(history);
	history->equation_failures += !post(history, record);
	roster_end_interval(&history->roster, interval, history->latest, record->clock_ns);
	snapshot_unref(TAKE(history->latest_snapshot));
	interval_unref(history->latest_interval);
	history->latest_interval = interval_ref(interval);
	enforce_limits(history);
	return 0;
}

uint64_t history_oldest(const struct history *history)
{
	return history->oldest;
}

uint64_t history_latest(const struct history *history)
{
	return history->latest;
}

void history_times(const struct history *history, uint64_t seq, uint64_t *start_ns,
		   uint64_t *end_ns)
{
	const struct record *record = history_record(history, seq);

	*start_ns = count_since(record->time_ns, record->length_ns);
	*end_ns = record->time_ns;
}

/* Not a binary search: after the clock has been stepped back, times are not in order. */
uint64_t history_find(const struct history *history, uint64_t time_ns)
{
	for (uint64_t seq = history->latest; seq && seq >= history->oldest; seq--) {
		uint64_t start_ns, end_ns;

		history_times(history, seq, &start_ns, &end_ns);
		/* Lengths come from another clock, which leaves cracks between the intervals. */
		if (seq > history->oldest && history_record(history, seq - 1)->time_ns < end_ns &&
		    history_record(history, seq - 1)->time_ns + NS_PER_MS > start_ns)
			start_ns = history_record(history, seq - 1)->time_ns;
		if (time_ns > start_ns && time_ns <= end_ns)
			return seq;
	}
	return 0;
}

uint64_t history_window(const struct history *history, uint64_t last, uint64_t window_ns)
{
	uint64_t first = last, sum_ns = history_record(history, last)->length_ns;

	while (first > history->oldest &&
	       sum_ns + history_record(history, first - 1)->length_ns / 2 < window_ns)
		sum_ns += history_record(history, --first)->length_ns;
	return first;
}

static struct snapshot *allow_split_by_cpu(struct snapshot *snapshot, struct interval *interval)
{
	if (!snapshot || interval->events != snapshot->events)
		return snapshot;
	snapshot->storage->interval = interval_ref(interval);
	snapshot->bytes += interval->share_count * share_size(interval->events);
	snapshot->cpu_limit = interval->cpu_limit;
	return snapshot;
}

struct snapshot *history_snapshot(struct history *history, uint64_t first, uint64_t last,
				  const struct snapshot *before)
{
	if (first != history->latest)
		return rollup(history, first, last, NULL, before);
	if (!history->latest_snapshot)
		history->latest_snapshot = allow_split_by_cpu(
			rollup(history, first, last, NULL, NULL), history->latest_interval);
	return history->latest_snapshot ? snapshot_ref(history->latest_snapshot) : NULL;
}

struct snapshot *history_preview(struct history *history, struct interval *partial)
{
	auto_free struct record *record = record_pack(partial, &history->roster, history->columns);
	uint64_t seq = history->latest + 1;

	return record ? allow_split_by_cpu(rollup(history, seq, seq, record, NULL), partial) : NULL;
}

void history_set_limits(struct history *history, const struct history_limits *limits)
{
	history->limits = *limits;
	enforce_limits(history);
}

void history_set_label_rules(struct history *history, const struct label_rules *rules)
{
	history->roster.places.rules = rules;
	history->roster.places.rules_generation++;
}

struct history *history_new(const struct history_limits *limits, bool tells_idle)
{
	CLEANUP(history_free) struct history *history = calloc(1, sizeof(*history));

	if (!history || roster_init(&history->roster) < 0)
		return NULL;
	history->limits = *limits;
	history->tells_idle = tells_idle;
	return TAKE(history);
}

void history_free(struct history *history)
{
	if (!history)
		return;
	snapshot_unref(history->latest_snapshot);
	interval_unref(history->latest_interval);
	while (history->oldest && history->oldest <= history->latest)
		forget_oldest(history);
	event_set_unref(TAKE(history->events));
	drop_unused_columns(history);
	roster_release(&history->roster);
	free(history->records);
	free(history);
}

uint64_t history_equation_failures(const struct history *history)
{
	return history->equation_failures;
}

uint64_t history_restarts(const struct history *history)
{
	return history->restarts;
}

void history_stats(const struct history *history, struct stats *stats)
{
	stats_gauge(stats, "history", "intervals",
		    history->latest ? history->latest + 1 - history->oldest : 0, "Intervals kept.");
	stats_gauge(stats, "history", "bytes", bytes_held(history), "Memory that they take.");
	stats_gauge(stats, "history", "oldest_seq", history->oldest,
		    "The sequence number of the oldest.");
	stats_counter(stats, "history", "equation_failures", history->equation_failures,
		      "Intervals whose parts did not add up to the system's count.");
	stats_counter(stats, "history", "restarts", history->restarts,
		      "Times that all totals began again, because one was nearly full.");
}
