/* SPDX-License-Identifier: MIT */
#include "server/private.h"
#include "server/reply.h"

/* An interval is overdue after twice its length and this. */
#define STALE_MARGIN_NS (2 * NS_PER_S)

DEFINE_CLEANUP(struct server *, server_free)

static int add_timer(struct server *server, sd_event_source **timer,
		     sd_event_time_handler_t handler)
{
	int r = timer_new(server->loop, timer, handler, server);

	return r < 0 ? r : sd_event_source_set_priority(*timer, SERVER_PRIORITY);
}

/* A timer, since a deferred source that stays enabled would starve the sockets. */
static int on_turn(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *server)
{
	queue_run(server);
	http_run(server);
	return 0;
}

static int on_accept_retry(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *server)
{
	listeners_resume(server);
	return 0;
}

static void expect_interval(struct server *server)
{
	server->stale_ns =
		now_ns(CLOCK_MONOTONIC) + 2 * server->settings.origin.interval_ns + STALE_MARGIN_NS;
}

int server_new(sd_event *loop, struct history *history, const struct server_backend *backend,
	       struct server **server, struct error *error)
{
	CLEANUP(server_free) struct server *made = malloc(sizeof(*made));
	int r;

	if (!made)
		return error_no_memory(error);
	*made = (struct server){
		.loop = sd_event_ref(loop),
		.history = history,
		.backend = *backend,
		.published_ns = now_ns(CLOCK_MONOTONIC),
		.timeout_ns = CLIENT_TIMEOUT_NS,
		.request_cost_ns = NS_PER_S / REQUESTS_PER_S,
		.request_burst = REQUEST_BURST,
		.last_queue = CLIENT_QUICK,
		.memory_max = REPLY_MEMORY_MAX,
	};
	for (enum listener_kind kind = 0; kind < LISTENER_KINDS; kind++)
		made->listeners[kind] = (struct listener){ .server = made, .kind = kind };

	r = add_timer(made, &made->turn, on_turn);
	if (r >= 0)
		r = add_timer(made, &made->timeout, clients_on_timeout);
	if (r >= 0)
		r = add_timer(made, &made->accept_retry, on_accept_retry);
	if (r < 0)
		return error_set(error, r, "cannot make a timer: %s", strerror(-r));
	r = http_start(made, error);
	if (r == 0)
		*server = TAKE(made);
	return r;
}

static void close_listeners(struct server *server)
{
	for (size_t i = 0; i < LISTENER_KINDS; i++)
		sd_event_source_disable_unref(TAKE(server->listeners[i].source));
}

void server_free(struct server *server)
{
	if (!server)
		return;
	close_listeners(server);
	for (enum client_state state = 0; state < CLIENT_DROPPED; state++)
		while (server->clients[state])
			client_drop(server->clients[state]);
	http_stop(server);
	while (server->clients[CLIENT_DROPPED])
		plain_close(server->clients[CLIENT_DROPPED]);
	answer_free(server->abandoned);
	tallies_clear(&server->tallies);
	body_store_release(&server->bodies);
	sd_event_source_disable_unref(server->turn);
	sd_event_source_disable_unref(server->timeout);
	sd_event_source_disable_unref(server->accept_retry);
	sd_event_unref(server->loop);
	free(server);
}

void server_configure(struct server *server, const struct server_settings *settings)
{
	bool retimed = settings->origin.interval_ns != server->settings.origin.interval_ns;
	struct client *client;

	server->settings = *settings;
	server->context = (struct answer_context){ history_source(server->history),
						   settings->events,
						   settings->metrics,
						   settings->origin,
						   &server->tallies,
						   settings->archive,
						   settings->archive_settings };
	if (server->restarts != history_state(server->history)->restarts)
		tallies_clear(&server->tallies);
	server->restarts = history_state(server->history)->restarts;
	for (enum client_state queue = CLIENT_QUICK; queue <= CLIENT_CALLED; queue++)
		DL_FOREACH(server->clients[queue], client)
			if (client->request.answer)
				answer_rewind(client->request.answer);
	if (retimed)
		expect_interval(server);
	body_store_forget(&server->bodies);
}

void server_publish(struct server *server)
{
	server->published_ns = now_ns(CLOCK_MONOTONIC);
	expect_interval(server);
	body_store_release(&server->bodies);
	while (server->clients[CLIENT_WAITING])
		client_enter(server->clients[CLIENT_WAITING], CLIENT_QUICK);
}

void server_stop(struct server *server)
{
	server->stopping = true;
	close_listeners(server);
	while (server->clients[CLIENT_WAITING]) {
		struct client *client = server->clients[CLIENT_WAITING];

		if (client->request.in_pieces)
			reply_send(client, NULL);
		else
			client_enter(client, CLIENT_QUICK);
	}
}

bool server_is_busy(const struct server *server)
{
	for (enum client_state state = CLIENT_SENDING; state < CLIENT_DROPPED; state++)
		if (server->clients[state])
			return true;
	return false;
}
