/* SPDX-License-Identifier: MIT */
#include "server/client.h"

#include <sys/socket.h>

#include "server/private.h"

static void link_client(struct client *client, enum client_state state)
{
	struct server *server = client->server;

	client->state = state;
	client->since_ns = now_ns(CLOCK_MONOTONIC);
	DL_APPEND(server->clients[state], client);
	if (state == CLIENT_IDLE || state == CLIENT_SENDING)
		timer_set_by(server->timeout, client->since_ns + server->timeout_ns);
}

void client_enter(struct client *client, enum client_state state)
{
	DL_DELETE(client->server->clients[client->state], client);
	link_client(client, state);
	if (state >= CLIENT_QUICK && state <= CLIENT_CALLED)
		timer_set_by(client->server->turn, 0);
}

struct client *client_new(struct server *server, enum listener_kind kind, int fd,
			  sd_event_io_handler_t handler, void (*wake)(struct client *client))
{
	auto_free struct client *client = calloc(1, sizeof(*client));

	if (!client || server_add_io(server, &client->io, fd, 0, handler, client) < 0)
		return NULL;
	client->server = server;
	client->kind = kind;
	client->fd = fd;
	client->wake = wake;
	server->client_count++;
	link_client(client, CLIENT_IDLE);
	return TAKE(client);
}

/* Merges are done one at a time, and the next waits until this is freed, so there is one place. */
static void abandon_answer(struct server *server, struct answer *answer)
{
	if (server->abandoned) {
		answer_free(answer);
	} else if (answer_abandon(&answer) < 0) {
		server->abandoned = answer;
		timer_set_by(server->turn, 0);
	}
}

void client_end_reading(struct client *client)
{
	struct server *server = client->server;
	struct client *next = server->clients[CLIENT_TO_READ];

	if (server->reader != client)
		return;
	server->reader = next;
	if (next)
		client_enter(next, CLIENT_SLOW);
}

static void release_request(struct client *client)
{
	struct request *request = &client->request;

	client_end_reading(client);
	if (request->call) {
		request->call->client = NULL;
		request->call->abandoned = true;
	}
	client->server->lasting_count -= request->lasting;
	client->server->spare_bytes -= request->spare_bytes;
	abandon_answer(client->server, request->answer);
	body_unref(request->body);
	body_unref(request->tail);
	query_free(request->query);
	*request = (struct request){ 0 };
}

void client_free(struct client *client)
{
	struct server *server = client->server;

	release_request(client);
	DL_DELETE(server->clients[client->state], client);
	sd_event_source_disable_unref(client->io);
	free(client);
	server->client_count--;
	if (server->listeners_paused)
		timer_set_by(server->accept_retry, 0);
}

void client_reset(struct client *client)
{
	release_request(client);
	if (client->state != CLIENT_DROPPED)
		client_enter(client, CLIENT_IDLE);
}

void client_drop(struct client *client)
{
	if (client->state == CLIENT_DROPPED)
		return;
	release_request(client);
	client_enter(client, CLIENT_DROPPED);
	shutdown(client->fd, SHUT_RDWR);
	client->wake(client);
}

void client_account(struct client *client)
{
	struct request *request = &client->request;
	struct server *server = client->server;

	server->spare_bytes -= request->spare_bytes;
	/* It only saves time, so it never takes the half that lets others be answered. */
	if (server->spare_bytes + answer_spare_bytes(request->answer) > server->memory_max / 2)
		answer_rewind(request->answer);
	request->spare_bytes = answer_spare_bytes(request->answer);
	server->spare_bytes += request->spare_bytes;
}

static bool has_waited(const struct client *client, uint64_t ns)
{
	return client && now_ns(CLOCK_MONOTONIC) - client->since_ns >= ns;
}

static bool drop_stalled_stream(struct server *server)
{
	struct client *client = server->clients[CLIENT_SENDING];

	for (; has_waited(client, STALL_GRACE_NS); client = client->next) {
		if (client->request.lasting) {
			client_drop(client);
			server->counts.evicted++;
			return true;
		}
	}
	return false;
}

int client_make_lasting(struct client *client, struct error *error)
{
	struct server *server = client->server;
	unsigned limit = server_lasting_max(server);

	if (client->request.lasting)
		return 0;
	if (server->lasting_count >= limit && !drop_stalled_stream(server))
		return error_set(error, -EBUSY,
				 "%u clients are streaming or waiting, which is the limit; "
				 "try later, or raise the daemon's limit on open files",
				 limit);
	client->request.lasting = true;
	server->lasting_count++;
	return 0;
}

bool clients_drop_oldest(struct server *server, enum client_state state, uint64_t grace_ns)
{
	if (!has_waited(server->clients[state], grace_ns))
		return false;
	client_drop(server->clients[state]);
	return true;
}

int clients_on_timeout(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *userdata)
{
	struct server *server = userdata;

	for (enum client_state state = CLIENT_IDLE; state <= CLIENT_SENDING; state++) {
		while (clients_drop_oldest(server, state, server->timeout_ns))
			server->counts.timed_out++;
		if (server->clients[state])
			timer_set_by(server->timeout,
				     server->clients[state]->since_ns + server->timeout_ns);
	}
	return 0;
}

struct call *call_begin(struct client *client, bool lasting)
{
	struct call *call = malloc(sizeof(*call));

	if (!call)
		return NULL;
	*call = (struct call){ client, client->server, lasting, false };
	client->server->call_count += !call->lasting;
	client->request.call = call;
	client_enter(client, CLIENT_CALLING);
	return call;
}

struct client *call_end(struct call *call)
{
	struct client *client = call->client;

	if (client)
		client->request.call = NULL;
	call->server->call_count -= !call->lasting;
	timer_set_by(call->server->turn, 0);
	free(call);
	return client;
}
