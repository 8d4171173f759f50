/* SPDX-License-Identifier: MIT */
#include "query/answer.h"

#include <inttypes.h>

#include "history/by-path.h"
#include "history/history.h"
#include "history/replay.h"
#include "history/rollup.h"
#include "query/range.h"
#include "query/select.h"
#include "query/waits.h"

#define STEP_BUDGET ((int64_t)NS_PER_MS)

/* Each piece goes through these in order, and past those that it does not need. */
enum phase {
	PHASE_CHOOSE,
	PHASE_READ,
	PHASE_ROLL_UP,
	PHASE_RELEASE,
	PHASE_JOIN,
	PHASE_SELECT,
	PHASE_SELECT_WAITS,
	PHASE_ENCODE,
	PHASE_DISCARD,
};

/* The work on one piece. */
struct piece {
	enum phase phase;
	struct range range;
	struct event_set *events;
	struct rollup rollup;
	struct snapshot *snapshot, *removed;
	struct by_path by_path;
	struct selector selector;
	struct wait_selector waits;
	struct text text;
	size_t encoded;
	int failure; /* told once the work is discarded; after -ESTALE it is done again instead */
	struct error error;
};

struct answer {
	const struct answer_context *context;
	const struct query *query;
	uint64_t present_ns;
	bool finished;

	/* For a history or a stream. `next_seq` is 0 until it has been checked and begun. */
	bool is_series, checks_all_intervals;
	uint64_t next_seq, last_seq;

	struct replay replay; /* a series keeps it from one piece to the next */
	struct piece piece;
	char *key;
};

static void clear_piece(struct piece *piece)
{
	text_clear(&piece->text);
	wait_selector_clear_at(&piece->waits);
	selector_clear_at(&piece->selector);
	by_path_clear_at(&piece->by_path);
	snapshot_unref(piece->snapshot);
	snapshot_unref(piece->removed);
	rollup_clear_at(&piece->rollup);
	event_set_unref(piece->events);
	*piece = (struct piece){ 0 };
}

static bool has_rows(const struct query *query)
{
	return query->format != FORMAT_WAITS;
}

static bool has_rows_by_path(const struct query *query)
{
	return query->format == FORMAT_KEYED || query->format == FORMAT_PROMETHEUS;
}

static bool has_waits(const struct query *query)
{
	return query->format == FORMAT_WAITS || query->waits;
}

static int check_events(const struct answer *answer, struct error *error)
{
	if (!has_rows(answer->query))
		return 0;
	return select_events(answer->query, answer->context->events, &(struct event_choice){ 0 },
			     error);
}

static bool is_checking(const struct answer *answer)
{
	return answer->is_series && !answer->next_seq;
}

static int begin_series(struct answer *answer)
{
	const struct block_source *source = answer->context->source;
	bool endless = answer->query->route == ROUTE_STREAM;

	clear_piece(&answer->piece);
	if (answer->query->has_since)
		answer->next_seq = answer->query->since + 1;
	else
		answer->next_seq = endless ? source->latest + 1 : MAX(source->oldest, 1);
	answer->last_seq = endless ? UINT64_MAX : source->latest;
	answer->finished = answer->next_seq > answer->last_seq;
	return ANSWER_BEGUN;
}

/* A history is refused for a path that no kept interval has. Most are in the latest. */
static int check_series(struct answer *answer, struct range *range, struct error *error)
{
	const struct block_source *source = answer->context->source;
	const struct query *query = answer->query;
	int r = range_check_since(source, query, error) ?: check_events(answer, error);

	if (r < 0)
		return r;
	if (query->route == ROUTE_STREAM || query->cgroup_count == 0 || source->latest == 0)
		return begin_series(answer);
	range->first = answer->checks_all_intervals ? source->oldest : source->latest;
	range->last = source->latest;
	return 0;
}

static int choose_next(const struct answer *answer, struct range *range)
{
	uint64_t seq = MAX(answer->next_seq, answer->context->source->oldest);

	*range = (struct range){ seq, seq, seq - answer->next_seq };
	return seq > answer->context->source->latest ? ANSWER_WAITING : 0;
}

static int choose_one(const struct answer *answer, struct range *range, struct error *error)
{
	const struct block_source *source = answer->context->source;
	const struct query *query = answer->query;
	int r = range_check_since(source, query, error);

	if (r < 0)
		return r;
	if (source->latest == 0 ||
	    (query->has_since && query->since == source->latest && !query->has_at))
		return check_events(answer, error) ?: ANSWER_WAITING;
	return range_choose(source, query, answer->present_ns, range, error);
}

static bool ends_with_latest(const struct answer *answer)
{
	const struct block_source *source = answer->context->source;

	return source->live && answer->piece.range.last >= source->latest;
}

/*
 * Totals by path change once an interval is no longer the latest. A line of a series may be one
 * that, as a whole answer, would have been refused for its `cgroup`.
 */
static int make_key(struct answer *answer)
{
	const struct range *range = &answer->piece.range;
	const struct query *query = answer->query;
	char *key;

	if (asprintf(&key, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d %d %s", range->first,
		     range->last, range->missed, query->format,
		     has_rows_by_path(query) && ends_with_latest(answer),
		     answer->is_series && query->cgroup_count, query->shape) < 0)
		return -ENOMEM;
	free(answer->key);
	answer->key = key;
	return ANSWER_CHOSEN;
}

static int choose(struct answer *answer, UNUSED int64_t *budget, struct error *error)
{
	struct piece *piece = &answer->piece;
	int r;

	if (is_checking(answer))
		return check_series(answer, &piece->range, error);
	r = answer->is_series ? choose_next(answer, &piece->range)
			      : choose_one(answer, &piece->range, error);
	if (r != 0)
		return r;
	piece->phase = PHASE_READ;
	return make_key(answer);
}

/* Takes what the next interval would change. */
static int take_present(struct answer *answer, struct event_set *events)
{
	struct piece *piece = &answer->piece;

	piece->events = event_set_ref(events);
	if (!has_rows_by_path(answer->query) || !ends_with_latest(answer))
		return 0;
	piece->removed = history_removed_totals(answer->context->source->live, events);
	return piece->removed ? 0 : -ENOMEM;
}

static int read_blocks(struct answer *answer, int64_t *budget, UNUSED struct error *error)
{
	const struct block_source *source = answer->context->source;
	struct piece *piece = &answer->piece;

	if (!piece->events) {
		if (!replay_leads_to(&answer->replay, piece->range.first) &&
		    replay_release(&answer->replay, budget) < 0)
			return -EAGAIN;
		if (take_present(answer, source->events) < 0)
			return -ENOMEM;
		answer->replay.catalog.sums_waits = has_waits(answer->query);
		if (source->live && piece->range.first == source->latest &&
		    !has_waits(answer->query)) {
			piece->snapshot = history_latest(source->live);
			return piece->snapshot ? 0 : -ENOMEM;
		}
	}
	return replay_step(&answer->replay, source, piece->range.first, piece->range.last, budget);
}

static int roll_up(struct answer *answer, int64_t *budget, UNUSED struct error *error)
{
	struct piece *piece = &answer->piece;
	int r;

	if (piece->snapshot)
		return 0;
	r = rollup_step(&piece->rollup, &answer->replay.catalog, piece->events, budget);
	if (r == 0)
		piece->snapshot = TAKE(piece->rollup.snapshot);
	return r;
}

/* Whether another piece will have to be read from the blocks. */
static bool is_behind(const struct answer *answer)
{
	const struct block_source *source = answer->context->source;
	uint64_t next = answer->piece.range.last + 1;

	return answer->next_seq && next <= answer->last_seq &&
	       (!source->live || next < source->latest);
}

static int release(struct answer *answer, int64_t *budget, UNUSED struct error *error)
{
	return is_behind(answer) ? 0 : replay_release(&answer->replay, budget);
}

static int join(struct answer *answer, int64_t *budget, UNUSED struct error *error)
{
	struct piece *piece = &answer->piece;

	if (!has_rows_by_path(answer->query))
		return 0;
	return by_path_step(&piece->by_path, piece->snapshot, piece->removed, budget);
}

static int select_rows(struct answer *answer, int64_t *budget, struct error *error)
{
	struct piece *piece = &answer->piece;
	const struct snapshot *snapshot = piece->by_path.snapshot ?: piece->snapshot;
	int r;

	if (!has_rows(answer->query))
		return 0;
	r = select_step(&piece->selector, answer->query, snapshot, budget, error);

	/* A series goes on while a cgroup comes and goes. */
	if (r < 0 || answer->next_seq)
		return r;
	r = selection_check_matched(piece->selector.selection, snapshot, error);
	if (r == 0 || !is_checking(answer) || answer->checks_all_intervals)
		return r;
	answer->checks_all_intervals = true;
	clear_piece(piece);
	return ANSWER_WORKING;
}

/* A scrape has its rows whether or not there are waits. */
static int select_waits(struct answer *answer, int64_t *budget, struct error *error)
{
	const struct query *query = answer->query;
	struct piece *piece = &answer->piece;
	int r = has_waits(query) ? select_waits_step(&piece->waits, query, piece->snapshot,
						     query->waits ?: query->top, budget, error)
				 : 0;

	return r == -EOPNOTSUPP && has_rows(query) ? 0 : r;
}

static int encode(struct answer *answer, int64_t *budget, UNUSED struct error *error)
{
	static typeof(encode_snapshot) *const encoders[] = {
		[FORMAT_JSON] = encode_snapshot,
		[FORMAT_KEYED] = encode_keyed,
		[FORMAT_PROMETHEUS] = encode_prometheus,
		[FORMAT_WAITS] = encode_waits,
	};
	struct piece *piece = &answer->piece;
	const struct view view = {
		.origin = &answer->context->origin,
		.metrics = answer->context->metrics,
		.snapshot = piece->by_path.snapshot ?: piece->snapshot,
		.selection = piece->selector.selection,
		.waits = piece->waits.selection,
		.missed = piece->range.missed,
		.raw = answer->query->raw,
		.per_cpu = answer->query->per_cpu,
	};

	if (is_checking(answer))
		return 0;
	return encoders[answer->query->format](&piece->text, &view, &piece->encoded, budget)
		       ?: piece->text.failure;
}

/* Frees what grows with a merge, so that clear_piece() is quick. */
static int discard(struct answer *answer, int64_t *budget, UNUSED struct error *error)
{
	struct piece *piece = &answer->piece;
	struct snapshot **snapshots[] = { &piece->rollup.snapshot, &piece->by_path.snapshot,
					  &piece->snapshot, &piece->removed };

	for (size_t i = 0; i < ARRAY_SIZE(snapshots); i++)
		if (snapshot_release(snapshots[i], budget) < 0)
			return -EAGAIN;
	return piece->failure ? replay_release(&answer->replay, budget) : 0;
}

/* Each returns 0 when it is done, and otherwise an error or the answer's progress. */
static int (*const phases[])(struct answer *answer, int64_t *budget, struct error *error) = {
	[PHASE_CHOOSE] = choose,
	[PHASE_READ] = read_blocks,
	[PHASE_ROLL_UP] = roll_up,
	[PHASE_RELEASE] = release,
	[PHASE_JOIN] = join,
	[PHASE_SELECT] = select_rows,
	[PHASE_SELECT_WAITS] = select_waits,
	[PHASE_ENCODE] = encode,
	[PHASE_DISCARD] = discard,
};

static int explain(int r, struct error *error)
{
	if (r == -EBADMSG)
		return error_set(error, r, "a block of intervals is damaged");
	return r == -ENOMEM || r == -EFBIG ? text_explain(r, error) : r;
}

static void give_up(struct piece *piece, int failure)
{
	piece->phase = PHASE_DISCARD;
	piece->failure = failure;
}

int answer_step(struct answer *answer, struct text *text, struct error *error)
{
	struct piece *piece = &answer->piece;
	int64_t budget = STEP_BUDGET;

	if (answer->finished)
		return ANSWER_FINISHED;
	while (piece->phase < ARRAY_SIZE(phases)) {
		int r = phases[piece->phase](answer, &budget, &piece->error);

		if (r > 0 || r == -EAGAIN)
			return r > 0 ? r : ANSWER_WORKING;
		if (r < 0)
			give_up(piece, r);
		else
			piece->phase++;
	}
	/* What it was about to read has been forgotten meanwhile, or it was rewound. */
	if (piece->failure == -ESTALE) {
		clear_piece(piece);
		return ANSWER_WORKING;
	}
	if (piece->failure) {
		if (error)
			*error = piece->error;
		return explain(piece->failure, error);
	}
	if (is_checking(answer))
		return begin_series(answer);
	SWAP(*text, piece->text);
	answer_skip(answer);
	return ANSWER_PIECE;
}

int answer_use_partial(struct answer *answer, struct snapshot *partial)
{
	struct piece *piece = &answer->piece;

	piece->phase = PHASE_JOIN;
	piece->range.last = partial->heading.seq;
	piece->snapshot = snapshot_ref(partial);
	return take_present(answer, partial->events);
}

const char *answer_key(const struct answer *answer)
{
	return answer->key;
}

void answer_skip(struct answer *answer)
{
	if (answer->is_series)
		answer->next_seq = answer->piece.range.last + 1;
	answer->finished = !answer->is_series || answer->next_seq > answer->last_seq;
	if (!is_behind(answer))
		replay_release(&answer->replay, BUDGET_UNLIMITED);
	clear_piece(&answer->piece);
}

uint64_t answer_next_seq(const struct answer *answer)
{
	return answer->finished ? 0 : answer->next_seq;
}

size_t answer_spare_bytes(const struct answer *answer)
{
	return replay_bytes(&answer->replay);
}

void answer_rewind(struct answer *answer)
{
	struct piece *piece = &answer->piece;

	if (piece->phase == PHASE_CHOOSE) {
		replay_release(&answer->replay, BUDGET_UNLIMITED);
	} else if (!answer->query->now) {
		give_up(piece, -ESTALE);
	} else if (piece->phase == PHASE_ENCODE) {
		text_clear(&piece->text);
		piece->encoded = 0;
	}
}

struct answer *answer_new(const struct answer_context *context, const struct query *query,
			  uint64_t present_ns)
{
	struct answer *answer = malloc(sizeof(*answer));

	if (answer)
		*answer = (struct answer){
			.context = context,
			.query = query,
			.present_ns = present_ns,
			.is_series = query->route == ROUTE_HISTORY || query->route == ROUTE_STREAM,
			.replay.catalog.paths = context->source->paths,
		};
	return answer;
}

int answer_abandon(struct answer **answer)
{
	if (!*answer)
		return 0;
	give_up(&(*answer)->piece, -ECANCELED);
	if (discard(*answer, &(int64_t){ STEP_BUDGET }, NULL) < 0)
		return -EAGAIN;
	answer_free(TAKE(*answer));
	return 0;
}

void answer_free(struct answer *answer)
{
	if (!answer)
		return;
	clear_piece(&answer->piece);
	replay_release(&answer->replay, BUDGET_UNLIMITED);
	free(answer->key);
	free(answer);
}
