/* SPDX-License-Identifier: MIT */
/*
 * /v1/history and /v1/stream. A live stream asks for the status each time before it connects. That
 * tells whether its sequence number still means anything, and how long a silence is too long.
 */
#include <inttypes.h>

#include "cgperf/snapshot.h"
#include "cgperf/transfer.h"

#define RETRY_NS (100 * NS_PER_MS)
#define PARAMETER_SIZE sizeof("since=18446744073709551615")

/* Where the next connection starts. */
enum resume {
	RESUME_AS_ASKED,
	RESUME_AFTER_SEQ,
	RESUME_AFTER_TIME,
};

struct cgperf_stream {
	const struct cgperf_client *client;
	struct transfer *transfer;
	bool live;
	char **query;
	size_t query_length;
	char *instance; /* NULL until the daemon has answered once */
	bool by_time;	/* the caller chose a span, which can have several instances */
	enum resume resume;
	uint64_t seq;
	double time;
	bool advanced; /* `transfer` has given a snapshot */

	/* The rest is for live streams. */
	bool probing;	   /* `transfer` is for the status */
	uint64_t retry_ns; /* no connection is tried before this */
};

DEFINE_CLEANUP(struct cgperf_stream *, cgperf_stream_free)
DEFINE_CLEANUP(struct cgperf_snapshot *, cgperf_snapshot_free)
DEFINE_CLEANUP(struct cgperf_status *, cgperf_status_free)

void cgperf_stream_free(struct cgperf_stream *stream)
{
	if (!stream)
		return;
	transfer_free(stream->transfer);
	for (size_t i = 0; i < stream->query_length; i++)
		free(stream->query[i]);
	free(stream->query);
	free(stream->instance);
	free(stream);
}

static bool chooses_span(const char *parameter)
{
	return skip_prefix(parameter, "from=") || skip_prefix(parameter, "to=") ||
	       skip_prefix(parameter, "step=");
}

static bool copy_query(struct cgperf_stream *stream, const char *const *query)
{
	size_t length = 0;

	while (query && query[length])
		length++;
	stream->query = calloc(length + 1, sizeof(*stream->query));
	if (!stream->query)
		return false;
	stream->query_length = length;
	for (size_t i = 0; i < length; i++) {
		stream->query[i] = strdup(query[i]);
		if (!stream->query[i])
			return false;
		stream->by_time |= chooses_span(query[i]);
	}
	return true;
}

int cgperf_open_stream(struct cgperf_client *client, const char *const *query,
		       struct cgperf_stream **stream, struct error *error)
{
	CLEANUP(cgperf_stream_free) struct cgperf_stream *made = calloc(1, sizeof(*made));

	if (!made || !copy_query(made, query))
		return error_no_memory(error);
	made->client = client;
	made->live = true;
	*stream = TAKE(made);
	return 0;
}

static bool chooses_start(const char *parameter)
{
	return skip_prefix(parameter, "since=") || skip_prefix(parameter, "from=");
}

/* Without "%f", which would write the decimal comma of the caller's locale. */
static const char *write_start(const struct cgperf_stream *stream, char text[PARAMETER_SIZE])
{
	uint64_t ms = stream->time > 0 && stream->time < (double)(UINT64_MAX / NS_PER_S)
			      ? (uint64_t)(stream->time * 1000 + 0.5)
			      : 0;

	if (stream->resume == RESUME_AFTER_SEQ)
		snprintf(text, PARAMETER_SIZE, "since=%" PRIu64, stream->seq);
	else
		snprintf(text, PARAMETER_SIZE, "from=%" PRIu64 ".%03" PRIu64, ms / 1000, ms % 1000);
	return text;
}

static int subscribe(struct cgperf_stream *stream, uint64_t interval_ns, struct error *error)
{
	auto_free const char **query = calloc(stream->query_length + 2, sizeof(*query));
	char start[PARAMETER_SIZE];
	size_t length = 0;

	if (!query)
		return error_no_memory(error);
	for (size_t i = 0; i < stream->query_length; i++)
		if (stream->resume == RESUME_AS_ASKED || !chooses_start(stream->query[i]))
			query[length++] = stream->query[i];
	if (stream->resume != RESUME_AS_ASKED)
		query[length] = write_start(stream, start);
	transfer_free(TAKE(stream->transfer));
	stream->probing = stream->advanced = false;
	return transfer_start(stream->client, stream->live ? "/v1/stream" : "/v1/history", query,
			      interval_ns, &stream->transfer, error);
}

int cgperf_open_history(struct cgperf_client *client, const char *const *query,
			struct cgperf_stream **stream, struct error *error)
{
	CLEANUP(cgperf_stream_free) struct cgperf_stream *made = calloc(1, sizeof(*made));
	int r;

	if (!made || !copy_query(made, query))
		return error_no_memory(error);
	made->client = client;
	r = subscribe(made, 0, error);
	if (r < 0)
		return r;
	*stream = TAKE(made);
	return 0;
}

static bool is_other_instance(const struct cgperf_stream *stream, const char *instance)
{
	return stream->instance && !streq(stream->instance, instance);
}

static int set_instance(struct cgperf_stream *stream, const char *instance, struct error *error)
{
	char *copy = strdup(instance);

	if (!copy)
		return error_no_memory(error);
	free(stream->instance);
	stream->instance = copy;
	return 0;
}

/* A daemon also takes a new instance when its totals begin again, but then its `seq` goes on. */
static bool has_restarted(const struct cgperf_stream *stream, const struct cgperf_status *status)
{
	uint64_t totals_restarts = 0, seq = 0;

	cgperf_status_number(status, "history.restarts", &totals_restarts);
	cgperf_status_number(status, "seq", &seq);
	return is_other_instance(stream, cgperf_status_text(status, "instance")) &&
	       (totals_restarts == 0 || seq < stream->seq);
}

static void choose_resume(struct cgperf_stream *stream, const struct cgperf_status *status)
{
	if (stream->by_time && stream->resume == RESUME_AFTER_SEQ &&
	    is_other_instance(stream, cgperf_status_text(status, "instance"))) {
		stream->resume = RESUME_AFTER_TIME;
	} else if (!stream->by_time && has_restarted(stream, status)) {
		stream->resume = RESUME_AFTER_SEQ;
		stream->seq = 0;
	}
}

static int finish_probe(struct cgperf_stream *stream, uint64_t until_ns, struct error *error)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	uint64_t interval_ns = 0;
	struct line line;
	int r = transfer_document(stream->transfer, until_ns, &line, error);

	if (r < 0)
		return r;
	r = cgperf_status_parse(line.text, line.length, &status, error);
	if (r < 0)
		return r;
	choose_resume(stream, status);
	r = set_instance(stream, cgperf_status_text(status, "instance"), error);
	if (r < 0)
		return r;
	cgperf_status_number(status, "interval_ns", &interval_ns);
	return subscribe(stream, interval_ns, error);
}

static int start_probe(struct cgperf_stream *stream, uint64_t until_ns, struct error *error)
{
	uint64_t wake_ns = MIN(until_ns, stream->retry_ns);
	struct timespec wake = { (time_t)(wake_ns / NS_PER_S), (long)(wake_ns % NS_PER_S) };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL) == EINTR)
		continue;
	if (until_ns < stream->retry_ns)
		return error_set(error, -EAGAIN, "not connected yet");
	stream->probing = true;
	return transfer_start(stream->client, "/v1/status", NULL, 0, &stream->transfer, error);
}

static int next_live_line(struct cgperf_stream *stream, uint64_t until_ns, struct line *line,
			  struct error *error)
{
	int r = stream->transfer ? 0 : start_probe(stream, until_ns, error);

	if (r >= 0 && stream->probing)
		r = finish_probe(stream, until_ns, error);
	if (r < 0)
		return r;
	r = transfer_next(stream->transfer, until_ns, line, error);
	if (r == 0)
		return error_set(error, -ECONNRESET, "%s ended the stream",
				 client_address(stream->client));
	return r;
}

static bool may_pass(int r)
{
	return r == -ECONNREFUSED || r == -ECONNRESET || r == -ETIMEDOUT || r == -EBUSY ||
	       r == -EIO || r == -EACCES;
}

static int next_live(struct cgperf_stream *stream, uint64_t until_ns, struct line *line,
		     struct error *error)
{
	int r;

	/* A silence may only mean that a reload made the interval longer: the status will tell. */
	do {
		r = next_live_line(stream, until_ns, line, error);
		if (r > 0 || r == -EAGAIN)
			return r;
		transfer_free(TAKE(stream->transfer));
		stream->retry_ns = now_ns(CLOCK_MONOTONIC) + RETRY_NS;
	} while (r == -ETIMEDOUT && !stream->probing);
	return stream->instance && may_pass(r) ? -ENOTCONN : r;
}

/* The daemon drops a reader that pauses for long, as one behind a pager does. */
static int next_kept(struct cgperf_stream *stream, uint64_t until_ns, struct line *line,
		     struct error *error)
{
	int r;

	if (stream->transfer) {
		r = transfer_next(stream->transfer, until_ns, line, error);
		if (r != -ECONNRESET || !stream->advanced)
			return r;
	}
	r = subscribe(stream, 0, error);
	return r < 0 ? r : transfer_next(stream->transfer, until_ns, line, error);
}

/* If the break came after the last line, what is left of the span is empty, and is refused. */
static bool was_complete(const struct cgperf_stream *stream, int r)
{
	return !stream->live && stream->resume == RESUME_AFTER_TIME && !stream->advanced &&
	       (r == -ENOENT || r == -EINVAL);
}

/* While a sequence number holds it is better than a time, as the clock may be set back. */
static void note_progress(struct cgperf_stream *stream, const struct cgperf_snapshot *snapshot)
{
	stream->resume = stream->by_time && !stream->live ? RESUME_AFTER_TIME : RESUME_AFTER_SEQ;
	stream->seq = cgperf_snapshot_seq(snapshot);
	stream->time = cgperf_snapshot_time(snapshot);
	stream->advanced = true;
}

int cgperf_stream_next(struct cgperf_stream *stream, int wait_ms, struct cgperf_snapshot **snapshot,
		       struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *next = NULL;
	uint64_t until_ns = deadline_after(wait_ms);
	struct line line;
	int r = stream->live ? next_live(stream, until_ns, &line, error)
			     : next_kept(stream, until_ns, &line, error);

	if (r <= 0)
		return was_complete(stream, r) ? 0 : r;
	r = snapshot_parse(line.text, line.length, stream->client->hollow, &next, error);
	if (r < 0)
		return r;
	/* Sequence numbers are those of one daemon, and only a new connection can reach another. */
	if (!stream->live && !stream->by_time && !stream->advanced &&
	    is_other_instance(stream, cgperf_snapshot_instance(next)))
		return error_set(error, -ECONNRESET,
				 "cgperfd restarted, and the rest of its history is gone");
	r = set_instance(stream, cgperf_snapshot_instance(next), error);
	if (r < 0)
		return r;
	note_progress(stream, next);
	*snapshot = TAKE(next);
	return 1;
}
