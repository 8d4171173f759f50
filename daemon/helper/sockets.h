/* SPDX-License-Identifier: MIT */
/* Makes the listening sockets, and removes them. */
#pragma once

#include "common/error.h"

/*
 * Returns the socket. `*file` holds on to what was made, so that only that is ever removed; while
 * it is still in place, the result is -EALREADY.
 */
int socket_listen_unix(const char *path, const char *group, int *file, struct error *error);
void socket_remove_unix(const char *path, int file);

/* `address` is HOST:PORT, with an IPv6 host in brackets. */
int socket_listen_tcp(const char *address, struct error *error);
