/* SPDX-License-Identifier: MIT */
/* The daemon that counts for `run`: the running one if it can, and otherwise a private one. */
#pragma once

#include "options/options.h"
#include "run/event-choice.h"
#include "run/private-daemon.h"

struct run_daemon {
	const struct options *options;
	struct cgperf_client *client;
	struct cgperf_status *status; /* as it was at first */
	struct run_events events;

	struct private_daemon *own;    /* NULL while the running one serves */
	struct error why_private;      /* what was wrong with that */
	struct cgperf_status *running; /* and its status, if it gave one */
};

/* These three complain if they fail. The second is for when the running one lets us down later. */
int run_daemon_choose(struct run_daemon *daemon, const struct options *options);
int run_daemon_go_private(struct run_daemon *daemon, const struct error *why);
/* Of a request that failed with `code`. `context` starts the message. */
int run_daemon_complain(struct run_daemon *daemon, const char *context, int code,
			struct error *error);

void run_daemon_clear(struct run_daemon *daemon);
