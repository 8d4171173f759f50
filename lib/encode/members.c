/* SPDX-License-Identifier: MIT */
#include "encode/members.h"

static void write_bytes(struct text *text, const char *key, const char *bytes)
{
	text_string(text, key);
	text_quoted_bytes(text, bytes);
	text_string(text, ",");
}

static void write_group_by(struct text *text, const struct group_by *by)
{
	text_string(text, "\"group_by\":[");
	for (size_t i = 0; i < by->count; i++)
		write_printable(text, "", by->names[i]);
	text_close(text, "],");
}

static void write_gaps(struct text *text, const struct gaps *gaps)
{
	if (gaps->start_ns) {
		text_string(text, "\"start_time\":");
		text_decimal(text, gaps->start_ns / NS_PER_MS, 3);
		text_string(text, ",");
	}
	if (gaps->missing_ns)
		write_integer(text, "\"missing_ns\":", gaps->missing_ns);
	if (gaps->resolution_ns)
		write_integer(text, "\"resolution_ns\":", gaps->resolution_ns);
}

void write_heading(struct text *text, const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;

	write_integer(text, "{\"schema\":", SCHEMA_VERSION);
	write_bytes(text, "\"host\":", view->origin->host);
	write_bytes(text, "\"instance\":", view->origin->instance);
	write_integer(text, "\"seq\":", snapshot->heading.seq);
	if (snapshot->heading.first_seq != snapshot->heading.seq)
		write_integer(text, "\"first_seq\":", snapshot->heading.first_seq);
	if (view->gaps.missed)
		write_integer(text, "\"missed\":", view->gaps.missed);
	if (snapshot->heading.partial)
		text_string(text, "\"partial\":true,");

	/* Rounded down, so that `at=` with this time finds this interval. */
	text_string(text, "\"time\":");
	text_decimal(text, snapshot->heading.time_ns / NS_PER_MS, 3);
	write_integer(text, ",\"interval_ns\":", snapshot->heading.interval_ns);
	write_gaps(text, &view->gaps);
	write_bytes(text, "\"engine\":", view->origin->engine);
	write_integer(text, "\"cpus\":", snapshot->heading.cpus);
	if (snapshot->heading.skew != 0) {
		text_string(text, "\"skew\":");
		text_real(text, snapshot->heading.skew);
		text_string(text, ",");
	}
	if (snapshot->heading.gap_ns)
		write_integer(text, "\"gap_ns\":", snapshot->heading.gap_ns);
	if (view->group_by)
		write_group_by(text, view->group_by);
}

static void write_label(struct text *text, const char *name, const char *value)
{
	write_key(text, name);
	if (*value)
		write_printable(text, "", value);
	else
		text_string(text, "null,");
}

void write_labels(struct text *text, const char *key, struct cgroup_path *path)
{
	const struct labels *labels = cgroup_path_labels(path);

	if (!labels)
		text_fail(text, -ENOMEM);
	if (!labels || labels->count == 0)
		return;
	if (key) {
		text_string(text, key);
		text_string(text, "{");
	}
	for (size_t i = 0; i < labels->count; i++)
		write_label(text, labels->items[i].name, labels->items[i].value);
	if (key)
		text_close(text, "},");
}

void write_group_labels(struct text *text, const char *key, const struct group_by *by,
			const struct row_group *group)
{
	const char *value = group->values;

	text_string(text, key);
	text_string(text, "{");
	for (size_t i = 0; i < by->count; i++, value += strlen(value) + 1)
		write_label(text, by->names[i], value);
	text_close(text, "},");
}
