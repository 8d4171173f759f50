/* SPDX-License-Identifier: MIT */
#include "output/short-name.h"

#include "util/terminal.h"

/* The most telling first. Ids are cut as the tools of their makers cut them. */
static const struct {
	const char *label, *prefix;
	int length;
} namings[] = {
	{ "container_name", "", INT_MAX },
	{ "container_id", NULL, 12 }, /* after the runtime's name */
	{ "vm", "vm:", INT_MAX },
	{ "pod_uid", "pod:", 8 },
	{ "job_id", "job:", INT_MAX },
	{ "alloc_id", "alloc:", 8 },
	{ "user_unit", "", INT_MAX },
	{ "unit", "", INT_MAX },
};

const char *short_name(const struct cgperf_row *row, char text[SHORT_NAME_SIZE])
{
	*text = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(namings) && !*text; i++) {
		const char *value = cgperf_row_label(row, namings[i].label);
		const char *prefix = namings[i].prefix;

		if (value)
			snprintf(text, SHORT_NAME_SIZE, "%s%s%.*s",
				 prefix ?: cgperf_row_label(row, "runtime") ?: "container",
				 prefix ? "" : ":", namings[i].length, value);
	}
	return text;
}

char *entry_short_name(const struct entry *entry, bool flat)
{
	const char *path = cgperf_row_cgroup(entry->row);
	char name[SHORT_NAME_SIZE], above[SHORT_NAME_SIZE];
	const struct entry *top = entry;

	if (!*short_name(entry->row, name))
		return terminal_format("%s", flat ? path : entry->tail);
	while (top->parent && streq(short_name(top->parent->row, above), name)) {
		if (!flat)
			return terminal_format("%s", entry->tail);
		top = top->parent;
	}
	return terminal_format("%s%s", name, path + strlen(cgperf_row_cgroup(top->row)));
}
