/* SPDX-License-Identifier: MIT */
/* What the parts of the server share. */
#pragma once

#include "base/timer.h"
#include "server/bounds.h"
#include "server/client.h"

/* Below the rest of the loop, which takes in intervals and feeds the watchdog. */
#define SERVER_PRIORITY (SD_EVENT_PRIORITY_NORMAL + 10)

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
	struct answer_context context;
	struct tallies tallies;
	uint64_t restarts;     /* of the totals that those have seen */
	bool stopping;	       /* no more intervals will come */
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
	struct client
		*reader; /* one at a time makes a piece from the archive, which bounds memory */

	struct body_store bodies;
	size_t spare_bytes;	  /* that answers hold between their pieces */
	struct answer *abandoned; /* its client has gone, and it is being freed in steps */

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
	return server->bodies.bytes + server->spare_bytes;
}

static inline int server_add_io(struct server *server, sd_event_source **source, int fd,
				uint32_t events, sd_event_io_handler_t handler, void *userdata)
{
	int r = sd_event_add_io(server->loop, source, fd, events, handler, userdata);

	return r < 0 ? r : sd_event_source_set_priority(*source, SERVER_PRIORITY);
}

/* Whether one more request is within the rate. */
static inline bool listener_admit(struct listener *listener, uint64_t time_ns)
{
	const struct server *server = listener->server;
	uint64_t booked_ns = MAX(listener->booked_ns, time_ns) + server->request_cost_ns;

	if (booked_ns - time_ns > server->request_burst * server->request_cost_ns)
		return false;
	listener->booked_ns = booked_ns;
	return true;
}

/* listener.c */

void listeners_resume(struct server *server);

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
