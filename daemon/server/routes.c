/* SPDX-License-Identifier: MIT */
#include "server/routes.h"

#include <inttypes.h>

#include "common/duration.h"
#include "server/internal.h"

static int answer_status(struct client *client, struct error *error)
{
	struct server *server = client->server;
	uint64_t seq = history_latest(server->history);
	CLEANUP(snapshot_unref) struct snapshot *latest = NULL;
	CLEANUP(text_clear) struct text text = { 0 };
	struct status status;

	if (seq && !(latest = history_snapshot(server->history, seq, seq, NULL)))
		return error_no_memory(error);
	server_status(server, &status);
	encode_status(&text, &server->identity, &status, latest);
	return reply_text(client, &text, error);
}

static int answer_health(struct client *client, struct error *error)
{
	struct server *server = client->server;
	uint64_t time_ns = now_ns(CLOCK_MONOTONIC), age_ns = time_ns - server->published_ns;
	CLEANUP(text_clear) struct text text = { 0 };
	char interval[DURATION_TEXT_SIZE];

	if (time_ns > server->stale_ns)
		return error_set(
			error, -ESTALE,
			"stale: no interval has ended for %" PRIu64 "s, and one is due every %s",
			age_ns / NS_PER_S, duration_format(server->settings.interval_ns, interval));
	encode_health(&text, history_latest(server->history), age_ns);
	return reply_text(client, &text, error);
}

static int enqueue(struct client *client, client_job job, enum client_state queue)
{
	client->request.job = job;
	client_enter(client, queue);
	return 0;
}

static int dispatch(struct client *client, struct error *error)
{
	const struct query *query = client->request.query;
	bool past = query->has_since || query->has_at || query->window_ns;

	switch (query->route) {
	case ROUTE_SNAPSHOT:
		if (query->now)
			return enqueue(client, route_preview, CLIENT_TO_CALL);
		return enqueue(client, route_snapshot, past ? CLIENT_SLOW : CLIENT_QUICK);
	case ROUTE_METRICS:
		return enqueue(client, route_metrics, CLIENT_QUICK);
	case ROUTE_HISTORY:
		return enqueue(client, route_intervals, CLIENT_SLOW);
	case ROUTE_STREAM:
		return enqueue(client, route_intervals, CLIENT_QUICK);
	case ROUTE_PROCESSES:
		if (client->kind == LISTENER_TCP)
			return error_set(error, -ENOENT,
					 "/v1/processes is served on the Unix socket only");
		return enqueue(client, route_processes, CLIENT_TO_CALL);
	case ROUTE_STATUS:
		return answer_status(client, error);
	default:
		return answer_health(client, error);
	}
}

static int start_request(struct client *client, const char *target, struct error *error)
{
	struct server *server = client->server;
	int r = query_parse(target, &client->request.query, error);
	enum route route;

	if (r < 0)
		return r;

	/* An operator needs these two most when the daemon is flooded. */
	route = client->request.query->route;
	if (route != ROUTE_STATUS && route != ROUTE_HEALTH &&
	    !listener_admit(&server->listeners[client->kind], now_ns(CLOCK_MONOTONIC)))
		return error_set(error, -EDQUOT,
				 "more than %" PRIu64 " requests a second on this socket; "
				 "slow down, or use /v1/stream",
				 NS_PER_S / server->request_cost_ns);
	return dispatch(client, error);
}

void route_request(struct client *client, const char *target)
{
	struct error error;
	int r = start_request(client, target, &error);

	if (r < 0)
		reply_error(client, r, &error);
}

int check_since(const struct history *history, const struct query *query, struct error *error)
{
	if (!query->has_since || query->since <= history_latest(history))
		return 0;
	if (history_latest(history) == 0)
		return error_set(error, -ENOENT,
				 "since=%" PRIu64 " has not happened: no interval has ended yet, "
				 "and they count from 1 again after a restart",
				 query->since);
	return error_set(error, -ENOENT,
			 "since=%" PRIu64 " has not happened: intervals %" PRIu64 " to %" PRIu64
			 " are kept, and they count from 1 again after a restart",
			 query->since, history_oldest(history), history_latest(history));
}

int check_events(struct server *server, const struct query *query, struct error *error)
{
	struct event_choice choice;
	struct status status;

	if (!query->event_count && !query->top)
		return 0;
	server_status(server, &status);
	return select_events(query, status.events, &choice, error);
}

struct call *call_begin(struct client *client)
{
	struct call *call = malloc(sizeof(*call));

	if (!call)
		return NULL;
	*call = (struct call){ client, client->server, client->request.lasting, false };
	client->server->call_count += !call->lasting;
	client->request.call = call;
	client_enter(client, CLIENT_CALLING);
	return call;
}

struct client *call_end(struct call *call)
{
	struct client *client = call->client;

	if (client)
		client->request.call = NULL;
	call->server->call_count -= !call->lasting;
	timer_set_by(call->server->turn, 0);
	free(call);
	return client;
}
