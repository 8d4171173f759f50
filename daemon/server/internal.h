/* SPDX-License-Identifier: MIT */
/* What the parts of the server share. */
#pragma once

#include "encode/encode.h"
#include "server/bounds.h"
#include "server/client.h"

struct listener {
	struct server *server;
	enum listener_kind kind;
	sd_event_source *source; /* owns the socket; NULL if there is none */
	uint64_t booked_ns;	 /* when the requests so far will have been paid for at the limit */
};

struct server {
	sd_event *loop;
	struct history *history;
	struct server_backend backend;
	struct server_settings settings;
	struct identity identity;
	uint64_t published_ns; /* or when it started, before the first interval */
	uint64_t stale_ns;     /* when the next interval is overdue */

	/* From bounds.h. They are here so that tests can reach them with little. */
	uint64_t timeout_ns, request_cost_ns, request_burst;
	size_t memory_max;

	struct listener listeners[LISTENER_KINDS];
	bool listeners_paused;
	struct MHD_Daemon *http;
	enum listener_kind accepting; /* during MHD_add_connection() */
	sd_event_source *http_io, *turn, *timeout, *accept_retry;

	struct client *clients[CLIENT_STATES];
	unsigned client_count, lasting_count;
	unsigned call_count; /* that the backend will answer soon */
	enum client_state last_queue;

	struct body_store bodies;
	size_t snapshot_bytes; /* that clients hold */

	struct {
		uint64_t connections, requests, errors, refused, evicted, timed_out, encodings;
	} counts;
};

/* An eighth of the connections is kept for requests that end soon. */
static inline unsigned server_lasting_max(const struct server *server)
{
	return server->settings.max_clients - (server->settings.max_clients + 7) / 8;
}

static inline size_t server_memory(const struct server *server)
{
	return server->bodies.bytes + server->snapshot_bytes;
}

/* server.c */

int server_add_io(struct server *server, sd_event_source **source, int fd, uint32_t events,
		  sd_event_io_handler_t handler, void *userdata);

/* Makes a timer fire once, at that monotonic time unless it is due earlier. */
void timer_set_by(sd_event_source *timer, uint64_t ns);

/* The backend's status, with the server's own stats. */
void server_status(struct server *server, struct status *status);

/* listener.c */

void listeners_resume(struct server *server);

/* Whether one more request is within the rate. */
bool listener_admit(struct listener *listener, uint64_t time_ns);

/* http.c and plain.c. Both transports take the descriptor, even if they fail. */

int http_start(struct server *server, struct error *error);
void http_stop(struct server *server);
void http_accept(struct server *server, enum listener_kind kind, int fd);
void http_run(struct server *server);

void plain_accept(struct server *server, int fd);
void plain_close(struct client *client);

/* queue.c */

/* Does a little of the queued work, and asks for another turn if some is left. */
void queue_run(struct server *server);
