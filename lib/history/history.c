/* SPDX-License-Identifier: MIT */
/*
 * An interval is written into the newest block, and then read back as any reader would read it. So
 * the *head*, which is that reader, always has the latest totals, and has them from the bytes.
 */
#include "history/history.h"

#include <errno.h>

#include "history/record.h"
#include "history/replay.h"
#include "history/rollup.h"

/*
 * A reader starts at an opening, and memory is given back a block at a time: both want small
 * blocks. But each block repeats the opening.
 */
#define BLOCK_MIN_BYTES ((size_t)64 << 10)
#define BLOCK_OPENINGS 16
#define BLOCKS_IN_LIMIT 8

/*
 * A cgroup takes a few bytes in a block, but this much and twice its path in a reader that merges
 * it. The block in which it ends counts for that, so that the limit bounds such a reader too.
 */
#define ENDED_CGROUP_BYTES 320

/* A runtime's files can appear after their cgroup. */
#define NAMES_LATE_INTERVALS 16

struct history {
	struct block_source source;
	struct history_limits limits;
	struct history_state state;
	struct path_table paths;
	bool tells_idle;

	struct block **blocks; /* the oldest first */
	size_t block_count, block_capacity;
	size_t full_bytes; /* of all but the newest */

	void (*added)(void *userdata, struct cgroup_path *path);
	void *userdata;
	uint64_t serials_told;

	struct replay head;
	struct gone_cgroup *gone;
	struct bytes changes;		  /* to the tree, since the latest interval */
	struct interval *latest_interval; /* for its split by CPU */
	struct snapshot *latest_snapshot; /* once somebody has asked */
};

static struct block *newest(const struct history *history)
{
	return history->block_count ? history->blocks[history->block_count - 1] : NULL;
}

static size_t bytes_held(const struct history *history)
{
	return history->full_bytes + (newest(history) ? block_bytes(newest(history)) : 0);
}

static int compare_seq(const void *seq_at, const void *block_at)
{
	const struct block *block = *(struct block *const *)block_at;
	uint64_t seq = *(const uint64_t *)seq_at;

	return (seq >= block_end_seq(block)) - (seq < block_first_seq(block));
}

static struct block *find_block(const struct block_source *source, uint64_t seq)
{
	const struct history *history = source->live;
	struct block **found = bsearch(&seq, history->blocks, history->block_count,
				       sizeof(struct block *), compare_seq);

	return found ? *found : NULL;
}

/* Forgets the intervals before `seq`, and frees the blocks that have no others. */
static void forget_before(struct history *history, uint64_t seq, enum history_limit limit)
{
	struct block_source *source = &history->source;
	size_t gone = 0;

	for (; source->oldest < MIN(seq, source->latest); source->oldest++) {
		history->state.kept_ns -= source_record(source, source->oldest)->length_ns;
		history->state.limit = limit;
	}
	for (; block_end_seq(history->blocks[gone]) <= source->oldest; gone++) {
		history->full_bytes -= block_bytes(history->blocks[gone]);
		block_unref(history->blocks[gone]);
	}
	history->block_count -= gone;
	if (gone)
		memmove(history->blocks, history->blocks + gone,
			history->block_count * sizeof(struct block *));
}

static void keep_bytes(struct history *history, size_t bytes, enum history_limit limit)
{
	while (bytes_held(history) > bytes &&
	       block_end_seq(history->blocks[0]) <= history->source.latest)
		forget_before(history, block_end_seq(history->blocks[0]), limit);
}

static void enforce_limits(struct history *history)
{
	const struct block_source *source = &history->source;

	if (!source->latest)
		return;
	while (source->oldest < source->latest &&
	       history->state.kept_ns - source_record(source, source->oldest)->length_ns >=
		       history->limits.age_ns)
		forget_before(history, source->oldest + 1, HISTORY_LIMIT_AGE);
	keep_bytes(history, history->limits.bytes, HISTORY_LIMIT_BYTES);
	path_table_expire(&history->paths,
			  count_since(history->head.catalog.clock_ns, HISTORY_LINGER_NS),
			  history->limits.unused_paths);
}

void history_shrink(struct history *history)
{
	if (!history->source.latest)
		return;
	keep_bytes(history, bytes_held(history) / 2, HISTORY_LIMIT_PROCESS);
	path_table_expire(&history->paths, 0, history->paths.unused_count / 2);
	history->state.shrinks++;
}

static bool is_full(const struct history *history, const struct block *block)
{
	size_t most = MIN(MAX(BLOCK_MIN_BYTES, BLOCK_OPENINGS * block->opening_size),
			  history->limits.bytes / BLOCKS_IN_LIMIT);

	return block_bytes(block) - block->opening_size >= MAX(most, block->opening_size);
}

/* The system's are the first to fill, on a large server within months. */
static bool totals_are_nearly_full(const struct catalog *head)
{
	for (size_t i = 0; head->columns && i < head->columns->count; i++)
		if (head->by_slot[SLOT_SYSTEM]->totals[i] > COUNT_MAX - COUNT_MAX / 16)
			return true;
	return false;
}

/* A block that goes on from the head with this one interval. */
static struct block *start_block(const struct history *history, const struct interval *interval,
				 uint64_t restarts)
{
	const struct catalog *head = &history->head.catalog;
	bool same = interval->events == history->source.events;
	CLEANUP(event_set_unref)
	struct event_set *columns =
		same ? event_set_ref(head->columns) : record_columns(head, interval->events);
	CLEANUP(block_unref)
	struct block *block = columns ? block_new(columns, interval->events->count) : NULL;

	if (!block)
		return NULL;
	block->restarts = restarts;
	block->tells_idle = history->tells_idle;
	if (record_opening(block, head) < 0 ||
	    record_interval(block, &history->changes, interval, history->source.latest + 1,
			    history->gone) < 0)
		return NULL;
	if (!same && head->columns)
		block->extra_bytes = columns->count * sizeof(struct event);
	return TAKE(block);
}

static int write_interval(struct history *history, const struct interval *interval)
{
	bool restart = totals_are_nearly_full(&history->head.catalog);
	struct record record = record_of(interval, history->source.latest + 1);
	struct block *last = newest(history), *block;

	if (last && !restart && interval->events == history->source.events &&
	    !is_full(history, last) && !record_is_stepped(&record, block_last(last)->time_ns))
		return record_interval(last, &history->changes, interval, record.seq,
				       history->gone);
	if (!GROW(history->blocks, history->block_capacity, history->block_count + 1))
		return -ENOMEM;
	block = start_block(history, interval, history->state.restarts + restart);
	if (!block)
		return -ENOMEM;
	if (last) {
		SHRINK(last->items.data, last->items.capacity, last->items.size);
		SHRINK(last->records, last->record_capacity, last->record_count);
		history->full_bytes += block_bytes(last);
	}
	history->blocks[history->block_count++] = block;
	return 0;
}

static bool adds_up(const struct catalog *head, const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (head->imbalance[i] != 0 && !events->events[i].system_only)
			return false;
	return true;
}

static void need_names(struct history *history, struct cgroup_path *path)
{
	const struct catalog *head = &history->head.catalog;
	const struct labels *labels = history->paths.names.by_id ? cgroup_path_labels(path) : NULL;

	if (labels)
		name_table_need(&history->paths.names, labels, head->heading.seq, head->clock_ns);
}

/* Once for each block. Names stay for the kept intervals, and for the paths that linger. */
static void expire_names(struct history *history)
{
	const struct catalog *head = &history->head.catalog;

	for (size_t i = 0; i < head->count; i++)
		need_names(history, head->entries[i]->path);
	name_table_expire(&history->paths.names, history->source.oldest,
			  count_since(head->clock_ns, HISTORY_LINGER_NS));
}

int history_name(struct history *history, const char *id, const struct names *names)
{
	const struct catalog *head = &history->head.catalog;
	ssize_t bytes = name_table_put(&history->paths.names, id, names, head->heading.seq + 1,
				       head->clock_ns);

	if (bytes > 0 && newest(history))
		newest(history)->extra_bytes += (size_t)bytes;
	return bytes < 0 ? (int)bytes : 0;
}

int history_copy_names(const struct history *history, struct block *copy)
{
	return name_table_save(&history->paths.names, block_first_seq(copy),
			       block_last(copy)->seq + NAMES_LATE_INTERVALS, &copy->names);
}

void history_observe(struct history *history,
		     void (*added)(void *userdata, struct cgroup_path *path), void *userdata)
{
	history->added = added;
	history->userdata = userdata;
}

static void tell_additions(struct history *history)
{
	const struct catalog *head = &history->head.catalog;

	for (size_t i = 0;
	     history->added && history->serials_told < head->serials && i < head->count; i++)
		if (head->entries[i]->serial > history->serials_told)
			history->added(history->userdata, head->entries[i]->path);
	history->serials_told = head->serials;
}

static void note_endings(struct history *history)
{
	const struct catalog *head = &history->head.catalog;
	struct block *block = newest(history);

	for (size_t i = 0; head->ended_count && i < head->count; i++) {
		const struct cgroup_entry *entry = head->entries[i];

		if (!entry->ended)
			continue;
		block->extra_bytes += ENDED_CGROUP_BYTES + 2 * entry->path->length;
		need_names(history, entry->path);
		if (entry->removed && block->wait_column >= 0)
			gone_add(&history->gone, entry->id, entry->path, head->clock_ns);
	}
	gone_expire(&history->gone, count_since(head->clock_ns, GONE_KEPT_NS));
}

/* The head has read the interval. */
static void publish(struct history *history, struct interval *interval)
{
	const struct catalog *head = &history->head.catalog;
	struct block_source *source = &history->source;

	note_endings(history);
	bytes_clear_at(&history->changes);
	snapshot_unref(TAKE(history->latest_snapshot));
	interval_unref(history->latest_interval);
	history->latest_interval = interval_ref(interval);

	source->events = interval->events;
	source->latest++;
	source->oldest = source->oldest ?: 1;
	history->state.kept_ns += interval->length_ns;
	history->state.equation_failures += !adds_up(head, interval->events);
	/* Older intervals have the totals of another instance. */
	if (history->state.restarts != head->restarts)
		forget_before(history, source->latest, HISTORY_LIMIT_NONE);
	history->state.restarts = head->restarts;
	enforce_limits(history);
	if (newest(history)->record_count == 1)
		expire_names(history);
	tell_additions(history);
}

/* For want of memory, the head is somewhere in an interval that has been written. */
static bool head_is_behind(const struct history *history)
{
	return newest(history) && block_end_seq(newest(history)) > history->source.latest + 1;
}

int history_append(struct history *history, struct interval *interval)
{
	uint64_t seq = history->source.latest + 1;
	int r = record_changes(&history->changes, interval);

	if (r < 0 || interval->partial)
		return r;
	if (!head_is_behind(history))
		r = write_interval(history, interval);
	if (r == 0)
		r = replay_step(&history->head, &history->source, seq, seq, BUDGET_UNLIMITED);
	if (r == 0)
		publish(history, interval);
	return r;
}

static struct snapshot *roll_up(struct catalog *catalog, struct interval *interval)
{
	CLEANUP(rollup_clear) struct rollup rollup = { 0 };

	if (rollup_step(&rollup, catalog, interval->events, BUDGET_UNLIMITED) < 0)
		return NULL;
	rollup.snapshot->heading.partial = interval->partial;
	rollup.snapshot->interval = interval_ref(interval);
	return TAKE(rollup.snapshot);
}

struct snapshot *history_latest(struct history *history)
{
	if (!history->latest_snapshot && !head_is_behind(history))
		history->latest_snapshot =
			roll_up(&history->head.catalog, history->latest_interval);
	return history->latest_snapshot ? snapshot_ref(history->latest_snapshot) : NULL;
}

struct snapshot *history_partial(struct history *history, struct interval *partial)
{
	CLEANUP(block_unref)
	struct block *block = start_block(history, partial, history->state.restarts);
	struct replay replay = {
		.catalog = { .paths = &history->paths, .sums_waits = true, .sums_processes = true }
	};
	struct snapshot *snapshot = NULL;

	if (block &&
	    replay_add(&replay, &(struct place){ .block = block }, true, BUDGET_UNLIMITED) == 0)
		snapshot = roll_up(&replay.catalog, partial);
	replay_release(&replay, BUDGET_UNLIMITED);
	return snapshot;
}

struct snapshot *history_removed_totals(struct history *history, struct event_set *events)
{
	struct snapshot *snapshot =
		head_is_behind(history)
			? NULL
			: snapshot_new(events, HASH_COUNT(history->paths.by_text), 0);
	int columns[EVENTS_MAX];

	for (size_t i = 0; i < events->count; i++)
		columns[i] =
			event_set_find_name(history->head.catalog.columns, events->events[i].name);
	for (struct cgroup_path *path = history->paths.by_text; snapshot && path;
	     path = path->hh.next) {
		struct row *row = path->removed_totals ? snapshot_append(snapshot, path) : NULL;

		for (size_t i = 0; row && i < events->count; i++)
			row->total[i] = columns[i] < 0 ? 0 : path->removed_totals[columns[i]];
		if (row)
			row->removed = true;
	}
	return snapshot;
}

void history_set_limits(struct history *history, const struct history_limits *limits)
{
	if (limits->age_ns != history->limits.age_ns || limits->bytes != history->limits.bytes)
		history->state.limit = HISTORY_LIMIT_NONE;
	history->limits = *limits;
	enforce_limits(history);
}

void history_set_label_rules(struct history *history, const struct label_rules *rules)
{
	history->paths.rules = rules;
	history->paths.rules_generation++;
}

struct history *history_new(const struct history_limits *limits, bool tells_idle)
{
	struct history *history = malloc(sizeof(*history));

	if (history)
		*history = (struct history){
			.source = { .paths = &history->paths, .find = find_block, .live = history },
			.limits = *limits,
			.tells_idle = tells_idle,
			.head.catalog = { .paths = &history->paths, .keeps_paths = true },
		};
	return history;
}

void history_free(struct history *history)
{
	if (!history)
		return;
	snapshot_unref(history->latest_snapshot);
	interval_unref(history->latest_interval);
	gone_expire(&history->gone, UINT64_MAX);
	path_table_expire(&history->paths, 0, 0);
	name_table_clear_at(&history->paths.names);
	replay_release(&history->head, BUDGET_UNLIMITED);
	while (history->block_count > 0)
		block_unref(history->blocks[--history->block_count]);
	free(history->blocks);
	bytes_clear_at(&history->changes);
	free(history);
}

const struct block_source *history_source(const struct history *history)
{
	return &history->source;
}

const struct history_state *history_state(const struct history *history)
{
	return &history->state;
}

void history_stats(const struct history *history, struct stats *stats)
{
	const struct block_source *source = &history->source;

	stats_gauge(stats, "history", "intervals",
		    source->latest ? source->latest + 1 - source->oldest : 0, "Intervals kept.");
	stats_gauge(stats, "history", "bytes", bytes_held(history),
		    "Memory that they take, and that merging their removed cgroups would.");
	stats_gauge(stats, "history", "kept_ns", history->state.kept_ns,
		    "How far back they reach.");
	stats_gauge(stats, "history", "oldest_seq", source->oldest,
		    "The sequence number of the oldest.");
	stats_counter(stats, "history", "equation_failures", history->state.equation_failures,
		      "Intervals whose parts did not add up to the system's count.");
	stats_counter(stats, "history", "restarts", history->state.restarts,
		      "Times that all totals began again, because one was nearly full.");
	stats_counter(stats, "history", "shrinks", history->state.shrinks,
		      "Times that old intervals made way because the daemon was short of memory.");
}
