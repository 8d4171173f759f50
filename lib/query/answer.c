/* SPDX-License-Identifier: MIT */
#include "query/answer.h"

#include <inttypes.h>

#include "query/piece.h"

#define STEP_BUDGET ((int64_t)NS_PER_MS)

struct answer {
	struct piece_maker maker;
	uint64_t present_ns;
	bool labels_checked, finished;

	/* For a history or a stream. `next_seq` is 0 until it has been checked and begun. */
	bool is_series, checks_all_intervals;
	uint64_t next_seq;

	char *key;
};

static int check_events(const struct answer *answer, struct error *error)
{
	return select_events(answer->maker.query, answer->maker.context->events,
			     answer->maker.context->metrics, &(struct event_choice){ 0 }, error);
}

static int begin_series(struct answer *answer)
{
	const struct block_source *source = answer->maker.context->source;
	bool endless = answer->maker.query->route == ROUTE_STREAM;

	piece_clear(&answer->maker.piece);
	answer->maker.only_checks = false;
	if (answer->maker.query->has_since)
		answer->next_seq = answer->maker.query->since + 1;
	else
		answer->next_seq = endless ? source->latest + 1 : MAX(source->oldest, 1);
	answer->maker.last_seq = endless ? UINT64_MAX : source->latest;
	answer->finished = answer->next_seq > answer->maker.last_seq;
	return ANSWER_BEGUN;
}

/* A history is refused for a path that no kept interval has. Most are in the latest. */
static int check_series(struct answer *answer, struct range *range, struct error *error)
{
	const struct block_source *source = answer->maker.context->source;
	const struct query *query = answer->maker.query;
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
	uint64_t seq = MAX(answer->next_seq, answer->maker.context->source->oldest);

	*range = (struct range){ seq, seq, seq - answer->next_seq };
	return seq > answer->maker.context->source->latest ? ANSWER_WAITING : 0;
}

static int choose_one(const struct answer *answer, struct range *range, struct error *error)
{
	const struct block_source *source = answer->maker.context->source;
	const struct query *query = answer->maker.query;
	int r = range_check_since(source, query, error);

	if (r < 0)
		return r;
	if (source->latest == 0 ||
	    (query->has_since && query->since == source->latest && !query->has_at))
		return check_events(answer, error) ?: ANSWER_WAITING;
	return range_choose(source, query, answer->present_ns, range, error);
}

/* A line of a series may be one that, as a whole answer, would be refused for its `cgroup`. */
static int make_key(struct answer *answer)
{
	const struct range *range = &answer->maker.piece.range;
	const struct query *query = answer->maker.query;
	char *key;

	if (asprintf(&key, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d %d %s", range->first,
		     range->last, range->missed, query->format,
		     piece_has_present_totals(&answer->maker),
		     answer->is_series && query->cgroup_count, query->shape) < 0)
		return -ENOMEM;
	free(answer->key);
	answer->key = key;
	return ANSWER_CHOSEN;
}

/* Begins the next piece, if there is one. Returns the answer's progress, or 0 for none to tell. */
static int choose(struct answer *answer, struct error *error)
{
	struct piece_maker *maker = &answer->maker;
	struct range *range = &maker->piece.range;
	int r;

	if (maker->only_checks)
		r = check_series(answer, range, error);
	else if (answer->is_series)
		r = choose_next(answer, range);
	else
		r = choose_one(answer, range, error);
	if (r != 0)
		return r;
	piece_begin(maker);
	return maker->only_checks ? 0 : make_key(answer);
}

static int explain(int r, struct error *error)
{
	if (r == -EBADMSG)
		return error_set(error, r, "a block of intervals is damaged");
	return r == -ENOMEM || r == -EFBIG ? text_explain(r, error) : r;
}

int answer_step(struct answer *answer, struct text *text, struct error *error)
{
	struct piece *piece = &answer->maker.piece;
	int64_t budget = STEP_BUDGET;
	int r;

	if (answer->finished)
		return ANSWER_FINISHED;
	/* Once only: a stream goes on when a reload takes its label away. */
	if (!answer->labels_checked &&
	    query_check_labels(answer->maker.query, answer->maker.context->source->paths->rules,
			       error) < 0)
		return -EINVAL;
	answer->labels_checked = true;
	r = piece->phase == PHASE_UNCHOSEN ? choose(answer, error) : 0;
	if (r != 0)
		return explain(r, error);
	if (piece_step(&answer->maker, &budget) < 0)
		return ANSWER_WORKING;
	if (piece->failure == -ENOENT && answer->maker.only_checks &&
	    !answer->checks_all_intervals) {
		answer->checks_all_intervals = true;
		piece_clear(piece);
		return ANSWER_WORKING;
	}
	/* What it was about to read has been forgotten meanwhile, or it was rewound. */
	if (piece->failure == -ESTALE) {
		piece_clear(piece);
		return ANSWER_WORKING;
	}
	if (piece->failure) {
		if (error)
			*error = piece->error;
		return explain(piece->failure, error);
	}
	if (answer->maker.only_checks)
		return begin_series(answer);
	SWAP(*text, piece->text);
	answer_skip(answer);
	return ANSWER_PIECE;
}

int answer_use_partial(struct answer *answer, struct snapshot *partial)
{
	return piece_begin_partial(&answer->maker, partial);
}

const char *answer_key(const struct answer *answer)
{
	return answer->key;
}

void answer_skip(struct answer *answer)
{
	if (answer->is_series)
		answer->next_seq = answer->maker.piece.range.last + 1;
	answer->finished = !answer->is_series || answer->next_seq > answer->maker.last_seq;
	if (!piece_is_behind(&answer->maker))
		replay_release(&answer->maker.replay, BUDGET_UNLIMITED);
	piece_clear(&answer->maker.piece);
}

uint64_t answer_next_seq(const struct answer *answer)
{
	return answer->finished ? 0 : answer->next_seq;
}

size_t answer_spare_bytes(const struct answer *answer)
{
	return replay_bytes(&answer->maker.replay);
}

void answer_rewind(struct answer *answer)
{
	struct piece *piece = &answer->maker.piece;

	if (piece->phase == PHASE_UNCHOSEN) {
		replay_release(&answer->maker.replay, BUDGET_UNLIMITED);
	} else if (!answer->maker.query->now) {
		piece_give_up(&answer->maker, -ESTALE);
	} else if (piece->phase == PHASE_ENCODE) {
		text_clear(&piece->text);
		piece->encoded = 0;
	}
}

struct answer *answer_new(const struct answer_context *context, const struct query *query,
			  uint64_t present_ns)
{
	bool is_series = query->route == ROUTE_HISTORY || query->route == ROUTE_STREAM;
	struct answer *answer = malloc(sizeof(*answer));

	if (answer)
		*answer = (struct answer){
			.maker.context = context,
			.maker.query = query,
			.maker.only_checks = is_series,
			.maker.replay.catalog.paths = context->source->paths,
			.present_ns = present_ns,
			.is_series = is_series,
		};
	return answer;
}

int answer_abandon(struct answer **answer)
{
	if (!*answer)
		return 0;
	piece_give_up(&(*answer)->maker, -ECANCELED);
	if (piece_step(&(*answer)->maker, &(int64_t){ STEP_BUDGET }) < 0)
		return -EAGAIN;
	answer_free(TAKE(*answer));
	return 0;
}

void answer_free(struct answer *answer)
{
	if (!answer)
		return;
	piece_clear(&answer->maker.piece);
	replay_release(&answer->maker.replay, BUDGET_UNLIMITED);
	free(answer->key);
	free(answer);
}
