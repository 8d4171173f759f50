/* SPDX-License-Identifier: MIT */
/* A snapshot as an aligned tree. */
#include <inttypes.h>

#include "output/fit.h"
#include "output/printer.h"
#include "output/short-name.h"
#include "output/table.h"
#include "util/terminal.h"

static const char *describe_kind(const struct output_columns *columns)
{
	enum cgperf_count kind = columns->count ? columns->items[0].kind : CGPERF_DELTA;

	return kind == CGPERF_TOTAL ? ", totals" : kind == CGPERF_SELF ? ", own counts" : "";
}

void print_title(const struct cgperf_snapshot *snapshot, const char *suffix, FILE *out)
{
	uint64_t interval_ns = cgperf_snapshot_interval_ns(snapshot);
	uint64_t first = cgperf_snapshot_first_seq(snapshot), seq = cgperf_snapshot_seq(snapshot);
	char when[NUMBER_SIZE], length[NUMBER_SIZE], from[NUMBER_SIZE] = "";
	unsigned cpus = cgperf_snapshot_cpus(snapshot);

	if (first != seq)
		snprintf(from, sizeof(from), "s %" PRIu64 " to", first);
	print_line(out, "%s, %s, interval%s %" PRIu64 " (%s%s), %u CPU%s, %s engine%s",
		   cgperf_snapshot_host(snapshot),
		   format_time(cgperf_snapshot_time(snapshot), interval_ns, when), from, seq,
		   format_ns((double)interval_ns, length),
		   cgperf_snapshot_partial(snapshot) ? " so far" : "", cpus, cpus == 1 ? "" : "s",
		   cgperf_snapshot_engine(snapshot), suffix);
}

static void print_losses(const struct cgperf_snapshot *snapshot, FILE *out)
{
	char gap[NUMBER_SIZE];

	if (cgperf_snapshot_skew(snapshot) != 0)
		print_line(out, "! the counters missed %.1f%% of CPU time",
			   100 * cgperf_snapshot_skew(snapshot));
	if (cgperf_snapshot_gap_ns(snapshot))
		print_line(out, "! up to %s passed on CPUs that had no counters yet",
			   format_ns((double)cgperf_snapshot_gap_ns(snapshot), gap));
}

/* Ends a row whose name is written, and adds one for each of its CPUs. */
static void add_values(struct table *table, const struct output_columns *columns,
		       const struct cgperf_row *row, size_t indent)
{
	const struct cgperf_row *part;
	unsigned cpu;

	table_values(table, columns, row);
	table_end_row(table);
	for (size_t i = 0; (part = cgperf_row_per_cpu(row, i, &cpu)); i++) {
		table_cell(table, LEFT, "%*s(cpu %u)", (int)indent + 2, "", cpu);
		table_values(table, columns, part);
		table_end_row(table);
	}
}

static void add_sum(struct table *table, const struct output_columns *columns, const char *name,
		    const struct cgperf_row *row)
{
	table_cell(table, LEFT, "%s", name);
	add_values(table, columns, row, 0);
}

static void add_cgroup(struct table *table, const struct output_columns *columns,
		       const struct entry *entry, bool flat)
{
	char buffer[BRANCH_SIZE], folded[NUMBER_SIZE] = "";
	const char *branch = entry_branch(entry, BRANCH_LEVELS_MAX, buffer);
	/* One container's own name would double the width of the whole table. */
	auto_free char *name = flat || !entry->parent ? NULL : entry_short_name(entry, false);

	if (cgperf_row_folded(entry->row))
		snprintf(folded, sizeof(folded), " (+%" PRIu64 " folded)",
			 cgperf_row_folded(entry->row));
	table_cell(table, LEFT, "%s%s%s%s", branch, name ?: cgperf_row_cgroup(entry->row),
		   cgperf_row_removed(entry->row) ? " (removed)" : "", folded);
	add_values(table, columns, entry->row, terminal_width(branch));
}

int print_snapshot_table(struct printer *printer, const struct cgperf_snapshot *snapshot,
			 const struct output_columns *columns)
{
	const struct cgperf_row *unattributed = cgperf_snapshot_unattributed(snapshot);
	bool flat = printer->options->value[FLAG_FLAT] || printer->options->value[FLAG_TOP];
	auto_outline struct outline outline = { 0 };
	auto_table struct table table = { 0 };
	int r;

	if (outline_build(&outline, snapshot, &(struct outline_options){ .flat = flat }) < 0)
		return complain_no_memory();
	table_cell(&table, LEFT, "CGROUP");
	table_headings(&table, columns);
	table_end_row(&table);
	add_sum(&table, columns, "system", cgperf_snapshot_system(snapshot));
	add_sum(&table, columns, "idle", cgperf_snapshot_idle(snapshot));
	if (output_columns_any_counted(columns, unattributed))
		add_sum(&table, columns, "unattributed", unattributed);
	for (size_t i = 0; i < outline.count; i++)
		add_cgroup(&table, columns, outline.lines[i], flat);
	if (!printer->options->value[FLAG_EVENTS] && !printer->options->value[FLAG_RAW])
		fit_columns(&table, columns, printer->options->value[FLAG_BY],
			    terminal_columns(printer->out));

	if (printer->printed > 0)
		putc('\n', printer->out);
	print_title(snapshot, describe_kind(columns), printer->out);
	r = table_print(&table, printer->out);
	if (printer->printed == 0) {
		print_hidden_columns(&table, columns, printer->out);
		print_event_notes(columns, printer->out);
	}
	print_losses(snapshot, printer->out);
	return r;
}
