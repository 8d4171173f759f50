/* SPDX-License-Identifier: MIT */
#include "helper/sockets.h"

#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#define DEFAULT_GROUP "cgperf"
#define SOCKET_TYPE (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK)

static int clear_the_way(const struct sockaddr_un *address, struct error *error)
{
	const char *path = address->sun_path;
	auto_close int probe = socket(AF_UNIX, SOCKET_TYPE, 0);
	struct stat status;

	if (lstat(path, &status) < 0)
		return 0;
	if (!S_ISSOCK(status.st_mode))
		return error_set(error, -EEXIST,
				 "%s exists and is not a socket; remove it, or choose another path",
				 path);
	if (connect(probe, (const struct sockaddr *)address, sizeof(*address)) == 0 ||
	    errno == EAGAIN)
		return error_set(
			error, -EADDRINUSE,
			"%s is in use: another daemon is running; stop it, or choose another path",
			path);
	if (errno != ECONNREFUSED || unlink(path) < 0)
		return error_set(error, -errno, "cannot replace the socket %s: %m", path);
	return 0;
}

/* The socket starts as its owner's alone, so it is never wider than it should be. */
static int bind_privately(int fd, const struct sockaddr_un *address)
{
	struct sockaddr_un scratch = *address;
	mode_t mask = umask(022);
	int r;

	mkdir(dirname(scratch.sun_path), 0755); /* if that matters, bind() will say so */
	umask(0177);
	r = bind(fd, (const struct sockaddr *)address, sizeof(*address)) < 0 ? -errno : 0;
	umask(mask);
	return r;
}

/* Through the descriptor, in case the path has been swapped for a link. */
static int share_with_group(int file, const char *name, struct error *error)
{
	const struct group *group = getgrnam(name ?: DEFAULT_GROUP);
	char path[64];
	struct stat status;

	if (fstat(file, &status) < 0 || !S_ISSOCK(status.st_mode))
		return error_set(error, -EEXIST, "the new socket was replaced");
	if (!group && name)
		return error_set(error, -EINVAL, "socket_group: there is no group \"%s\"", name);
	if (group && fchownat(file, "", (uid_t)-1, group->gr_gid, AT_EMPTY_PATH) < 0 && name)
		return error_set(error, -errno, "cannot give the socket to the group %s: %m", name);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	if (chmod(path, 0660) < 0)
		return error_set(error, -errno, "cannot set the socket's mode: %m");
	return 0;
}

static bool is_in_place(const char *path, int file)
{
	struct stat made, there;

	return file >= 0 && fstat(file, &made) == 0 && lstat(path, &there) == 0 &&
	       S_ISSOCK(made.st_mode) && made.st_dev == there.st_dev && made.st_ino == there.st_ino;
}

int socket_listen_unix(const char *path, const char *group, int *file, struct error *error)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	auto_close int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
	int r;

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	r = is_in_place(path, *file) ? -EALREADY : clear_the_way(&address, error);
	if (r < 0)
		return r;
	r = fd < 0 ? -EMFILE : bind_privately(fd, &address);
	if (r == 0) {
		close_at(file);
		*file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		r = *file < 0 || listen(fd, SOMAXCONN) < 0 ? -errno : 0;
	}
	if (r < 0)
		return error_set(
			error, r, "cannot listen on %s: %s%s", path, strerror(-r),
			r == -EACCES ? " (run as root, or choose another path with --socket)" : "");
	return share_with_group(*file, group, error) ?: take_fd(&fd);
}

void socket_remove_unix(const char *path, int file)
{
	if (is_in_place(path, file))
		unlink(path);
}

static int listen_at(const struct addrinfo *where)
{
	auto_close int fd = socket(where->ai_family, SOCKET_TYPE, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(fd, where->ai_addr, where->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0)
		return -errno;
	return take_fd(&fd);
}

int socket_listen_tcp(const char *address, struct error *error)
{
	const struct addrinfo hints = { .ai_flags = AI_PASSIVE | AI_NUMERICSERV,
					.ai_socktype = SOCK_STREAM };
	const char *colon = strrchr(address, ':');
	size_t brackets = address[0] == '[';
	auto_free char *host =
		strndup(address + brackets, (size_t)(colon - address) - 2 * brackets);
	struct addrinfo *found;
	int r;

	if (!host)
		return error_no_memory(error);
	r = getaddrinfo(host[0] ? host : NULL, colon + 1, &hints, &found);
	if (r != 0)
		return error_set(error, -EADDRNOTAVAIL, "cannot listen on %s: %s", address,
				 gai_strerror(r));
	r = -EADDRNOTAVAIL;
	for (const struct addrinfo *where = found; where && r < 0 && r != -EADDRINUSE;
	     where = where->ai_next)
		r = listen_at(where);
	freeaddrinfo(found);
	return r < 0 ? error_set(error, r, "cannot listen on %s: %s", address, strerror(-r)) : r;
}
