/* SPDX-License-Identifier: MIT */
/* A config, with what it names on this machine looked up and checked. */
#pragma once

#include "config/config.h"
#include "events/spec.h"

/* The events of a config, checked against its metrics and queries. -EINVAL for a mistake. */
int config_resolve_events(const struct config *config, struct event_specs **specs,
			  struct error *error);

/* -EINVAL if `event_tables` was given a path that is no directory. */
int config_resolve_event_tables(const struct config *config, struct error *error);

/* The possible CPUs that the `cpus` setting allows. -EINVAL if none of them is online. */
int config_resolve_cpus(const struct config *config, struct cpu_list *cpus, struct error *error);

/* -EINVAL if `user` or `socket_group` names nobody. */
int config_resolve_accounts(const struct config *config, struct error *error);

/* -EINVAL if `names_root` is set, and is no directory. */
int config_resolve_names_root(const struct config *config, struct error *error);

/* Whether `plain_query`, which may be NULL, can be served with these events. -EINVAL if not. */
int config_check_plain_query(const struct config *config, const struct event_set *events,
			     struct error *error);
