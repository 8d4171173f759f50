/* SPDX-License-Identifier: MIT */
/* What each route does. The transports start here. */
#pragma once

#include "server/reply.h"

/* Leaves the client sending, queued or dropped. */
void route_request(struct client *client, const char *target);

/* The jobs of the routes. */
int route_intervals(struct client *client, struct error *error);
int route_partial(struct client *client, struct error *error);
int route_processes(struct client *client, struct error *error);
int route_status(struct client *client, struct error *error);
int route_health(struct client *client, struct error *error);

/* The backend's status, with the server's own statistics. */
void server_status(struct server *server, struct status *status);
