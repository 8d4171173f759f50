/* SPDX-License-Identifier: MIT */
#include "commands/resolve.h"

#include "options/usage.h"
#include "output/names.h"
#include "util/query-list.h"
#include "util/terminal.h"

/* NULL if the parameter is not a cgroup's name. */
static const char *name_in(const char *parameter)
{
	const char *cgroup = skip_prefix(parameter, "cgroup=");

	return cgroup && cgroup[0] != '/' ? cgroup : NULL;
}

/* The cgroups of the time that the command is about, with one event to keep the reply short. */
static int get_cgroups(const struct options *options, struct cgperf_client *client,
		       struct cgperf_snapshot **snapshot, struct error *error)
{
	static const enum flag_id times[] = { FLAG_WINDOW, FLAG_SINCE, FLAG_AT, FLAG_NOW };
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	auto_query_list struct query_list query = { 0 };
	int r = cgperf_get_status(client, &status, error);

	if (r < 0)
		return r;
	if (cgperf_status_event(status, 0))
		query_list_add(&query, "events=%s",
			       cgperf_event_key(cgperf_status_event(status, 0)));
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		if (options->value[times[i]])
			query_list_add(&query, "%s=%s", flag_infos[times[i]].parameter,
				       options->value[times[i]]);
	return query_list_get_snapshot(&query, client, snapshot, error);
}

static int resolve(char **parameter, const struct names *names)
{
	struct error error;
	const char *path;
	char *resolved;
	int r = names_find(names, name_in(*parameter), &path, &error);

	if (r < 0)
		return complain(r, "%s", error.text);
	if (asprintf(&resolved, "cgroup=%s", path) < 0)
		return complain_no_memory();
	free(*parameter);
	*parameter = resolved;
	return 0;
}

int resolve_cgroups(struct options *options)
{
	CLEANUP(cgperf_client_free) struct cgperf_client *client = NULL;
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	auto_names struct names names = { 0 };
	char **parameter = options->query;
	struct error error;
	int r;

	while (*parameter && !name_in(*parameter))
		parameter++;
	if (!*parameter)
		return 0;
	r = options_client(options, &client);
	if (r < 0)
		return r;
	r = get_cgroups(options, client, &snapshot, &error);
	if (r < 0)
		return complain(r, "%s", error.text);
	if (names_build(&names, snapshot) < 0)
		return complain_no_memory();
	for (; r == 0 && *parameter; parameter++)
		if (name_in(*parameter))
			r = resolve(parameter, &names);
	return r;
}
