/* SPDX-License-Identifier: MIT */
/*
 * A live top never works through a queue. A stream of small snapshots tells it that an interval has
 * ended, and it then asks for the lines of whichever is the latest.
 */
#include "top/source/source.h"

#include <inttypes.h>

#include "top/source/replay.h"
#include "top/source/seek.h"
#include "util/release.h"
#include "util/terminal.h"

#define LATE_NS_MIN (300 * NS_PER_MS)

void source_close(struct source *source)
{
	frame_clear_at(&source->frame);
	cgperf_snapshot_free(TAKE(source->shown));
	cgperf_snapshot_free(TAKE(source->latest));
	recording_free(TAKE(source->recording));
	cgperf_stream_free(TAKE(source->stream));
}

/* The length of an interval says little of the setting: the first is short, and a late one long. */
static int learn_status(struct source *source, struct error *error)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	int r = cgperf_get_status(source->client, &status, error);

	if (r == 0) {
		cgperf_status_number(status, "interval_ns", &source->interval_ns);
		source->whole = is_first_release(status);
	}
	source->interval_ns = MAX(source->interval_ns, NS_PER_MS);
	return r;
}

/* The daemon refuses a path that it does not have. With --at, it may be gone by now. */
static int check_filters(struct source *source, struct error *error)
{
	const struct options *options = source->options;
	auto_query_list struct query_list query = { 0 };

	if (!options->value[FLAG_AT]) {
		query_list_copy(&query, &options->query, "cgroup=");
		query_list_copy(&query, &options->query, "events=");
	}
	query_list_add(&query, "depth=0");
	return query_list_get_snapshot(&query, source->client, &source->shown, error);
}

static int connect_to(struct source *source, struct error *error)
{
	auto_query_list struct query_list query = { 0 };
	int r;

	query_list_add(&query, "depth=0");
	r = query_list_get_snapshot(&query, source->client, &source->latest, error)
		    ?: learn_status(source, error) ?: check_filters(source, error);
	if (r < 0 || source->options->value[FLAG_ARCHIVE])
		return r;
	source->heard_ns = boot_ns();
	query_list_add(&query, "since=%" PRIu64, cgperf_snapshot_seq(source->latest));
	if (query.out_of_memory)
		return error_no_memory(error);
	return cgperf_open_stream(source->client, query_list_items(&query), &source->stream, error);
}

int source_open(struct source *source, const struct options *options, struct cgperf_client *client)
{
	struct error error;
	int r;

	*source = (struct source){ .options = options, .client = client };
	if (options->value[FLAG_REPLAY])
		return replay_open(source, options->value[FLAG_REPLAY]);
	source->paused = options->value[FLAG_ARCHIVE];
	r = connect_to(source, &error);
	return r < 0 ? complain_of_request(r, &error) : 0;
}

int source_listen(struct source *source)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	struct error error;
	int r = source->stream ? cgperf_stream_next(source->stream, 0, &snapshot, &error) : -EAGAIN;

	if (r == -EAGAIN)
		return 0;
	source->has_news = r > 0;
	if (r <= 0)
		return error_set(&source->trouble, -1, "%s", error.text);
	source->restarted |= !source_is_current(source, snapshot);
	source->trouble.text[0] = '\0';
	source->heard_ns = boot_ns();
	SWAP(source->latest, snapshot);
	return 1;
}

bool source_is_due(const struct source *source)
{
	if (source->recording)
		return !source->paused && boot_ns() >= source->due_ns;
	return source->restarted ||
	       (!source->paused && source->has_news &&
		(!source_is_current(source, source->shown) ||
		 cgperf_snapshot_seq(source->shown) < cgperf_snapshot_seq(source->latest)));
}

uint64_t source_lag_ns(const struct source *source)
{
	uint64_t age_ns = boot_ns() - MIN(source->heard_ns, source->fetched_ns);
	uint64_t late_ns = age_ns - MIN(age_ns, source->interval_ns);

	return late_ns > MAX(source->interval_ns / 2, LATE_NS_MIN) ? late_ns : 0;
}

/* A reload may have changed the length of intervals. */
static int show_latest(struct source *source, const struct choices *choices)
{
	uint64_t asked_ns = boot_ns(), length_ns;
	int r = seek_latest(source, choices);

	source->has_news = false;
	if (r < 0)
		return r;
	source->fetched_ns = asked_ns;
	length_ns = cgperf_snapshot_interval_ns(source->shown);
	if (length_ns > source->interval_ns * 3 / 2 || length_ns < source->interval_ns * 2 / 3)
		learn_status(source, NULL);
	return 0;
}

static int take_restart(struct source *source, const struct choices *choices)
{
	int r;

	source->restarted = false;
	learn_status(source, NULL);
	r = source->paused ? seek_again(source, choices) : -ENOENT;
	if (r < 0) {
		source->paused = false;
		r = show_latest(source, choices);
	}
	return r ?: error_set(&source->notice, 0, "cgperfd or its totals began again");
}

static int resume(struct source *source, const struct choices *choices)
{
	int r = show_latest(source, choices);

	source->paused = !source->stream;
	if (r == 0 && source->paused)
		error_format(&source->notice, "this is the end of the archive");
	return r;
}

static int update_from_client(struct source *source, const struct move *move,
			      const struct choices *choices)
{
	if (move->kind == MOVE_RESUME)
		return resume(source, choices);
	if (move->kind == MOVE_TO)
		return seek_time(source, &move->when, choices);
	if (move->kind == MOVE_STEPS)
		return seek_steps(source, move->steps, choices);
	if (source->restarted)
		return take_restart(source, choices);
	if (move->kind == MOVE_ON || !source->paused)
		return show_latest(source, choices);
	return seek_again(source, choices);
}

int source_update(struct source *source, const struct move *move, const struct choices *choices)
{
	int r;

	source->paused |= move->kind == MOVE_STEPS;
	if (move->kind == MOVE_NONE && source->whole &&
	    choices->group_by == source->frame.choices.group_by)
		return frame_make(&source->frame, source->shown, false, choices, &source->notice);
	r = source->recording ? replay_update(source, move, choices)
			      : update_from_client(source, move, choices);
	source->paused |= move->kind == MOVE_TO && r == 0;
	return r;
}
