/* SPDX-License-Identifier: MIT */
/* cgperfctl status. */
#include "commands/commands.h"
#include "output/table.h"
#include "util/terminal.h"

#define FIELD_SIZE 64

/* Those of the archive. Each has fields such as "archive.minutes_reach_ns". */
static const char *const levels[] = { "intervals", "minutes", "hours" };

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && streq(text + strlen(text) - strlen(end), end);
}

/* Fields carry their units in their names, so even those of a newer daemon read well. */
static void add_field(struct table *table, const struct cgperf_status *status, const char *field)
{
	char text[NUMBER_SIZE];
	uint64_t number;
	bool is_number = cgperf_status_number(status, field, &number) == 0;

	table_cell(table, LEFT, "%s", field);
	if (streq(field, "overhead.share") || streq(field, "overhead.limit"))
		table_cell(table, LEFT, "%.3g%%",
			   100 * strtod(cgperf_status_text(status, field), NULL));
	else if (is_number && (ends_with(field, "_ns") || skip_prefix(field, "read_ns.")))
		table_cell(table, LEFT, "%s", format_ns((double)number, text));
	else if (is_number && ends_with(field, "bytes"))
		table_cell(table, LEFT, "%s", format_bytes((double)number, text));
	else
		table_cell(table, PROSE, "%s", cgperf_status_text(status, field));
	table_end_row(table);
}

static bool is_of_level(const char *field)
{
	const char *rest = skip_prefix(field, "archive.");

	for (size_t i = 0; rest && i < ARRAY_SIZE(levels); i++)
		if (skip_prefix(rest, levels[i]) && rest[strlen(levels[i])] == '_')
			return true;
	return false;
}

static void add_level(struct table *table, const struct cgperf_status *status, const char *level)
{
	static const char *const figures[] = { "reach_ns", "projected_ns", "keep_ns", "bytes" };
	char field[FIELD_SIZE], text[NUMBER_SIZE];

	table_end_row(table);
	table_cell(table, LEFT, "%s", level);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		uint64_t number = 0;

		snprintf(field, sizeof(field), "archive.%s_%s", level, figures[i]);
		cgperf_status_number(status, field, &number);
		if (number == 0)
			table_cell(table, RIGHT, "-");
		else if (ends_with(field, "_ns"))
			table_cell(table, RIGHT, "%s", format_length(number, text));
		else
			table_cell(table, RIGHT, "%s", format_bytes((double)number, text));
	}
}

static int print_levels(const struct cgperf_status *status)
{
	static const char *const headings[] = { "REACHES BACK", "AT THIS RATE", "AT MOST", "SIZE" };
	auto_table struct table table = { 0 };

	if (!cgperf_status_text(status, "archive.intervals_reach_ns"))
		return 0;
	table_cell(&table, LEFT, "ARCHIVE");
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_cell(&table, RIGHT, "%s", headings[i]);
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		add_level(&table, status, levels[i]);
	putchar('\n');
	return table_print(&table, stdout);
}

static void add_event(struct table *table, const struct cgperf_event *event)
{
	const char *note = cgperf_event_note(event), *reason = cgperf_event_reason(event);

	table_cell(table, LEFT, "%s", cgperf_event_name(event));
	table_cell(table, LEFT, "%s", cgperf_event_key(event));
	table_cell(table, LEFT, "%s", cgperf_event_status_name(event));
	if (cgperf_event_status(event) == CGPERF_SCALED)
		table_cell(table, PROSE, "counted %.0f%% of the time%s%s",
			   100 * cgperf_event_running(event), *note ? "; " : "", note);
	else
		table_cell(table, PROSE, "%s", *reason ? reason : note);
	table_end_row(table);
}

static int print_status(const struct cgperf_status *status)
{
	static const char *const headings[] = { "EVENT", "KEY", "STATUS" };
	auto_table struct table fields = { 0 }, events = { 0 };
	const struct cgperf_event *event;
	const char *text;

	for (size_t i = 0; (text = cgperf_status_field(status, i)); i++)
		if (!is_of_level(text))
			add_field(&fields, status, text);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_cell(&events, LEFT, "%s", headings[i]);
	table_end_row(&events);
	for (size_t i = 0; (event = cgperf_status_event(status, i)); i++)
		add_event(&events, event);

	if (table_print(&fields, stdout) < 0 || print_levels(status) < 0)
		return -ENOMEM;
	putchar('\n');
	if (table_print(&events, stdout) < 0)
		return -ENOMEM;
	for (size_t i = 0; (text = cgperf_status_warning(status, i)); i++)
		print_line(stdout, "warning: %s", text);
	return 0;
}

int command_status(const struct options *options, struct cgperf_client *client)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	struct error error;
	int r = cgperf_get_status(client, &status, &error);

	if (r < 0)
		return complain(r, "%s", error.text);
	if (!options->value[FLAG_JSON])
		return print_status(status);
	print_json(stdout, cgperf_status_json(status));
	return 0;
}
