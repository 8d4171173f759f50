/* SPDX-License-Identifier: MIT */
/* The privileged side: opens what the config allows, and passes the descriptors back. */
#pragma once

#include "config/config.h"
#include "events/spec.h"
#include "helper/protocol.h"
#include "host/cgroup-root.h"

/* What the helper may open. It was all worked out before any privilege was given up. */
struct helper_grants {
	int argc;
	char *const *argv; /* to read the config again */
	const struct config *config;
	const struct event_specs *specs;
	const struct cpu_list *cpus;
	const struct cgroup_root *root;

	/* Is run in a child, with the notes of a succession. */
	void (*read_names)(int socket, const struct config *config, void *notes);
};

/* Takes the sockets, and returns when the main process has closed them. */
void helper_serve(const int sockets[CHANNELS], const struct helper_grants *grants);
