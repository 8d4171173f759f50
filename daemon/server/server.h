/* SPDX-License-Identifier: MIT */
/* Answers clients, from the history. It runs in the serving thread, apart from the counting. */
#pragma once

#include <stdatomic.h>
#include <systemd/sd-event.h>

#include "base/listener-kind.h"
#include "history/history.h"
#include "model/process.h"
#include "query/answer.h"

/*
 * Each is called exactly once, perhaps before the request returns, and always before
 * server_free(). The callee borrows a snapshot, and owns a table or a walk. None is there if `r` is
 * negative.
 */
typedef void (*partial_done)(void *request, int r, struct snapshot *snapshot,
			     const struct error *error);
typedef void (*processes_done)(void *request, int r, struct process_table *table,
			       const struct error *error);
typedef void (*read_done)(void *request, struct walk *walk);

/* What the server needs from the rest of the daemon. */
struct server_backend {
	void *userdata;

	/* Fills a zeroed status. The server adds its own stats. */
	void (*status)(void *userdata, struct status *status);

	/* The interval in progress, counted up to a moment after this call. */
	void (*partial)(void *userdata, partial_done done, void *request);

	/*
	 * `duration_ns` is 0 for a plain list. Errors: -ENOENT for an unknown cgroup, -EOPNOTSUPP
	 * if the engine cannot count processes, -EBUSY if too many are being counted. Any
	 * thread may read `*abandoned` until `done`; once it is set, nobody waits for the answer.
	 */
	void (*processes)(void *userdata, const char *path, uint64_t duration_ns,
			  const atomic_bool *abandoned, processes_done done, void *request);

	/* Takes the walk, and gives it back after walk_next(). */
	void (*read)(void *userdata, struct walk *walk, read_done done, void *request);

	/* A request has failed for want of memory. */
	void (*out_of_memory)(void *userdata);
};

/* Borrowed until the next server_configure(). */
struct server_settings {
	struct origin origin;
	struct event_set *events;
	const struct metric_set *metrics;
	const char *plain_query;
	unsigned max_clients;	     /* the descriptors that it may use for connections */
	const struct reach *archive; /* NULL if there is none; it may change at any time */
	const char *archive_settings;
};

struct server;

/* It must be configured before it listens. */
int server_new(sd_event *loop, struct history *history, const struct server_backend *backend,
	       struct server **server, struct error *error);
void server_free(struct server *server);

/* Also after a reload. Clients stay. */
void server_configure(struct server *server, const struct server_settings *settings);

/* Takes a listening, non-blocking socket, even on failure, in place of any other of that kind. */
int server_listen(struct server *server, enum listener_kind kind, int fd);

/* The history has a new interval. */
void server_publish(struct server *server);

/* No more intervals will come. It takes no new connections, and ends each stream once it is sent.
 */
void server_stop(struct server *server);

/* Whether any request is still being answered. */
bool server_is_busy(const struct server *server);
