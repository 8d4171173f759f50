/* SPDX-License-Identifier: MIT */
/* A config, with what it names on this machine looked up and checked. */
#pragma once

#include "config/config.h"
#include "host/event-spec.h"

/* The events of a config, checked against its metrics and queries. -EINVAL for a mistake. */
int setup_events(const struct config *config, bool skip_tracepoints, struct event_specs **specs,
		 struct error *error);

/* The possible CPUs that the `cpus` setting allows. -EINVAL if none of them is online. */
int setup_cpus(const struct config *config, struct cpu_list *cpus, struct error *error);

/* -EINVAL if `user` or `socket_group` names nobody. */
int setup_accounts(const struct config *config, struct error *error);
