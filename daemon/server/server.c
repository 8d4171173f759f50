/* SPDX-License-Identifier: MIT */
#include "server/internal.h"

/* Below the rest of the loop, which takes in intervals and feeds the watchdog. */
#define SERVER_PRIORITY (SD_EVENT_PRIORITY_NORMAL + 10)

/* An interval is overdue after twice its length and this. */
#define STALE_MARGIN_NS (2 * NS_PER_S)

DEFINE_CLEANUP(struct server *, server_free)

int server_add_io(struct server *server, sd_event_source **source, int fd, uint32_t events,
		  sd_event_io_handler_t handler, void *userdata)
{
	int r = sd_event_add_io(server->loop, source, fd, events, handler, userdata);

	if (r >= 0)
		sd_event_source_set_priority(*source, SERVER_PRIORITY);
	return r;
}

static int add_timer(struct server *server, sd_event_source **timer,
		     sd_event_time_handler_t handler)
{
	int r = sd_event_add_time(server->loop, timer, CLOCK_MONOTONIC, 0, 1, handler, server);

	if (r < 0)
		return r;
	sd_event_source_set_priority(*timer, SERVER_PRIORITY);
	return sd_event_source_set_enabled(*timer, SD_EVENT_OFF);
}

void timer_set_by(sd_event_source *timer, uint64_t ns)
{
	uint64_t us = (ns + NS_PER_US - 1) / NS_PER_US, due_us;

	if (sd_event_source_get_enabled(timer, NULL) > 0 &&
	    sd_event_source_get_time(timer, &due_us) >= 0 && due_us <= us)
		return;
	sd_event_source_set_time(timer, us);
	sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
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
		now_ns(CLOCK_MONOTONIC) + 2 * server->settings.interval_ns + STALE_MARGIN_NS;
}

int server_new(sd_event *loop, struct history *history, const struct server_backend *backend,
	       const struct server_settings *settings, struct server **server, struct error *error)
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
	server_configure(made, settings);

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

void server_free(struct server *server)
{
	if (!server)
		return;
	for (size_t i = 0; i < LISTENER_KINDS; i++)
		sd_event_source_disable_unref(TAKE(server->listeners[i].source));
	for (enum client_state state = 0; state < CLIENT_DROPPED; state++)
		while (server->clients[state])
			client_drop(server->clients[state]);
	http_stop(server);
	while (server->clients[CLIENT_DROPPED])
		plain_close(server->clients[CLIENT_DROPPED]);
	body_store_release(&server->bodies);
	sd_event_source_disable_unref(server->turn);
	sd_event_source_disable_unref(server->timeout);
	sd_event_source_disable_unref(server->accept_retry);
	sd_event_unref(server->loop);
	free(server);
}

void server_configure(struct server *server, const struct server_settings *settings)
{
	bool retimed = settings->interval_ns != server->settings.interval_ns;

	server->settings = *settings;
	server->identity = (struct identity){ settings->host, settings->instance, settings->engine,
					      settings->interval_ns };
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

static void add_limits(const struct server *server, struct stats *stats)
{
	stats_gauge(stats, "limits", "clients", server->settings.max_clients,
		    "The most connections at a time.");
	stats_gauge(stats, "limits", "streams", server_lasting_max(server),
		    "The most clients that may stream or wait at a time.");
	stats_gauge(stats, "limits", "request_rate", NS_PER_S / server->request_cost_ns,
		    "The most requests a second on each socket.");
	stats_gauge(stats, "limits", "reply_memory_bytes", server->memory_max,
		    "The memory for replies, past which stalled readers are dropped.");
}

void server_status(struct server *server, struct status *status)
{
	struct stats *stats = &status->stats;

	*status = (struct status){ 0 };
	server->backend.status(server->backend.userdata, status);
	add_limits(server, stats);
	stats_gauge(stats, "server", "clients", server->client_count, "Open connections.");
	stats_gauge(stats, "server", "streams", server->lasting_count,
		    "Clients that are streaming or waiting.");
	stats_gauge(stats, "server", "memory_bytes", server_memory(server),
		    "Memory held for replies.");
	stats_counter(stats, "server", "connections", server->counts.connections,
		      "Connections accepted.");
	stats_counter(stats, "server", "requests", server->counts.requests, "Requests read.");
	stats_counter(stats, "server", "errors", server->counts.errors,
		      "Requests that got an error other than a refusal.");
	stats_counter(stats, "server", "refused", server->counts.refused,
		      "Requests refused for the rate, or for the number of clients waiting.");
	stats_counter(stats, "server", "evicted", server->counts.evicted,
		      "Idle or stalled clients dropped to make room for others.");
	stats_counter(stats, "server", "timed_out", server->counts.timed_out,
		      "Clients dropped for sending or taking nothing.");
	stats_counter(stats, "server", "encodings", server->counts.encodings,
		      "Snapshots encoded; clients that ask the same share one.");
}
