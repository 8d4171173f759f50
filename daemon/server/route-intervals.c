/* SPDX-License-Identifier: MIT */
/* The routes about intervals: steps the answer, and shares its pieces. */
#include "server/private.h"
#include "server/routes.h"

/* A scrape waits this long at most for the first interval, well within the usual timeout. */
#define SCRAPE_WAIT_MAX_NS (5 * NS_PER_S)

/* The counts are shared. The daemon's own metrics are not: they move even if no interval ends. */
static int send_metrics(struct client *client, struct body *counts, struct error *error)
{
	CLEANUP(text_clear) struct text text = { 0 };
	struct status status;

	client->request.tail = counts;
	client->request.content_type = CONTENT_PROMETHEUS;
	server_status(client->server, &status);
	encode_prometheus_status(&text, &client->server->context.origin, &status);
	return reply_text(client, &text, error);
}

/* Takes the body. */
static int send_piece(struct client *client, struct body *body, struct error *error)
{
	if (client->request.query->route == ROUTE_METRICS)
		return send_metrics(client, body, error);
	client_account(client);
	reply_send(client, body);
	return 0;
}

static int begin_series(struct client *client, struct error *error)
{
	struct request *request = &client->request;
	int r = request->query->route == ROUTE_STREAM ? client_make_lasting(client, error) : 0;

	if (r < 0)
		return r;
	request->in_pieces = true;
	request->content_type = CONTENT_JSON_LINES;
	reply_send(client, NULL);
	return 0;
}

static int send_text(struct client *client, struct text *text, struct error *error)
{
	struct server *server = client->server;
	struct request *request = &client->request;
	struct body *body = body_new(&server->bodies, text, answer_key(request->answer));

	if (!body)
		return error_no_memory(error);
	server->counts.encodings++;
	/* One reader of the whole history must not fill the memory with lines that are done. */
	if (answer_next(request->answer) != ANSWER_NEXT_PAST)
		body_keep(body);
	return send_piece(client, body, error);
}

/* The same job runs again when the next interval has ended. */
static int await_interval(struct client *client, struct error *error)
{
	const struct server *server = client->server;
	int r;

	if (server->stopping)
		return error_set(error, -ESHUTDOWN, "the daemon is stopping");
	if (client->request.query->route == ROUTE_METRICS &&
	    server->context.origin.interval_ns > SCRAPE_WAIT_MAX_NS)
		return send_metrics(client, NULL, error);
	client_end_reading(client);
	r = client_make_lasting(client, error);
	if (r == 0)
		client_enter(client, CLIENT_WAITING);
	return r;
}

static void on_read(void *call, struct walk *walk)
{
	struct client *client = call_end(call);
	struct error error;
	int r = client ? answer_return_walk(client->request.answer, walk, &error) : 0;

	if (!client)
		walk_free(walk);
	else if (r < 0)
		reply_error(client, r, &error);
	else
		client_enter(client, CLIENT_SLOW);
}

/* Other requests are served meanwhile, however slow the disk is. */
static int read_archive(struct client *client, struct error *error)
{
	struct server *server = client->server;
	struct call *call;

	if (server->reader && server->reader != client) {
		if (client_make_lasting(client, error) < 0)
			return -EBUSY;
		client_enter(client, CLIENT_TO_READ);
		return 0;
	}
	server->reader = client;
	call = call_begin(client, true);
	if (!call)
		return error_no_memory(error);
	server->backend.read(server->backend.userdata, answer_lend_walk(client->request.answer),
			     on_read, call);
	return 0;
}

int route_intervals(struct client *client, struct error *error)
{
	struct request *request = &client->request;
	CLEANUP(text_clear) struct text text = { 0 };
	int r = answer_step(request->answer, &text, error);

	if (r == ANSWER_CHOSEN && answer_key(request->answer)) {
		struct body *body = body_find(&client->server->bodies, answer_key(request->answer));

		if (body) {
			answer_skip(request->answer);
			return send_piece(client, body, error);
		}
		r = answer_step(request->answer, &text, error);
	}
	if (r == ANSWER_WAITING)
		return await_interval(client, error);
	if (r == ANSWER_READING)
		return read_archive(client, error);
	if (r == ANSWER_FINISHED)
		reply_send(client, NULL);
	if (r == ANSWER_BEGUN)
		return begin_series(client, error);
	return r == ANSWER_PIECE ? send_text(client, &text, error) : MIN(r, 0);
}

static void on_partial(void *call, int r, struct snapshot *snapshot, const struct error *failure)
{
	struct client *client = call_end(call);

	if (!client)
		return;
	if (r < 0) {
		reply_error(client, r, failure);
	} else if (answer_use_partial(client->request.answer, snapshot) < 0) {
		reply_error(client, -ENOMEM, &(struct error){ "out of memory" });
	} else {
		client->request.job = route_intervals;
		client_enter(client, CLIENT_CALLED);
	}
}

int route_partial(struct client *client, struct error *error)
{
	const struct server_backend *backend = &client->server->backend;
	struct call *call = call_begin(client, false);

	if (!call)
		return error_no_memory(error);
	backend->partial(backend->userdata, on_partial, call);
	return 0;
}
