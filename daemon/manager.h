/* SPDX-License-Identifier: MIT */
/* The serving thread's state, which joins the counting to the server. */
#pragma once

#include <limits.h>
#include <systemd/sd-id128.h>

#include "archive/archiving.h"
#include "collect/counting.h"
#include "helper/helper.h"
#include "names/naming.h"
#include "server/server.h"

struct manager {
	sd_event *loop;
	struct config *config;
	const struct cgroup_root *root;
	struct cpu_list cpus;
	struct helper *helper;
	char host[HOST_NAME_MAX * 3 + 1], instance[SD_ID128_STRING_MAX];
	uint64_t restarts; /* of the totals, when `instance` was drawn */

	struct counting *counting;
	const struct engine_ops *engine;
	const char *engine_reason;
	struct event_set *events;
	struct history *history;
	struct naming *naming;	     /* NULL if names are off */
	struct archiving *archiving; /* NULL if the archive is off */
	char *archive_settings;
	struct server *server;

	struct tick_result *backlog; /* not yet in the history, for want of memory */
	struct tick_result *latest;  /* the last that was whole */
	uint64_t heard_ns;	     /* when that came, or the interval changed; CLOCK_MONOTONIC */

	struct snapshot *partial; /* the last that was asked for, until an interval ends */
	struct reload *reload;
	struct listeners *listeners;

	/* For the status. */
	uint64_t reloads, failed_reloads, descriptors, next_listing_ns;
	char history_warning[192];
	sd_event_source *watchdog;
	uint64_t watchdog_ns;

	sd_event_source *stop_timer;
	uint64_t stop_by_ns; /* 0 until it has been told to stop */
};

/* Takes `config`, `specs` and `archiving`. Returns once it has been told to stop, or has failed. */
int manager_run(struct config *config, struct event_specs *specs, const struct cgroup_root *root,
		const struct cpu_list *cpus, struct helper *helper, struct listeners *listeners,
		struct archiving *archiving, struct error *error);
