/* SPDX-License-Identifier: MIT */
/* Does the costly work of requests a little at a time, so that the loop keeps turning. */
#include "server/private.h"
#include "server/reply.h"

/* A turn ends with the job that runs past this. Most only find a shared body, so many fit. */
#define TURN_NS (200 * NS_PER_US)

/* Readers that keep up free their memory well within this. */
#define MEMORY_RETRY_NS (10 * NS_PER_MS)

static bool make_room(struct server *server)
{
	if (server_memory(server) >= server->memory_max)
		body_store_release(&server->bodies);
	while (server_memory(server) >= server->memory_max) {
		if (!clients_drop_oldest(server, CLIENT_SENDING, STALL_GRACE_NS))
			return false;
		server->counts.evicted++;
	}
	return true;
}

/* What the backend gave is large, so it is used up before more is asked for. */
static bool has_work(const struct server *server, enum client_state queue)
{
	return server->clients[queue] && (queue != CLIENT_SLOW || !server->abandoned) &&
	       (queue != CLIENT_TO_CALL ||
		(server->call_count < CALLS_MAX && !server->clients[CLIENT_CALLED]));
}

/* The queues take turns, so that none can have all the time or all the memory. */
static bool find_work(const struct server *server, enum client_state *queue)
{
	for (int i = CLIENT_QUICK; i <= CLIENT_CALLED; i++) {
		*queue = *queue == CLIENT_CALLED ? CLIENT_QUICK : *queue + 1;
		if (has_work(server, *queue))
			return true;
	}
	return false;
}

static void run_job(struct client *client)
{
	struct error error;
	int r = client->request.job(client, &error);

	if (r < 0)
		reply_error(client, r, &error);
}

void queue_run(struct server *server)
{
	enum client_state queue = server->last_queue;
	uint64_t end_ns;

	if (answer_abandon(&server->abandoned) < 0)
		timer_set_by(server->turn, 0);
	end_ns = now_ns(CLOCK_MONOTONIC) + TURN_NS;
	while (find_work(server, &queue)) {
		if (!make_room(server)) {
			timer_set_by(server->turn, now_ns(CLOCK_MONOTONIC) + MEMORY_RETRY_NS);
			return;
		}
		server->last_queue = queue;
		run_job(server->clients[queue]);
		/* Not before the job: on a slow enough machine, no turn would ever start one. */
		if (now_ns(CLOCK_MONOTONIC) > end_ns) {
			timer_set_by(server->turn, 0);
			return;
		}
	}
}
