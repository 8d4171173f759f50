/* SPDX-License-Identifier: MIT */
/* The plain socket: the body of one reply, unasked, and then the end of the file. */
#include <sys/socket.h>

#include "server/private.h"
#include "server/routes.h"

void plain_close(struct client *client)
{
	char unread[4096];
	int fd = client->fd;

	/* Closing with input unread would end the peer's file with an error. No more can come. */
	shutdown(fd, SHUT_RDWR);
	while (recv(fd, unread, sizeof(unread), 0) > 0)
		continue;
	client_free(client);
	close(fd);
}

/* Returns false when there is nothing more to do for this client. */
static bool send_some(struct client *client)
{
	const char *data;
	size_t length = reply_pending(client, &data);
	ssize_t sent;

	if (client->state != CLIENT_SENDING)
		return sd_event_source_set_io_events(client->io, 0) >= 0;
	if (length == 0)
		return false;
	sent = send(client->fd, data, length, MSG_NOSIGNAL);
	if (sent > 0)
		reply_advance(client, (size_t)sent);
	return sent >= 0 || errno == EAGAIN || errno == EINTR;
}

static int on_io(UNUSED sd_event_source *source, UNUSED int fd, uint32_t events, void *userdata)
{
	struct client *client = userdata;

	if (events & (EPOLLHUP | EPOLLERR) || client->state != CLIENT_SENDING || !send_some(client))
		plain_close(client);
	return 0;
}

static void wake(struct client *client)
{
	sd_event_source_set_io_events(client->io, EPOLLOUT);
}

void plain_accept(struct server *server, int fd)
{
	struct client *client = client_new(server, LISTENER_PLAIN, fd, on_io, wake);

	if (!client) {
		close(fd);
		return;
	}
	server->counts.requests++;
	route_request(client, server->settings.plain_query ?: route_path(ROUTE_SNAPSHOT));
}
