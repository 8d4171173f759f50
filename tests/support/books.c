/* SPDX-License-Identifier: MIT */
#include "books.h"

#include "history/by-path.h"
#include "history/rollup.h"
#include "unit.h"

struct event_set *events_named(const char *names)
{
	struct event_set *events = event_set_new(EVENTS_MAX);

	ck_assert_ptr_nonnull(events);
	for (events->count = 0; *names; events->count++) {
		struct event *event = &events->events[events->count];
		size_t length = strcspn(names, ",");

		memcpy(event->name, names, length);
		event_key_from_name(event->name, event->key);
		event->scale = 1;
		names += length + (names[length] == ',');
	}
	return events;
}

struct books books_open(const char *names, size_t max_cgroups)
{
	const struct history_limits limits = { 86400 * NS_PER_S, 32 << 20, 100 };
	struct books books = { .tree = tree_new(ROOT_ID, max_cgroups),
			       .events = events_named(names) };

	books.ledger = ledger_new(books.tree, books.events);
	books.history = history_new(&limits, true);
	ck_assert(books.tree && books.ledger && books.history);
	return books;
}

void books_close_at(struct books *books)
{
	history_free(books->history);
	ledger_free(books->ledger);
	tree_free(books->tree);
	event_set_unref(books->events);
}

void books_enter(struct books *books, unsigned cpu, uint64_t cgroup_id, uint64_t time_ns,
		 const struct reading *readings)
{
	ledger_count(books->ledger, cpu, (struct reading){ time_ns, time_ns, time_ns }, readings);
	ledger_charge(books->ledger, &(struct charge){ .cpu = cpu,
						       .cgroup_id = cgroup_id,
						       .time_ns = time_ns,
						       .readings = readings });
}

void books_run(struct books *books, unsigned cpu, uint64_t cgroup_id, uint64_t count)
{
	struct reading readings[EVENTS_MAX];

	for (size_t i = 0; i < EVENTS_MAX; i++)
		readings[i] = (struct reading){ count, NS_PER_US, NS_PER_US };
	books_enter(books, cpu, cgroup_id, NS_PER_US, readings);
}

struct snapshot *books_publish(struct books *books)
{
	CLEANUP(interval_unref) struct interval *interval = ledger_close(books->ledger);

	interval->length_ns = NS_PER_S;
	interval->time_ns = books->time_ns += NS_PER_S;
	ck_assert_int_eq(history_append(books->history, interval), 0);
	return history_latest(books->history);
}

struct snapshot *books_tick(struct books *books)
{
	tree_cut(books->tree);
	return books_publish(books);
}

#define IN_STEPS(call)                                            \
	for (int r = -EAGAIN; r != 0;) {                          \
		int64_t budget = 1 + (int64_t)random_below(2000); \
		r = (call);                                       \
		ck_assert(r == 0 || r == -EAGAIN);                \
	}

struct snapshot *snapshot_of(struct history *history, uint64_t first, uint64_t last,
			     struct replay *replay)
{
	const struct block_source *source = history_source(history);
	CLEANUP(rollup_clear) struct rollup rollup = { 0 };
	struct replay fresh = { .catalog.paths = source->paths };

	replay = replay ?: &fresh;
	IN_STEPS(replay_step(replay, source, first, last, &budget))
	IN_STEPS(rollup_step(&rollup, &replay->catalog, source->events, &budget))
	IN_STEPS(replay_release(&fresh, &budget))
	return TAKE(rollup.snapshot);
}

struct snapshot *series_of(struct history *history, struct snapshot *snapshot)
{
	CLEANUP(snapshot_unref)
	struct snapshot *removed = history_removed_totals(history, history_source(history)->events);
	CLEANUP(by_path_clear) struct by_path by_path = { 0 };

	IN_STEPS(by_path_step(&by_path, snapshot, removed, &budget))
	return TAKE(by_path.snapshot);
}

const struct row *row_at(const struct snapshot *snapshot, const char *path)
{
	for (size_t i = snapshot->row_count; i-- > 0;)
		if (streq(snapshot->rows[i].path->text, path))
			return &snapshot->rows[i];
	return NULL;
}
