/* SPDX-License-Identifier: MIT */
/* Does the costly work of requests a little at a time, so that the loop keeps turning. */
#include "server/internal.h"
#include "server/reply.h"

/* Most quick jobs only find a shared body, so many fit in one turn. */
#define QUICK_TURN_NS NS_PER_MS

/* Readers that keep up free their memory well within this. */
#define MEMORY_RETRY_NS (10 * NS_PER_MS)

static bool make_room(struct server *server)
{
	if (server_memory(server) >= server->memory_max)
		body_store_flush(&server->bodies);
	while (server_memory(server) >= server->memory_max) {
		if (!clients_drop_oldest(server, CLIENT_SENDING, STALL_GRACE_NS))
			return false;
		server->counts.evicted++;
	}
	return true;
}

static bool run_first(struct server *server, enum client_state queue)
{
	struct client *client = server->clients[queue];
	struct error error;
	int r;

	if (!client || !make_room(server))
		return false;
	r = client->request.job(client, &error);
	if (r < 0)
		reply_error(client, r, &error);
	return true;
}

static void run_quick(struct server *server)
{
	uint64_t end_ns = now_ns(CLOCK_MONOTONIC) + QUICK_TURN_NS;

	while (run_first(server, CLIENT_QUICK) && now_ns(CLOCK_MONOTONIC) < end_ns)
		continue;
}

void queue_run(struct server *server)
{
	/* The queues alternate, so neither can take all the time or all the memory. */
	server->slow_first = !server->slow_first;
	if (!server->slow_first || !run_first(server, CLIENT_SLOW))
		run_quick(server);

	if (!server->clients[CLIENT_QUICK] && !server->clients[CLIENT_SLOW])
		return;
	timer_set_by(server->turn,
		     make_room(server) ? 0 : now_ns(CLOCK_MONOTONIC) + MEMORY_RETRY_NS);
}
