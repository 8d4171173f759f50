/* SPDX-License-Identifier: MIT */
/* The listening sockets: from systemd where it passes them, and otherwise from the helper. */
#pragma once

#include <sys/un.h>

#include "helper/helper.h"
#include "server/server.h"

struct listeners {
	int fds[LISTENER_KINDS]; /* until the server takes them; -1 for none */
	bool inherited[LISTENER_KINDS];
	char path[sizeof(struct sockaddr_un)]; /* of the Unix socket that serves HTTP */
	uint64_t next_check_ns;
};

void listeners_inherit(struct listeners *listeners, const struct config *config);
void listeners_close_at(struct listeners *listeners);

/* Opens those that are configured and were not inherited. */
int listeners_open(struct listeners *listeners, const struct config *config, struct helper *helper,
		   struct error *error);

int listeners_hand_over(struct listeners *listeners, struct server *server);

/* Makes a socket again if its file has been removed. It looks at most once a second. */
void listeners_check(struct listeners *listeners, const struct config *config,
		     struct helper *helper, struct server *server);
