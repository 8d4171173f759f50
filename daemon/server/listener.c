/* SPDX-License-Identifier: MIT */
/* Accepts connections, and makes room for them when descriptors run out. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/log.h"
#include "server/private.h"

#define ACCEPTS_PER_TURN 32
#define ACCEPT_RETRY_NS (50 * NS_PER_MS)

static void set_paused(struct server *server, bool paused)
{
	server->listeners_paused = paused;
	for (size_t i = 0; i < LISTENER_KINDS; i++)
		if (server->listeners[i].source)
			sd_event_source_set_enabled(server->listeners[i].source,
						    paused ? SD_EVENT_OFF : SD_EVENT_ON);
}

void listeners_resume(struct server *server)
{
	if (server->listeners_paused)
		set_paused(server, false);
}

/* A socket with a backlog stays readable, so it is not watched until there may be room. */
static void pause_listeners(struct server *server)
{
	set_paused(server, true);
	timer_set_by(server->accept_retry, now_ns(CLOCK_MONOTONIC) + ACCEPT_RETRY_NS);
}

static void evict_one(struct server *server)
{
	if (server->clients[CLIENT_DROPPED])
		return;
	if (clients_drop_oldest(server, CLIENT_IDLE, IDLE_GRACE_NS) ||
	    clients_drop_oldest(server, CLIENT_SENDING, STALL_GRACE_NS))
		server->counts.evicted++;
}

/* Over TCP, a reader that has gone looks like one that has half-closed, until it is probed. */
static void keep_alive(int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
	setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){ 30 }, sizeof(int));
	setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){ 10 }, sizeof(int));
	setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){ 3 }, sizeof(int));
}

static int accept_one(struct listener *listener, int listening_fd)
{
	struct server *server = listener->server;
	int fd;

	if (server->client_count >= server->settings.max_clients)
		return -EMFILE;
	fd = accept4(listening_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (fd < 0)
		return -errno;
	server->counts.connections++;
	if (listener->kind == LISTENER_TCP)
		keep_alive(fd);
	if (listener->kind == LISTENER_PLAIN)
		plain_accept(server, fd);
	else
		http_accept(server, listener->kind, fd);
	return 0;
}

static int on_connection(UNUSED sd_event_source *source, int fd, UNUSED uint32_t events,
			 void *userdata)
{
	struct listener *listener = userdata;
	int r = accept_one(listener, fd);

	/* Only the first failure shows that somebody is being kept waiting. */
	for (unsigned i = 1; r == 0 && i < ACCEPTS_PER_TURN; i++)
		if (accept_one(listener, fd) < 0)
			break;
	if (r == 0 || r == -EAGAIN || r == -EINTR || r == -ECONNABORTED)
		return 0;
	if (r == -EMFILE || r == -ENFILE)
		evict_one(listener->server);
	else
		log_warning("cannot accept a connection: %s", strerror(-r));
	pause_listeners(listener->server);
	return 0;
}

int server_listen(struct server *server, enum listener_kind kind, int fd)
{
	struct listener *listener = &server->listeners[kind];
	sd_event_source *source;
	int r = server_add_io(server, &source, fd, EPOLLIN, on_connection, listener);

	if (r < 0) {
		close(fd);
		return r;
	}
	sd_event_source_set_io_fd_own(source, true);
	sd_event_source_disable_unref(listener->source);
	listener->source = source;
	return 0;
}
