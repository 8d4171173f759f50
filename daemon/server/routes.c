/* SPDX-License-Identifier: MIT */
#include "server/routes.h"

#include <inttypes.h>

#include "server/private.h"

static int enqueue(struct client *client, client_job job, enum client_state queue)
{
	client->request.job = job;
	client_enter(client, queue);
	return 0;
}

static int ask_about_intervals(struct client *client, struct error *error)
{
	struct request *request = &client->request;
	const struct query *query = request->query;
	bool slow = query->route == ROUTE_HISTORY || !query_has_rows(query) ||
		    (query->route == ROUTE_SNAPSHOT && query_is_of_the_past(query));

	request->answer = answer_new(&client->server->context, query, now_ns(CLOCK_REALTIME));
	if (!request->answer)
		return error_no_memory(error);
	if (query->now)
		return enqueue(client, route_partial, CLIENT_TO_CALL);
	return enqueue(client, route_intervals, slow ? CLIENT_SLOW : CLIENT_QUICK);
}

/* Two routes name processes, which are not for the network. */
static bool is_served(const struct client *client, enum route route)
{
	return client->kind != LISTENER_TCP || (route != ROUTE_PROCESSES && route != ROUTE_EXPORT);
}

static int list_routes(struct client *client, struct error *error)
{
	CLEANUP(text_clear) struct text text = { 0 };

	text_string(&text, "{\"routes\":[");
	for (enum route route = 0; route < ROUTE_COUNT; route++) {
		if (!is_served(client, route))
			continue;
		text_quoted(&text, route_path(route));
		text_string(&text, ",");
	}
	text_close(&text, "]}\n");
	return reply_text(client, &text, error);
}

static int dispatch(struct client *client, struct error *error)
{
	enum route route = client->request.query->route;

	if (!is_served(client, route))
		return error_set(error, -ENOENT, "%s is served on the Unix socket only",
				 route_path(route));
	if (route == ROUTE_STREAM && client->request.only_head)
		return error_set(error, -EROFS, "a stream takes GET only");
	switch (route) {
	case ROUTE_INDEX:
		return list_routes(client, error);
	case ROUTE_PROCESSES:
		if (client->request.query->format == FORMAT_PROCESSES)
			return ask_about_intervals(client, error);
		return enqueue(client, route_processes, CLIENT_TO_CALL);
	case ROUTE_STATUS:
		return route_status(client, error);
	case ROUTE_HEALTH:
		return route_health(client, error);
	default:
		return ask_about_intervals(client, error);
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
