/* SPDX-License-Identifier: MIT */
#include "query/piece.h"

#include "history/history.h"
#include "query/export.h"

/* A count with its key, in JSON. */
#define COUNT_BYTES 64
/* A metric's value, and the marks around its name. */
#define METRIC_BYTES 20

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
	block_unref(piece->place.block);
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
	       maker->cursor.range.last >= source->latest && (source->latest || maker->query->now);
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

int piece_prepare(struct piece_maker *maker)
{
	const struct answer_context *context = maker->context;

	return maker->piece.events
		       ? 0
		       : take_present(maker, context->source->events ?: context->events);
}

/* A line of a series is one record, or those of one step. */
static bool belongs(const struct piece_maker *maker, const struct record *record)
{
	const struct cursor *cursor = &maker->cursor;
	struct steps steps = cursor->range.wish.steps;

	return cursor->coverage.records == 0 || !cursor->is_series ||
	       (steps.length_ns && steps_index(steps, record_middle(record)) == maker->piece.step);
}

/* Holds the piece's next record in `place`, or none if it has all. */
static int find_record(struct piece_maker *maker)
{
	struct cursor *cursor = &maker->cursor;
	struct piece *piece = &maker->piece;
	struct place place;
	enum next next;

	if (piece->place.block)
		return 0;
	next = cursor_peek(cursor, &place);
	if (next == NEXT_UNREAD)
		return -EINPROGRESS;
	if (next == NEXT_FORGOTTEN || (next != NEXT_RECORD && cursor->coverage.records == 0))
		return -ESTALE;
	if (next != NEXT_RECORD || !belongs(maker, place_record(&place))) {
		cursor_end_piece(cursor, next);
		return 0;
	}
	if (cursor->range.wish.steps.length_ns)
		piece->step =
			steps_index(cursor->range.wish.steps, record_middle(place_record(&place)));
	piece->place = place;
	block_ref(place.block);
	return 0;
}

static bool is_latest(const struct piece_maker *maker, const struct place *place)
{
	const struct block_source *source = maker->context->source;

	return source->live && !maker->cursor.range.reaches_back &&
	       place_record(place)->seq == source->latest;
}

static int read_record(struct piece_maker *maker, int64_t *budget)
{
	const struct catalog *catalog = &maker->replay.catalog;
	struct piece *piece = &maker->piece;
	bool begins = maker->cursor.coverage.records == 0;
	struct place place = piece->place;

	/* The reader may be further back, if others have made the last pieces. */
	place.follows &= place_record(&place)->first_seq == catalog->heading.seq + 1;
	if (!begins || !is_latest(maker, &place) || catalog->sums_waits ||
	    catalog->sums_processes || maker->replay.within)
		return replay_add(&maker->replay, &place, begins, budget);
	piece->snapshot = history_latest(maker->context->source->live);
	return piece->snapshot ? 0 : -ENOMEM;
}

static int read_blocks(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	struct catalog *catalog = &maker->replay.catalog;
	struct piece *piece = &maker->piece;
	int r;

	if (piece_prepare(maker) < 0)
		return -ENOMEM;
	catalog->sums_waits = has_waits(maker->query);
	catalog->sums_processes = maker->query->format == FORMAT_PROCESSES;
	while ((r = find_record(maker)) == 0 && piece->place.block) {
		r = read_record(maker, budget);
		if (r < 0)
			return r;
		cursor_take(&maker->cursor, &piece->place);
		block_unref(TAKE(piece->place.block));
	}
	if (r == 0 && !piece->snapshot)
		catalog->heading.first_seq = maker->cursor.coverage.first_seq;
	return r;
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

bool piece_is_behind(struct piece_maker *maker)
{
	struct place place;
	enum next next;

	if (!maker->cursor.is_series)
		return false;
	next = cursor_peek(&maker->cursor, &place);
	return next == NEXT_UNREAD || (next == NEXT_RECORD && !is_latest(maker, &place));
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

	/* A series goes on while a cgroup comes and goes, and so does a screen. */
	if (r < 0 || maker->cursor.is_series || maker->query->has_layout)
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
	const struct author *author = &maker->cursor.coverage.author;
	const struct origin archived = { author->host, author->instance, author->engine, 0 };
	struct piece *piece = &maker->piece;
	const struct view view = {
		.origin = author->instance[0] ? &archived : &maker->context->origin,
		.metrics = maker->context->metrics,
		.snapshot = piece->by_path.snapshot ?: piece->snapshot,
		.selection = piece->selector.selection,
		.waits = piece->waits.selection,
		.processes = piece->processes.selection,
		.group_by = maker->query->group_by.count ? &maker->query->group_by : NULL,
		.gaps = maker->cursor.coverage.gaps,
		.own = maker->query->own,
		.raw = maker->query->raw,
		.per_cpu = maker->query->per_cpu,
	};

	if (maker->only_checks)
		return 0;
	return encoders[maker->query->format](&piece->text, &view, &piece->encoded, budget)
		       ?: piece->text.failure;
}

/*
 * Errs on the large side: a format may repeat a row's name for each event, a count for each CPU,
 * and the metrics for `self`. Working labels out is slow, so it goes by those that are known.
 */
static bool may_be_too_large(const struct piece_maker *maker)
{
	const struct selection *selection = maker->piece.selector.selection;
	const struct interval *interval = maker->piece.snapshot->interval;
	size_t cpus = maker->query->per_cpu && interval ? interval->cpu_limit : 0, bytes = 0;
	size_t metrics_bytes = 2 * metric_set_text_size(maker->context->metrics, METRIC_BYTES);

	if (!query_has_rows(maker->query))
		return false;
	for (size_t i = 0; i < selection->row_count; i++) {
		const struct row *row = selection->rows[i];
		size_t name_bytes = row->path ? row->path->length : group_of_row(row)->values_size;

		bytes += (name_bytes + COUNT_BYTES * (4 + cpus)) * (selection->events.count + 1) +
			 metrics_bytes;
		if (row->path && row->path->labels)
			bytes += labels_size(row->path->labels);
	}
	return bytes > TEXT_MAX;
}

/* Encodes and keeps nothing, so that a reply past the limit is refused before it takes memory. */
static int measure(struct piece_maker *maker, int64_t *budget, struct error *error)
{
	struct piece *piece = &maker->piece;
	int r;

	if (!piece->measured_bytes && !may_be_too_large(maker))
		return 0;
	r = encode(maker, budget, error);
	piece->measured_bytes += piece->text.length;
	piece->text.length = 0;
	if (r == 0)
		piece->encoded = 0;
	return piece->measured_bytes > TEXT_MAX ? -EFBIG : r;
}

static int export(struct piece_maker *maker, int64_t *budget, UNUSED struct error *error)
{
	struct piece *piece = &maker->piece;

	if (maker->query->format != FORMAT_EXPORT)
		return 0;
	return find_record(maker)
		       ?: export_step(&maker->exported, &maker->cursor, &piece->place,
				      &maker->replay, &piece->text, budget);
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
	[PHASE_MEASURE] = measure,
	[PHASE_ENCODE] = encode,
	[PHASE_EXPORT] = export,
	[PHASE_DISCARD] = discard,
};

void piece_begin(struct piece_maker *maker)
{
	maker->piece.phase = maker->query->format == FORMAT_EXPORT ? PHASE_EXPORT : PHASE_READ;
	cursor_begin_piece(&maker->cursor);
}

int piece_begin_partial(struct piece_maker *maker, struct snapshot *partial)
{
	struct piece *piece = &maker->piece;

	piece->phase = PHASE_JOIN;
	maker->cursor.range.last = partial->heading.seq;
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

		if (r == -EAGAIN || r == -EINPROGRESS)
			return r;
		if (r < 0)
			piece_give_up(maker, r);
		else
			piece->phase++;
	}
	return 0;
}
