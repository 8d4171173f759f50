/* SPDX-License-Identifier: MIT */
#include "listeners.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"

static const char *address_of(const struct config *config, enum listener_kind kind)
{
	if (kind == LISTENER_UNIX)
		return config->socket;
	return kind == LISTENER_PLAIN ? config->plain_socket : config->listen;
}

static int kind_of(int fd, const struct config *config)
{
	if (sd_is_socket_inet(fd, AF_UNSPEC, SOCK_STREAM, 1, 0) > 0)
		return LISTENER_TCP;
	if (config->plain_socket &&
	    sd_is_socket_unix(fd, SOCK_STREAM, 1, config->plain_socket, 0) > 0)
		return LISTENER_PLAIN;
	return sd_is_socket_unix(fd, SOCK_STREAM, 1, NULL, 0) > 0 ? LISTENER_UNIX : -EINVAL;
}

static void note_path(struct listeners *listeners, int fd)
{
	struct sockaddr_un address = { 0 };
	socklen_t size = sizeof(address);

	getsockname(fd, (struct sockaddr *)&address, &size);
	if (!address.sun_path[0])
		address.sun_path[0] = '@';
	snprintf(listeners->path, sizeof(listeners->path), "%.*s", (int)sizeof(address.sun_path),
		 address.sun_path);
}

static void warn_overruled(const struct config *config, const char *key, const char *directive)
{
	if (!streq(config_origin(config, key), "default"))
		log_warning("%s: %s does not apply to the socket that systemd passed; "
			    "set %s= in cgperfd.socket",
			    config_origin(config, key), key, directive);
}

/* A socket from systemd wins over the settings: if it were not served, its clients would hang. */
void listeners_inherit(struct listeners *listeners, const struct config *config)
{
	int end = SD_LISTEN_FDS_START + MAX(sd_listen_fds(false), 0);

	*listeners = (struct listeners){ .fds = { -1, -1, -1 } };
	snprintf(listeners->path, sizeof(listeners->path), "%s", config->socket);
	for (int fd = SD_LISTEN_FDS_START; fd < end; fd++) {
		int kind = kind_of(fd, config);

		if (kind < 0 || listeners->inherited[kind] || fcntl(fd, F_SETFL, O_NONBLOCK) < 0) {
			log_warning("ignoring a socket from systemd; cgperfd.socket may have one "
				    "ListenStream= each for socket, plain_socket and listen");
			close(fd);
			continue;
		}
		listeners->fds[kind] = fd;
		listeners->inherited[kind] = true;
		if (kind == LISTENER_UNIX)
			note_path(listeners, fd);
	}
	if (!streq(listeners->path, config->socket))
		warn_overruled(config, "socket", "ListenStream");
	if (listeners->inherited[LISTENER_UNIX] && config->socket_group)
		warn_overruled(config, "socket_group", "SocketGroup");
	if (listeners->inherited[LISTENER_TCP] && config->listen)
		warn_overruled(config, "listen", "ListenStream");
}

void listeners_close_at(struct listeners *listeners)
{
	for (int kind = 0; kind < LISTENER_KINDS; kind++)
		close_at(&listeners->fds[kind]);
}

int listeners_open(struct listeners *listeners, const struct config *config, struct helper *helper,
		   struct error *error)
{
	for (int kind = 0; kind < LISTENER_KINDS; kind++) {
		if (listeners->inherited[kind] || !address_of(config, kind))
			continue;
		listeners->fds[kind] = helper_open_socket(helper, kind, error);
		if (listeners->fds[kind] < 0)
			return listeners->fds[kind];
	}
	return 0;
}

int listeners_hand_over(struct listeners *listeners, struct server *server)
{
	int r = 0;

	for (int kind = 0; r >= 0 && kind < LISTENER_KINDS; kind++)
		if (listeners->fds[kind] >= 0)
			r = server_listen(server, kind, take_fd(&listeners->fds[kind]));
	return r;
}

void listeners_check(struct listeners *listeners, const struct config *config,
		     struct helper *helper, struct server *server)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);
	struct error error;

	if (now < listeners->next_check_ns)
		return;
	listeners->next_check_ns = now + NS_PER_S;
	for (int kind = 0; kind < LISTENER_KINDS; kind++) {
		const char *path = kind == LISTENER_TCP ? NULL : address_of(config, kind);
		int r;

		/* In a directory that is closed to us, only the helper can tell. */
		if (!path || listeners->inherited[kind] || access(path, F_OK) == 0)
			continue;
		r = helper_open_socket(helper, kind, &error);
		if (r >= 0 && server_listen(server, kind, r) >= 0)
			log_warning("%s was removed, and has been made again", path);
		else if (r < 0 && r != -EALREADY)
			log_error("%s", error.text);
	}
}
