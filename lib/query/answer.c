/* SPDX-License-Identifier: MIT */
#include "query/answer.h"

#include <inttypes.h>

#include "query/piece.h"

#define STEP_BUDGET ((int64_t)NS_PER_MS)

/* A series drops the names of its past once they take this much, and twice what is left then. */
#define OLD_NAMES_BYTES ((size_t)1 << 20)

enum stage {
	STAGE_NEW,
	STAGE_UNCHOSEN,
	/* A history is refused for a path that no kept interval has. Most are in the latest. */
	STAGE_CHECKING_LATEST,
	STAGE_CHECKING_ALL,
	STAGE_CHOSEN,
	STAGE_BEGUN, /* a series is past refusing */
	STAGE_FINISHED,
};

struct answer {
	struct piece_maker maker;
	enum stage stage;
	struct range range;
	bool lacks_archive;	/* a read of it has failed */
	bool prefers_summaries; /* the intervals had too many cgroups */
	size_t names_bytes;	/* when old names were last dropped */

	char *key;
	uint64_t last_seq; /* of the piece with that key */
};

static int check_events(const struct answer *answer, struct error *error)
{
	return select_events(answer->maker.query, answer->maker.context->events,
			     answer->maker.context->metrics, &(struct event_choice){ 0 }, error);
}

/* The past may have had events that are no longer counted. `first` may be NULL. */
static int check_series_events(const struct answer *answer, const struct block *first,
			       struct error *error)
{
	CLEANUP(event_set_unref) struct event_set *then = NULL;
	int r = check_events(answer, error);

	if (r != -EINVAL || !first || !answer->range.reaches_back)
		return r;
	then = event_set_new(first->counted);
	if (!then)
		return -ENOMEM;
	memcpy(then->events, first->columns->events, first->counted * sizeof(struct event));
	return select_events(answer->maker.query, then, answer->maker.context->metrics,
			     &(struct event_choice){ 0 }, NULL);
}

static int enter_stage(struct answer *answer, enum stage stage)
{
	struct piece_maker *maker = &answer->maker;
	const struct block_source *source = maker->context->source;
	struct range range = answer->range;

	answer->stage = stage;
	maker->only_checks = stage != STAGE_CHOSEN;
	maker->cursor.is_series = !maker->only_checks && query_is_series(maker->query);
	if (maker->only_checks)
		range = (struct range){ .first = stage == STAGE_CHECKING_ALL ? source->oldest
									     : source->latest,
					.last = source->latest };
	maker->replay.catalog.paths = range.reaches_back ? &maker->paths : source->paths;
	maker->replay.bytes_max = range.reaches_back ? CGROUP_BYTES_MAX : 0;
	return cursor_begin(&maker->cursor, &range)
		       ?: range.reaches_back ? piece_prepare(maker)
					     : 0;
}

static int choose_range(struct answer *answer, struct error *error)
{
	struct piece_maker *maker = &answer->maker;
	const struct query *query = maker->query;
	int r = range_choose(maker->context, query, maker->cursor.present_ns, &answer->range,
			     error);
	bool checks_paths = query->route == ROUTE_HISTORY && query->cgroup_count &&
			    !query->has_layout && answer->range.latest &&
			    !answer->range.reaches_back;

	answer->range.wish.however_short |= answer->prefers_summaries;
	if (r == -EAGAIN)
		r = check_events(answer, error) ?: r;
	if (r < 0)
		return r == -EAGAIN ? ANSWER_WAITING : r;
	return enter_stage(answer, checks_paths ? STAGE_CHECKING_LATEST : STAGE_CHOSEN);
}

/* A line of a series may be one that, as a whole answer, would be refused for its `cgroup`. */
static int make_key(struct answer *answer, const struct place *place)
{
	const struct cursor *cursor = &answer->maker.cursor;
	const struct query *query = answer->maker.query;
	struct gaps gaps = cursor_gaps(cursor, place);
	uint64_t first_seq = place_record(place)->first_seq;
	char *key;

	free(TAKE(answer->key));
	if (cursor->range.reaches_back || cursor->range.by_time || query->step_ns ||
	    query->format == FORMAT_EXPORT)
		return ANSWER_CHOSEN;
	answer->last_seq = cursor->is_series ? first_seq : cursor->range.last;
	if (asprintf(&key, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d %d %s", first_seq,
		     answer->last_seq, gaps.missed, gaps.missing_ns, query->format,
		     piece_has_present_totals(&answer->maker),
		     cursor->is_series && query->cgroup_count, query->shape) < 0)
		return -ENOMEM;
	answer->key = key;
	return ANSWER_CHOSEN;
}

static int refuse_unread(struct error *error)
{
	return error_set(error, -EBUSY,
			 "the archive cannot be read now; the daemon's log says why");
}

/* Begins the next piece, if there is one. Returns the answer's progress. */
static int choose_piece(struct answer *answer, struct error *error)
{
	struct piece_maker *maker = &answer->maker;
	struct cursor *cursor = &maker->cursor;
	struct place place;
	enum next next = cursor_peek(cursor, &place);

	if (next == NEXT_UNREAD)
		return ANSWER_READING;
	if (next == NEXT_FORGOTTEN) {
		answer->stage = STAGE_UNCHOSEN;
		return ANSWER_WORKING;
	}
	if (next == NEXT_NONE && answer->stage != STAGE_BEGUN &&
	    (maker->query->route != ROUTE_HISTORY || query_has_time(maker->query)))
		return answer->lacks_archive ? refuse_unread(error)
					     : range_refuse(maker->context, &cursor->range,
							    cursor->present_ns, error);
	if (cursor->is_series && answer->stage != STAGE_BEGUN) {
		int r = check_series_events(answer, next == NEXT_RECORD ? place.block : NULL,
					    error);

		if (r < 0)
			return r;
		answer->stage = STAGE_BEGUN;
		return ANSWER_BEGUN;
	}
	if (next != NEXT_RECORD)
		return next == NEXT_NONE ? ANSWER_FINISHED : ANSWER_WAITING;
	piece_begin(maker);
	return maker->only_checks ? ANSWER_WORKING : make_key(answer, &place);
}

static int explain(int r, struct error *error)
{
	if (r == -EBADMSG)
		return error_set(error, r, "a block of intervals is damaged");
	if (r == -E2BIG)
		return error_set(
			error, r,
			"the cgroups that lived in that time take more than %zu MiB to add up; "
			"ask for a shorter span",
			CGROUP_BYTES_MAX >> 20);
	return r == -ENOMEM || r == -EFBIG ? text_explain(r, error) : r;
}

/* Each block has all the names that it needs, so only the one being read has to give its again. */
static int drop_old_names(struct answer *answer)
{
	struct name_table *names = &answer->maker.paths.names;
	const struct block *block = answer->maker.cursor.run.block;
	int r;

	if (names->bytes < OLD_NAMES_BYTES + 2 * answer->names_bytes)
		return 0;
	name_table_clear_at(names);
	r = block ? name_table_load(names, &block->names, 0) : 0;
	answer->names_bytes = names->bytes;
	return r;
}

static void end_piece(struct answer *answer)
{
	struct piece_maker *maker = &answer->maker;

	if (!maker->cursor.is_series)
		answer->stage = STAGE_FINISHED;
	if (!piece_is_behind(maker))
		replay_release(&maker->replay, BUDGET_UNLIMITED);
	piece_clear(&maker->piece);
}

/* The piece has its text or a failure. */
static int conclude(struct answer *answer, struct text *text, struct error *error)
{
	struct piece_maker *maker = &answer->maker;
	struct piece *piece = &maker->piece;
	int r = piece->failure;

	if (r == 0 && !maker->only_checks) {
		SWAP(*text, piece->text);
		end_piece(answer);
		return (maker->cursor.is_series ? drop_old_names(answer) : 0) ?: ANSWER_PIECE;
	}
	if (r == -E2BIG && answer->stage == STAGE_CHOSEN && !answer->prefers_summaries) {
		answer->prefers_summaries = true;
		r = -ESTALE;
	}
	if (r < 0 && r != -ESTALE && (r != -ENOENT || answer->stage != STAGE_CHECKING_LATEST)) {
		if (error)
			*error = piece->error;
		return r;
	}
	piece_clear(piece);
	if (r != -ESTALE)
		return enter_stage(answer, r ? STAGE_CHECKING_ALL : STAGE_CHOSEN) ?: ANSWER_WORKING;

	/* What it was about to read has been forgotten meanwhile, or it was rewound. */
	block_unref(TAKE(maker->exported));
	name_table_clear_at(&maker->paths.names);
	if (answer->stage == STAGE_BEGUN)
		cursor_rewind(&maker->cursor);
	else
		answer->stage = STAGE_UNCHOSEN;
	return ANSWER_WORKING;
}

static int step(struct answer *answer, struct text *text, struct error *error)
{
	struct piece_maker *maker = &answer->maker;
	int r = 0;

	if (maker->piece.phase != PHASE_UNCHOSEN) {
		r = piece_step(maker, &(int64_t){ STEP_BUDGET });
		return r == 0	      ? conclude(answer, text, error)
		       : r == -EAGAIN ? ANSWER_WORKING
				      : ANSWER_READING;
	}
	if (answer->stage == STAGE_UNCHOSEN)
		r = choose_range(answer, error);
	return r ?: choose_piece(answer, error);
}

int answer_step(struct answer *answer, struct text *text, struct error *error)
{
	struct piece_maker *maker = &answer->maker;
	const struct path_table *paths = maker->context->source->paths;

	if (answer->stage == STAGE_FINISHED)
		return ANSWER_FINISHED;
	/* Once only: a stream goes on when a reload takes its label away. */
	if (answer->stage == STAGE_NEW && query_check_labels(maker->query, paths->rules, error) < 0)
		return -EINVAL;
	answer->stage = MAX(answer->stage, STAGE_UNCHOSEN);
	maker->paths.rules = paths->rules;
	maker->paths.rules_generation = paths->rules_generation;
	return explain(step(answer, text, error), error);
}

struct walk *answer_lend_walk(struct answer *answer)
{
	return cursor_lend(&answer->maker.cursor);
}

/* What the archive could not give shows as missing. But nothing would show it in these. */
static bool hides_gaps(const struct answer *answer)
{
	const struct range *range = &answer->range;

	return answer->maker.query->route == ROUTE_EXPORT ||
	       (range->wish.kind == WISH_SPAN && !range->span.from_ns);
}

int answer_return_walk(struct answer *answer, struct walk *walk, struct error *error)
{
	struct piece_maker *maker = &answer->maker;
	int r = cursor_return(&maker->cursor, walk, &maker->paths.names);

	/* One that has never had a record may not have been made yet. */
	answer->lacks_archive |= walk->failed && maker->context->archive->end_ns;
	return answer->lacks_archive && hides_gaps(answer) ? refuse_unread(error)
							   : explain(r, error);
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
	cursor_skip(&answer->maker.cursor, answer->last_seq);
	end_piece(answer);
}

enum answer_next answer_next(struct answer *answer)
{
	struct place place;
	enum next next = answer->stage == STAGE_BEGUN ? cursor_peek(&answer->maker.cursor, &place)
						      : NEXT_NONE;

	if (next == NEXT_NONE || next == NEXT_UNENDED)
		return next == NEXT_NONE ? ANSWER_NEXT_NONE : ANSWER_NEXT_UNENDED;
	return piece_is_behind(&answer->maker) ? ANSWER_NEXT_PAST : ANSWER_NEXT_LATEST;
}

size_t answer_spare_bytes(const struct answer *answer)
{
	return replay_bytes(&answer->maker.replay) + cursor_spare_bytes(&answer->maker.cursor) +
	       answer->maker.paths.bytes + answer->maker.paths.names.bytes;
}

void answer_rewind(struct answer *answer)
{
	struct piece *piece = &answer->maker.piece;

	if (piece->phase == PHASE_UNCHOSEN) {
		replay_release(&answer->maker.replay, BUDGET_UNLIMITED);
		cursor_shed(&answer->maker.cursor);
		name_table_clear_at(&answer->maker.paths.names);
		block_unref(TAKE(answer->maker.exported));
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
	struct answer *answer = malloc(sizeof(*answer));

	if (answer)
		*answer = (struct answer){
			.maker.context = context,
			.maker.query = query,
			.maker.cursor = { .context = context, .present_ns = present_ns },
			.maker.paths.names = { .keeps_all = true,
					       .fallback = &context->source->paths->names },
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
	name_table_clear_at(&answer->maker.paths.names);
	cursor_clear(&answer->maker.cursor);
	block_unref(answer->maker.exported);
	free(answer->key);
	free(answer);
}
