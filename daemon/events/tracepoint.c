/* SPDX-License-Identifier: MIT */
#include "events/tracepoint.h"

#include "host/text-file.h"

static int refuse_unreadable(const char *tracefs, int failure, struct error *error)
{
	return error_set(error, failure,
			 "cannot read tracefs at %s: %s (run as root, or with CAP_DAC_READ_SEARCH)",
			 tracefs, strerror(-failure));
}

int tracefs_find(const char *sysfs, char path[PATH_MAX], struct error *error)
{
	int r;

	snprintf(path, PATH_MAX, "%s/kernel/tracing", sysfs);
	r = text_file_find("%s/events", path);
	if (r != -ENOENT)
		return r < 0 ? refuse_unreadable(path, r, error) : 0;
	snprintf(path, PATH_MAX, "%s/kernel/debug/tracing", sysfs);
	if (text_file_find("%s/events", path) == 0)
		return 0;
	return error_set(error, -ENODEV,
			 "tracefs is not mounted (run: mount -t tracefs nodev %s/kernel/tracing)",
			 sysfs);
}

bool is_tracepoint_name(const char *name)
{
	const char *colon = name + strcspn(name, ":.=/ABCDEFGHIJKLMNOPQRSTUVWXYZ");

	return colon > name && colon[0] == ':' && colon[1] && !strpbrk(colon + 1, ":.=/");
}

int tracepoint_resolve(struct event_draft *draft, const char *name)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT };
	int system_length = (int)strcspn(name, ":");
	char tracefs[PATH_MAX];
	long id;
	int r;

	if (strpbrk(name, "*?["))
		return error_set(draft->error, -EINVAL,
				 "a pattern is not expanded; name each tracepoint");
	r = tracefs_find(draft->lookup->sources.sysfs, tracefs, draft->error);
	if (r < 0)
		return r;
	r = text_file_read_number(&id, "%s/events/%.*s/%s/id", tracefs, system_length, name,
				  name + system_length + 1);
	if (r == -ENOENT || r == -ENOTDIR)
		return EVENT_UNKNOWN;
	if (r < 0)
		return refuse_unreadable(tracefs, r, draft->error);
	attr.config = (uint64_t)id;
	return event_draft_add(draft, NULL, &attr);
}

int tracepoint_each(const char *tracefs, name_visitor visit, void *userdata)
{
	auto_fclose FILE *file = text_file_open("%s/available_events", tracefs);
	auto_free char *line = NULL;
	size_t size = 0;
	int r = 0;

	if (!file)
		return -errno;
	while (r >= 0 && getline(&line, &size, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		r = visit(userdata, line, NULL);
	}
	return r < 0 || feof(file) ? r : -errno;
}
