/* SPDX-License-Identifier: MIT */
/* Changes as a table. */
#include <math.h>

#include "diff/print.h"
#include "names/group-name.h"
#include "names/name-index.h"
#include "output/table.h"
#include "util/terminal.h"
#include "views/coverage.h"

static const char *const side_names[SIDES] = { "before", "after" };

/* `rate` is not negative. */
static const char *format_rate(const struct output_column *column, double rate,
			       char text[CELL_SIZE])
{
	const char *unit = column->event ? cgperf_event_unit(column->event) : "";
	char number[NUMBER_SIZE];

	if (!column->event)
		return format_real(rate, text);
	rate *= cgperf_event_scale(column->event);
	if (rate == 0)
		return "0";
	if (streq(unit, "ns"))
		return rate < 1 ? "<1ns" : format_ns(rate, text);
	snprintf(text, CELL_SIZE, "%s%s%s",
		 rate < 100 ? format_real(rate, number) : format_count(rate, number),
		 *unit ? " " : "", unit);
	return text;
}

static void add_rate(struct table *table, const struct output_column *column, double rate,
		     const char *plus)
{
	char text[CELL_SIZE];

	if (isnan(rate))
		table_cell(table, RIGHT, "-");
	else
		table_cell(table, RIGHT, "%s%s%s", column->estimated ? "~" : "",
			   rate < 0   ? "-"
			   : rate > 0 ? plus
				      : "",
			   format_rate(column, fabs(rate), text));
}

/* Past ten times, a factor reads better than a percentage. */
static void add_relative(struct table *table, const struct change *change)
{
	double relative = change->ranked.change / fabs(change->ranked.of[BEFORE]);
	char text[NUMBER_SIZE];

	if (*change_state(change) || !isfinite(relative) || relative == 0)
		table_cell(table, RIGHT, "%s", change_state(change));
	else if (relative >= 9)
		table_cell(table, RIGHT, "x%s", format_count(relative + 1, text));
	else
		table_cell(table, RIGHT, "%+.0f%%", 100 * relative);
}

static void add_change(struct table *table, const struct changes *changes,
		       const struct change *change, const struct name_index *names)
{
	const struct cgperf_snapshot *span = changes->spans->of[AFTER];
	const struct cgperf_row *row = change_row(change);
	char name[SHORT_NAME_SIZE];

	table_end_row(table);
	for (enum side side = 0; side < SIDES; side++)
		add_rate(table, &changes->by, change->ranked.of[side], "");
	add_rate(table, &changes->by, change->ranked.change, "+");
	add_relative(table, change);
	if (cgperf_snapshot_group_by(span, 0))
		table_cell(table, LEFT, "%s", group_name(row, span, name));
	else
		table_cell(table, LEFT, "%s%s", name_index_shorten(names, cgperf_row_cgroup(row)),
			   cgperf_row_cut_off(row) ? " (subtree)" : "");
}

static void print_spans(const struct changes *changes, FILE *out)
{
	char span[SPAN_TEXT_SIZE];

	print_line(out, "%s, %s%s%s", cgperf_snapshot_host(changes->spans->of[AFTER]),
		   changes->by.key, changes->by.event ? " per second" : "",
		   cgperf_snapshot_group_by(changes->spans->of[AFTER], 0) ? "" : ", own counts");
	for (enum side side = 0; side < SIDES; side++)
		print_line(out, "%-6s  %s", side_names[side],
			   describe_span(changes->spans->of[side], span));
}

static void print_notes(const struct changes *changes, FILE *out)
{
	if (changes->left_out)
		print_line(out, "And %zu more, which --top can list.", changes->left_out);
	for (enum side side = 0; changes->by.event && side < SIDES; side++) {
		const struct cgperf_event *event =
			cgperf_snapshot_find_event(changes->spans->of[side], changes->by.key);

		if (event && *cgperf_event_reason(event))
			print_line(out, "- %s, %s is %s: %s", side_names[side],
				   cgperf_event_name(event), cgperf_event_status_name(event),
				   cgperf_event_reason(event));
	}
}

int print_changes_table(const struct changes *changes, FILE *out)
{
	static const char *const numbers[] = { "BEFORE", "AFTER", "CHANGE", "" };
	auto_name_index struct name_index names = { 0 };
	auto_table struct table table = { 0 };
	char heading[SHORT_NAME_SIZE];
	int r;

	for (enum side side = 0; side < SIDES; side++)
		name_index_add_all(&names, changes->spans->of[side]);
	if (name_index_finish(&names) < 0)
		return complain_no_memory();
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		table_cell(&table, RIGHT, "%s", numbers[i]);
	table_cell(&table, LEFT, "%s", subject_heading(changes->spans->of[AFTER], heading));
	for (size_t i = 0; i < changes->count; i++)
		add_change(&table, changes, &changes->items[i], &names);
	print_spans(changes, out);
	putc('\n', out);
	r = table_print(&table, out);
	print_notes(changes, out);
	return r;
}
