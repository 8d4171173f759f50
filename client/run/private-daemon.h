/* SPDX-License-Identifier: MIT */
/* A cgperfd that serves this process alone, and cannot outlive it. */
#pragma once

#include <sys/types.h>

#include "common/error.h"

struct private_daemon;

/* `events` is NULL for the defaults. Requests can be made at once; they wait until it is up. */
int private_daemon_start(const char *events, unsigned timeout_ms, struct private_daemon **daemon,
			 struct error *error);

pid_t private_daemon_pid(const struct private_daemon *daemon);

/* A path to its socket that only this process can follow. */
const char *private_daemon_socket(const struct private_daemon *daemon);

/* For one that has stopped answering: ends it, and says why. -EINVAL if it refused the events. */
int private_daemon_explain(struct private_daemon *daemon, struct error *error);

/* Ends it, and waits until it has gone. */
void private_daemon_free(struct private_daemon *daemon);
DEFINE_CLEANUP(struct private_daemon *, private_daemon_free)
