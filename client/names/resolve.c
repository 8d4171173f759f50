/* SPDX-License-Identifier: MIT */
#include "names/resolve.h"

#include <inttypes.h>

#include "util/path.h"
#include "util/terminal.h"

/* NULL if the parameter is not a cgroup's name. */
static const char *name_in(const char *parameter)
{
	const char *cgroup = skip_prefix(parameter, "cgroup=");

	return cgroup && cgroup[0] != '/' ? cgroup : NULL;
}

/* One event keeps the reply short. But those of today may not have been counted at that time. */
int fetch_names(struct cgperf_client *client, const struct query_list *query,
		struct name_index *names, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	auto_query_list struct query_list narrow = { 0 };
	int r = cgperf_get_status(client, &status, error);

	if (r < 0)
		return r;
	query_list_copy(&narrow, query, "");
	if (cgperf_status_event(status, 0))
		query_list_add(&narrow, "events=%s",
			       cgperf_event_key(cgperf_status_event(status, 0)));
	r = query_list_get_snapshot(&narrow, client, &snapshot, error);
	if (r == -EINVAL || r == -ENOENT)
		r = query_list_get_snapshot(query, client, &snapshot, error);
	name_index_add_all(names, snapshot);
	return r;
}

bool query_has_names(const struct query_list *query)
{
	for (size_t i = 0; i < query->count; i++)
		if (name_in(query->items[i]))
			return true;
	return false;
}

static int resolve(char **parameter, const struct name_index *names, bool as_glob,
		   struct error *error)
{
	auto_free char *value = NULL;
	const char *path;
	char *resolved;
	int r = name_index_find(names, name_in(*parameter), &path, error);

	if (r < 0)
		return r;
	value = as_glob ? path_quote(path) : strdup(path);
	if (!value || asprintf(&resolved, "cgroup=%s", value) < 0)
		return error_no_memory(error);
	free(*parameter);
	*parameter = resolved;
	return 0;
}

int query_resolve(struct query_list *query, struct name_index *names, bool as_glob,
		  struct error *error)
{
	int r = name_index_finish(names) < 0 ? error_no_memory(error) : 0;

	for (size_t i = 0; r == 0 && i < query->count; i++)
		if (name_in(query->items[i]))
			r = resolve(&query->items[i], names, as_glob, error);
	return r;
}

static bool is_about_present(const struct options *options)
{
	return (options->command == COMMAND_PS || options->command == COMMAND_WATCH) &&
	       !options_have_time(options);
}

static int choose_memory(struct query_list *query, struct cgperf_client *client,
			 struct error *error)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	uint64_t oldest = 1;
	int r = cgperf_get_status(client, &status, error);

	if (r < 0)
		return r;
	cgperf_status_number(status, "history.oldest_seq", &oldest);
	query_list_add(query, "since=%" PRIu64, MAX(oldest, 1) - 1);
	return 0;
}

int choose_whole_time(struct query_list *query, struct cgperf_client *client,
		      const struct options *options, struct error *error)
{
	options_add_time(options, query);
	if (is_about_present(options))
		query_list_add(query, "now=1");
	if (options->command != COMMAND_HISTORY || options_have_time(options))
		return 0;
	if (!options->value[FLAG_ARCHIVE])
		return choose_memory(query, client, error);
	query_list_add(query, "from=0");
	return 0;
}

static bool takes_globs(const struct options *options)
{
	return options->command != COMMAND_WHY &&
	       (options->command != COMMAND_PS || options_have_time(options));
}

int resolve_cgroups(struct options *options, struct cgperf_client *client)
{
	auto_name_index struct name_index names = { 0 };
	auto_query_list struct query_list time = { 0 };
	struct error error;
	int r;

	/* diff has two times, and looks in both once it has chosen them. */
	if (!query_has_names(&options->query) || options->command == COMMAND_DIFF)
		return 0;
	r = choose_whole_time(&time, client, options, &error)
		    ?: fetch_names(client, &time, &names, &error);
	if (r == 0)
		r = query_resolve(&options->query, &names, takes_globs(options), &error);
	return r < 0 ? complain_of_request(r, &error) : 0;
}
