/* SPDX-License-Identifier: MIT */
/* What each route does. The transports start here. */
#pragma once

#include "server/reply.h"

/* Leaves the client sending, queued or dropped. */
void route_request(struct client *client, const char *target);

/* The jobs of the routes. */
int route_snapshot(struct client *client, struct error *error);
int route_preview(struct client *client, struct error *error);
int route_metrics(struct client *client, struct error *error);
int route_intervals(struct client *client, struct error *error);
int route_processes(struct client *client, struct error *error);

/* Some kept intervals, as one. */
struct span {
	uint64_t first, last;
	uint64_t missed; /* wanted before `first`, but gone */
};

/* The body that the client's query makes of those intervals, encoded unless it is shared. */
int render_span(struct client *client, struct span span, struct body **body, struct error *error);

/* The same for a snapshot that nobody shares. */
int render_preview(struct client *client, struct snapshot *snapshot, struct body **body,
		   struct error *error);

/* Fails with -ENOENT if `since` is later than the latest interval. */
int check_since(const struct history *history, const struct query *query, struct error *error);

/* Fails with -EINVAL if the query names an event that is not being counted. */
int check_events(struct server *server, const struct query *query, struct error *error);

/* Makes the client wait for the backend. NULL if out of memory. */
struct call *call_begin(struct client *client);

/* Frees the call, and returns its client, or NULL if that has gone. */
struct client *call_end(struct call *call);
