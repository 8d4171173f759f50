/* SPDX-License-Identifier: MIT */
/* /v1/snapshot and /metrics: one interval, or several as one. */
#include <inttypes.h>

#include "server/internal.h"
#include "server/routes.h"

/* A scrape waits this long at most for the first interval, well within the usual timeout. */
#define SCRAPE_WAIT_MAX_NS (5 * NS_PER_S)

#define TIME_FORMAT "%" PRIu64 ".%03" PRIu64
#define TIME_PARTS(ns) (ns) / NS_PER_S, (ns) % NS_PER_S / NS_PER_MS

/* The same job runs again when the next interval has ended. */
static int await_interval(struct client *client, struct error *error)
{
	int r = check_events(client->server, client->request.query, error);

	if (r == 0)
		r = client_make_lasting(client, error);
	if (r == 0)
		client_enter(client, CLIENT_WAITING);
	return r;
}

static int find_at(const struct history *history, const struct query *query, uint64_t *seq,
		   struct error *error)
{
	uint64_t present_ns = now_ns(CLOCK_REALTIME), start_ns, end_ns, unused_ns;
	uint64_t at_ns =
		query->at_is_relative ? count_since(present_ns, query->at_ns) : query->at_ns;

	history_times(history, history_oldest(history), &start_ns, &unused_ns);
	history_times(history, history_latest(history), &unused_ns, &end_ns);
	*seq = history_find(history, at_ns);

	/* The interval that covers it is still open, and the latest is the nearest there is. */
	if (!*seq && at_ns >= end_ns && at_ns <= present_ns)
		*seq = history_latest(history);
	if (*seq)
		return 0;
	return error_set(error, -ENOENT,
			 "at: no kept interval covers " TIME_FORMAT
			 "; the history runs from " TIME_FORMAT " to " TIME_FORMAT
			 ", which is the last %" PRIu64 "s",
			 TIME_PARTS(at_ns), TIME_PARTS(start_ns + NS_PER_MS), TIME_PARTS(end_ns),
			 count_since(present_ns, start_ns) / NS_PER_S);
}

static int find_span(const struct history *history, const struct query *query, struct span *span,
		     struct error *error)
{
	uint64_t last = history_latest(history);
	int r = query->has_at ? find_at(history, query, &last, error) : 0;

	if (r < 0)
		return r;
	*span = (struct span){ .first = last, .last = last };
	if (query->window_ns)
		span->first = history_window(history, last, query->window_ns);
	if (!query->has_since)
		return 0;
	if (query->since >= last)
		return error_set(error, -EINVAL,
				 "since=%" PRIu64
				 " is not before at, which is in interval %" PRIu64,
				 query->since, last);
	span->first = MAX(query->since + 1, history_oldest(history));
	span->missed = span->first - (query->since + 1);
	return 0;
}

int route_snapshot(struct client *client, struct error *error)
{
	const struct history *history = client->server->history;
	const struct query *query = client->request.query;
	uint64_t latest = history_latest(history);
	int r = check_since(history, query, error);
	struct body *body;
	struct span span;

	if (r < 0)
		return r;
	if (latest == 0 || (query->has_since && query->since == latest && !query->has_at))
		return await_interval(client, error);
	r = find_span(history, query, &span, error);
	if (r == 0)
		r = render_span(client, span, &body, error);
	if (r == 0)
		reply_send(client, body);
	return r;
}

static void on_preview(void *call, int r, struct snapshot *result, const struct error *failure)
{
	CLEANUP(snapshot_unref) struct snapshot *snapshot = result;
	struct client *client = call_end(call);
	struct error error;
	struct body *body;

	if (!client)
		return;
	if (r < 0) {
		reply_error(client, r, failure);
		return;
	}
	r = render_preview(client, snapshot, &body, &error);
	if (r < 0)
		reply_error(client, r, &error);
	else
		reply_send(client, body);
}

int route_preview(struct client *client, struct error *error)
{
	const struct server_backend *backend = &client->server->backend;
	struct call *call = call_begin(client);

	if (!call)
		return error_no_memory(error);
	backend->preview(backend->userdata, on_preview, call);
	return 0;
}

/* The counts are shared. The daemon's own stats are not: they move even if no interval ends. */
int route_metrics(struct client *client, struct error *error)
{
	struct server *server = client->server;
	uint64_t latest = history_latest(server->history);
	CLEANUP(body_unref) struct body *counts = NULL;
	CLEANUP(text_clear) struct text text = { 0 };
	struct status status;
	int r;

	if (latest == 0 && server->settings.interval_ns <= SCRAPE_WAIT_MAX_NS)
		return await_interval(client, error);
	r = latest ? render_span(client, (struct span){ latest, latest, 0 }, &counts, error)
		   : check_events(server, client->request.query, error);
	if (r < 0)
		return r;
	server_status(server, &status);
	encode_prometheus_status(&text, &server->identity, &status);
	client->request.content_type = CONTENT_PROMETHEUS;
	client->request.tail = TAKE(counts);
	return reply_text(client, &text, error);
}
