/* SPDX-License-Identifier: MIT */
#include "query/piece.h"

#include "history/history.h"

void piece_clear(struct piece *piece)
{
	text_clear(&piece->text);
	process_selector_clear_at(&piece->processes);
	wait_selector_clear_at(&piece->waits);
	group_totals_clear(&piece->group_totals);
	selector_clear_at(&piece->selector);
	by_path_clear_at(&piece->by_path);
	snapshot_unref(piece->snapshot);
	snapshot_unref(piece->removed);
	rollup_clear_at(&piece->rollup);
	event_set_unref(piece->events);
	*piece = (struct piece){ 0 };
}

static bool has_rows_by_path(const struct query *query)
{
	return query->format == FORMAT_KEYED || query->format == FORMAT_PROMETHEUS;
}

static bool has_waits(const struct query *query)
{
	return query->format == FORMAT_WAITS || query->waits;
}

bool piece_has_present_totals(const struct piece_maker *maker)
{
	const struct block_source *source = maker->context->source;

	return has_rows_by_path(maker->query) && source->live &&
	       maker->piece.range.last >= source->latest;
}

/* Takes what the next interval would change. */
static int take_present(struct piece_maker *maker, struct event_set *events)
{
	struct piece *piece = &maker->piece;

	piece->events = event_set_ref(events);
	if (!piece_has_present_totals(maker))
		return 0;
	piece->removed = history_removed_totals(maker->context->source->live, events);
	return piece->removed ? 0 : -ENOMEM;
}

static int read_blocks(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	const struct block_source *source = maker->context->source;
	struct catalog *catalog = &maker->replay.catalog;
	struct piece *piece = &maker->piece;

	if (!piece->events) {
		if (!replay_leads_to(&maker->replay, piece->range.first) &&
		    replay_release(&maker->replay, budget) < 0)
			return -EAGAIN;
		if (take_present(maker, source->events) < 0)
			return -ENOMEM;
		catalog->sums_waits = has_waits(maker->query);
		catalog->sums_processes = maker->query->format == FORMAT_PROCESSES;
		if (source->live && piece->range.first == source->latest && !catalog->sums_waits &&
		    !catalog->sums_processes) {
			piece->snapshot = history_latest(source->live);
			return piece->snapshot ? 0 : -ENOMEM;
		}
	}
	return replay_step(&maker->replay, source, piece->range.first, piece->range.last, budget);
}

static int roll_up(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	struct piece *piece = &maker->piece;
	int r;

	if (piece->snapshot)
		return 0;
	r = rollup_step(&piece->rollup, &maker->replay.catalog, piece->events, budget);
	if (r == 0)
		piece->snapshot = TAKE(piece->rollup.snapshot);
	return r;
}

bool piece_is_behind(const struct piece_maker *maker)
{
	const struct block_source *source = maker->context->source;
	uint64_t next = maker->piece.range.last + 1;

	return next <= maker->last_seq && (!source->live || next < source->latest);
}

static int release(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	return piece_is_behind(maker) ? 0 : replay_release(&maker->replay, budget);
}

/* The split by CPU is kept for each life, and not for a path. */
static int join(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	const struct query *query = maker->query;
	struct piece *piece = &maker->piece;

	if (!has_rows_by_path(query) && (!query->own || query->per_cpu))
		return 0;
	return by_path_step(&piece->by_path, piece->snapshot, piece->removed, budget);
}

static int select_rows(struct piece_maker *maker, int64_t *budget, struct error *error)
{
	struct piece *piece = &maker->piece;
	const struct snapshot *snapshot = piece->by_path.snapshot ?: piece->snapshot;
	int r;

	if (!query_has_rows(maker->query))
		return 0;
	r = select_step(&piece->selector, maker->query, snapshot, maker->context->metrics, budget,
			error);

	/* A series goes on while a cgroup comes and goes. */
	if (r < 0 || maker->last_seq)
		return r;
	return selection_check_matched(piece->selector.selection, snapshot, error);
}

static int total_groups(struct piece_maker *maker, int64_t *budget, struct error *error)
{
	const struct query *query = maker->query;
	struct piece *piece = &maker->piece;

	if (query->format != FORMAT_PROMETHEUS || query->group_by.count == 0)
		return 0;
	return group_totals_step(&piece->group_totals, maker->context->tallies, query->grouping,
				 piece->by_path.snapshot, &piece->selector.groups, budget, error);
}

/* A scrape has its rows whether or not there are waits. */
static int select_waits(struct piece_maker *maker, int64_t *budget, struct error *error)
{
	const struct query *query = maker->query;
	struct piece *piece = &maker->piece;
	int r = has_waits(query) ? select_waits_step(&piece->waits, query, piece->snapshot,
						     query->waits ?: query->top, budget, error)
				 : 0;

	return r == -EOPNOTSUPP && query_has_rows(query) ? 0 : r;
}

static int select_processes(struct piece_maker *maker, int64_t *budget, struct error *error)
{
	struct piece *piece = &maker->piece;

	if (maker->query->format != FORMAT_PROCESSES)
		return 0;
	return select_processes_step(&piece->processes, maker->query, piece->snapshot, budget,
				     error);
}

static int encode(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	static typeof(encode_snapshot) *const encoders[] = {
		[FORMAT_JSON] = encode_snapshot,
		[FORMAT_KEYED] = encode_keyed,
		[FORMAT_PROMETHEUS] = encode_prometheus,
		[FORMAT_WAITS] = encode_waits,
		[FORMAT_PROCESSES] = encode_process_history,
	};
	struct piece *piece = &maker->piece;
	const struct view view = {
		.origin = &maker->context->origin,
		.metrics = maker->context->metrics,
		.snapshot = piece->by_path.snapshot ?: piece->snapshot,
		.selection = piece->selector.selection,
		.waits = piece->waits.selection,
		.processes = piece->processes.selection,
		.group_by = maker->query->group_by.count ? &maker->query->group_by : NULL,
		.missed = piece->range.missed,
		.own = maker->query->own,
		.raw = maker->query->raw,
		.per_cpu = maker->query->per_cpu,
	};

	if (maker->only_checks)
		return 0;
	return encoders[maker->query->format](&piece->text, &view, &piece->encoded, budget)
		       ?: piece->text.failure;
}

/* Frees what grows with a merge, so that piece_clear() is quick. */
static int discard(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	struct piece *piece = &maker->piece;
	struct snapshot **snapshots[] = { &piece->rollup.snapshot, &piece->by_path.snapshot,
					  &piece->snapshot, &piece->removed };

	if (groups_release(&piece->selector.groups, budget) < 0 ||
	    groups_release(&piece->waits.groups, budget) < 0 ||
	    process_sums_release(&piece->processes.gathered, budget) < 0)
		return -EAGAIN;
	for (size_t i = 0; i < ARRAY_SIZE(snapshots); i++)
		if (snapshot_release(snapshots[i], budget) < 0)
			return -EAGAIN;
	return piece->failure ? replay_release(&maker->replay, budget) : 0;
}

/* Each returns 0 when it is done, and otherwise -EAGAIN or an error. */
static int (*const phases[])(struct piece_maker *maker, int64_t *budget, struct error *error) = {
	[PHASE_READ] = read_blocks,
	[PHASE_ROLL_UP] = roll_up,
	[PHASE_RELEASE] = release,
	[PHASE_JOIN] = join,
	[PHASE_SELECT] = select_rows,
	[PHASE_TOTAL_GROUPS] = total_groups,
	[PHASE_SELECT_WAITS] = select_waits,
	[PHASE_SELECT_PROCESSES] = select_processes,
	[PHASE_ENCODE] = encode,
	[PHASE_DISCARD] = discard,
};

void piece_begin(struct piece_maker *maker)
{
	maker->piece.phase = PHASE_READ;
}

int piece_begin_partial(struct piece_maker *maker, struct snapshot *partial)
{
	struct piece *piece = &maker->piece;

	piece->phase = PHASE_JOIN;
	piece->range.last = partial->heading.seq;
	piece->snapshot = snapshot_ref(partial);
	return take_present(maker, partial->events);
}

void piece_give_up(struct piece_maker *maker, int failure)
{
	maker->piece.phase = PHASE_DISCARD;
	maker->piece.failure = failure;
}

int piece_step(struct piece_maker *maker, int64_t *budget)
{
	struct piece *piece = &maker->piece;

	while (piece->phase < ARRAY_SIZE(phases)) {
		int r = phases[piece->phase](maker, budget, &piece->error);

		if (r == -EAGAIN)
			return r;
		if (r < 0)
			piece_give_up(maker, r);
		else
			piece->phase++;
	}
	return 0;
}
