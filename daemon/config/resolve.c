/* SPDX-License-Identifier: MIT */
#include "config/resolve.h"

#include <grp.h>
#include <pwd.h>

#include "config/event-keys.h"
#include "counters/countable.h"
#include "counters/probe.h"
#include "host/text-file.h"
#include "query/events.h"

static int blame(const struct config *config, const char *key, int r, struct error *error)
{
	if (r == -EINVAL)
		error_prepend(error, "%s: ", config_origin(config, key));
	return r;
}

int config_check_plain_query(const struct config *config, const struct event_set *events,
			     struct error *error)
{
	CLEANUP(query_free) struct query *query = NULL;
	struct event_choice choice;
	int r = config->plain_query ? query_parse(config->plain_query, &query, error) : 0;

	if (!query)
		return r == 0 || r == -ENOMEM ? r : -EINVAL;
	if (query->route == ROUTE_STREAM)
		return error_set(
			error, -EINVAL,
			"the plain socket closes after one reply, and a stream never ends");
	return query_check_labels(query, config->label_rules, error)
		       ?: select_events(query, events, config->metrics, &choice, error);
}

static int check_directory(const struct config *config, const char *key, const char *path,
			   const char *sought, struct error *error)
{
	int r = path ? text_file_find("%s/.", path) : 0;

	/* Whoever checks a config may have fewer rights than the daemon. */
	if (r == 0 || r == -EACCES)
		return 0;
	return error_set(error, -EINVAL, "%s: cannot look for %s in %s: %s",
			 config_origin(config, key), sought, path, strerror(-r));
}

int config_resolve_event_tables(const struct config *config, struct error *error)
{
	/* The default directory need not be there. */
	if (config_event_tables(config) != config->event_tables)
		return 0;
	return check_directory(config, "event_tables", config->event_tables, "tables of events",
			       error);
}

/* A config may be meant for other machines too, but what was typed for one command is not. */
static int refuse_unknown_names(const struct event_specs *specs, struct error *error)
{
	for (size_t i = 0; i < specs->count; i++) {
		const struct event *event = &specs->specs[i].event;

		if (event->unsupported[0] && !strchr(event->name, '/'))
			return error_set(error, -EINVAL, "event \"%s\" is not known here: %s",
					 event->name, event->unsupported);
	}
	return 0;
}

int config_resolve_events(const struct config *config, struct event_specs **result,
			  struct error *error)
{
	const struct event_sources sources = { "/sys", config_event_tables(config) };
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	CLEANUP(event_set_unref) struct event_set *events = NULL;
	auto_free char *spelt = NULL;
	int r = config_resolve_event_tables(config, error);

	if (r >= 0 && config->is_private)
		r = event_keys_spell_out(config->events, &sources, &spelt, error);
	if (r < 0)
		return r;
	r = event_specs_parse(spelt ?: config->events, &sources, &specs, error);
	if (r >= 0 && config->is_private)
		r = refuse_unknown_names(specs, error);
	if (r < 0)
		return blame(config, "events", r, error);
	events = events_of(specs);
	if (!events)
		return error_no_memory(error);
	r = metric_set_check(config->metrics, events, error);
	if (r < 0)
		return r;
	r = config_check_plain_query(config, events, error);
	if (r < 0)
		return blame(config, "plain_query", r, error);
	*result = TAKE(specs);
	return 0;
}

int config_resolve_cpus(const struct config *config, struct cpu_list *cpus, struct error *error)
{
	struct cpu_list chosen;
	int r = probe_cpus(config->cpus, &chosen, error);

	if (r >= 0)
		r = cpu_list_read(cpus, error, "/sys/devices/system/cpu/possible");
	if (r >= 0 && config->cpus) {
		r = cpu_list_parse(config->cpus, &chosen, error);
		cpu_list_intersect(cpus, &chosen);
	}
	return blame(config, "cpus", r, error);
}

int config_resolve_accounts(const struct config *config, struct error *error)
{
	if (config->user && !getpwnam(config->user))
		return error_set(error, -EINVAL, "%s: there is no user \"%s\"",
				 config_origin(config, "user"), config->user);
	if (config->socket_group && !getgrnam(config->socket_group))
		return error_set(error, -EINVAL, "%s: there is no group \"%s\"",
				 config_origin(config, "socket_group"), config->socket_group);
	return 0;
}

int config_resolve_names_root(const struct config *config, struct error *error)
{
	return check_directory(config, "names_root", config->names_root, "names", error);
}
