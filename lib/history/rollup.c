/* SPDX-License-Identifier: MIT */
/* Makes a snapshot of kept intervals: adds up their entries, and then the tree. */
#include "history/history-private.h"

struct build {
	struct history *history;
	struct snapshot *snapshot;
	size_t events;
	struct life **lives; /* by row */
	uint64_t elapsed_ns, counted_ns;
};

/* NULL if that life has no row in this snapshot. */
static struct row *row_of(const struct build *build, uint32_t index)
{
	const struct life *life = build->history->roster.by_index[index];

	if (index < SLOT_ROOT)
		return snapshot_owner(build->snapshot, index);
	return life && life->row != NO_ROW ? &build->snapshot->rows[life->row] : NULL;
}

static void lay_out_rows(struct build *build)
{
	struct snapshot *snapshot = build->snapshot;

	for (uint32_t i = 0; i < snapshot->row_count; i++) {
		struct life *life = build->lives[i];
		bool ended = life->last_seq <= snapshot->seq;

		life->row = i;
		snapshot->rows[i].place = place_ref(life->place);
		snapshot->rows[i].id = life->id;
		snapshot->rows[i].removed = ended && life->removed;
		snapshot->storage->origins[i] = (struct row_origin){
			.index = life->index,
			.slot = life->slot,
			.parent = life->parent ? life->parent->row : NO_ROW,
			.ended = ended,
			.serial = life->serial,
		};
	}
}

static void add_record(struct build *build, const struct record *record)
{
	struct snapshot *snapshot = build->snapshot;
	struct record_reader reader;
	const struct entry *entry;

	snapshot->time_ns = record->time_ns;
	snapshot->cpus = record->cpus;
	snapshot->interval_ns += record->length_ns;
	snapshot->gap_ns += record->gap_ns;
	build->elapsed_ns += record->elapsed_ns;

	record_open(&reader, record);
	while ((entry = record_read(&reader))) {
		struct row *row = row_of(build, entry->index);

		snapshot_add_self(snapshot, row, entry->amounts);
		row->folded = MAX(row->folded, entry->folded);
		row->active |= entry->time_ns > 0;
		if (entry->index == SLOT_SYSTEM)
			build->counted_ns += entry->time_ns;
	}
}

static void roll_up_deltas(struct snapshot *snapshot)
{
	for (size_t i = snapshot->row_count; i-- > 1;) {
		struct row *parent = &snapshot->rows[snapshot->storage->origins[i].parent];

		snapshot_add_delta(snapshot, parent, snapshot->rows[i].delta);
		parent->active |= snapshot->rows[i].active;
	}
}

static void add_counts(const struct build *build, struct row *row, const uint64_t *counts)
{
	for (size_t i = 0; i < build->events; i++)
		row_total(row)[i] = count_add(row->total[i], counts[i]);
}

static void add_deltas_to_totals(struct build *build)
{
	for (size_t owner = 0; owner < SLOT_ROOT + build->snapshot->row_count; owner++) {
		struct row *row = snapshot_owner(build->snapshot, owner);

		for (size_t i = 0; i < build->events; i++)
			row_total(row)[i] = count_add(row->total[i], row->delta[i].value);
	}
}

/* The cheap way to totals, for a reader that goes through the history in order. */
static void continue_totals(struct build *build, const struct snapshot *before)
{
	add_counts(build, &build->snapshot->system, before->system.total);
	add_counts(build, &build->snapshot->idle, before->idle.total);
	add_counts(build, &build->snapshot->unattributed, before->unattributed.total);
	for (size_t i = 0; i < before->row_count; i++) {
		const struct row_origin *origin = &before->storage->origins[i];
		struct row *row = row_of(build, origin->index);

		if (row && build->history->roster.by_index[origin->index]->serial == origin->serial)
			add_counts(build, row, before->rows[i].total);
	}
	add_deltas_to_totals(build);
}

static void undo_record(struct build *build, const struct record *record)
{
	struct record_reader reader;
	const struct entry *entry;

	record_open(&reader, record);
	while ((entry = record_read(&reader))) {
		struct row *row = row_of(build, entry->index);

		for (size_t i = 0; row && i < build->events; i++)
			row_total(row)[i] = count_since(row->total[i], entry->amounts[i].value);
	}
}

static void undo_endings(struct build *build)
{
	const struct life *oldest = build->history->roster.ended;

	for (const struct life *life = oldest ? oldest->prev : NULL;
	     life && life->last_seq > build->snapshot->seq;
	     life = life == oldest ? NULL : life->prev) {
		struct row *parent = row_of(build, life->parent->index);

		for (size_t i = 0; parent && i < build->events; i++)
			row_total(parent)[i] = count_since(parent->total[i], life->own[i]);
	}
}

/* Starts from what each has counted by now, and takes away what came after the snapshot. */
static void derive_totals(struct build *build)
{
	struct snapshot *snapshot = build->snapshot;
	const struct row_origin *origins = snapshot->storage->origins;

	for (uint32_t slot = 0; slot < SLOT_ROOT; slot++)
		add_counts(build, row_of(build, slot), build->history->roster.by_slot[slot]->own);
	for (size_t i = 0; i < snapshot->row_count; i++)
		add_counts(build, &snapshot->rows[i], build->lives[i]->own);
	for (uint64_t seq = snapshot->seq + 1; seq <= build->history->latest; seq++)
		undo_record(build, history_record(build->history, seq));
	undo_endings(build);

	for (size_t i = snapshot->row_count; i-- > 1;)
		if (!origins[i].ended)
			add_counts(build, &snapshot->rows[origins[i].parent],
				   snapshot->rows[i].total);
	if (snapshot->partial)
		add_deltas_to_totals(build);
}

static struct event_state judge_event(const struct build *build, size_t event)
{
	const struct snapshot *snapshot = build->snapshot;
	const struct event *about = &snapshot->events->events[event];
	const struct amount *root = &snapshot->rows[0].delta[event];
	struct event_state state = event_state_from(about, &snapshot->system.delta[event]);
	uint64_t measured_since = build->history->measured_since[event];

	/* The kernel's own cgroup counters are multiplexed apart from the system's. */
	if (state.status == EVENT_EXACT && root->running_ns < root->enabled_ns) {
		state.status = EVENT_SCALED;
		state.running = (double)root->running_ns / (double)root->enabled_ns;
	}
	state.has_total =
		state.status <= EVENT_SCALED || (measured_since && measured_since <= snapshot->seq);
	if (state.status != EVENT_UNSUPPORTED &&
	    build->history->counted_since[event] > snapshot->first_seq) {
		state.status = EVENT_STARVED;
		state.reason = "not counted at that time: a reload added it later";
	}
	return state;
}

static bool leads_up_to(const struct snapshot *before, const struct snapshot *snapshot)
{
	return before && !before->partial && before->seq + 1 == snapshot->first_seq &&
	       before->events == snapshot->events &&
	       before->storage->restarts == snapshot->storage->restarts &&
	       before->storage->origins[0].serial;
}

struct snapshot *rollup(struct history *history, uint64_t first, uint64_t last,
			const struct record *partial, const struct snapshot *before)
{
	size_t rows = 0;
	auto_free struct life **lives = roster_list(&history->roster, first, last, &rows);
	struct snapshot *snapshot = lives ? snapshot_new(history->events, rows) : NULL;
	struct build build = { history, snapshot, history->events->count, lives, 0, 0 };

	if (!snapshot)
		return NULL;
	snapshot->first_seq = first;
	snapshot->seq = last;
	snapshot->partial = partial != NULL;
	snapshot->tells_idle = history->tells_idle;
	snapshot->storage->restarts = history->restarts;

	lay_out_rows(&build);
	for (uint64_t seq = first; seq <= last; seq++)
		add_record(&build, partial ?: history_record(history, seq));
	roll_up_deltas(snapshot);
	if (leads_up_to(before, snapshot))
		continue_totals(&build, before);
	else
		derive_totals(&build);
	for (size_t i = 0; i < rows; i++)
		lives[i]->row = NO_ROW;

	for (size_t i = 0; i < build.events; i++)
		snapshot->states[i] = judge_event(&build, i);
	snapshot->skew = skew_fraction(build.elapsed_ns, build.counted_ns);
	return snapshot;
}
