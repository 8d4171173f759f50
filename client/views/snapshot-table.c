/* SPDX-License-Identifier: MIT */
/* A snapshot as an aligned tree, or a list of cgroups or groups. */
#include <inttypes.h>

#include "names/name-index.h"
#include "names/short-name.h"
#include "output/fit.h"
#include "output/outline.h"
#include "output/table.h"
#include "util/path.h"
#include "util/shorten.h"
#include "util/terminal.h"
#include "views/coverage.h"
#include "views/printer.h"

#define ROOM_FOR_A_LEVEL 10 /* so the branches of a tree take a fifth of a terminal at most */

/* A row that is cut off shows its subtree's. */
static bool shows_own_counts(const struct cgperf_snapshot *snapshot,
			     const struct output_columns *columns)
{
	const struct cgperf_row *row;

	if (columns->count == 0 || columns->items[0].kind != CGPERF_SELF)
		return false;
	for (size_t i = 0; (row = cgperf_snapshot_row(snapshot, i)); i++)
		if (!cgperf_row_cut_off(row))
			return true;
	return false;
}

static const char *describe_intervals(const struct cgperf_snapshot *snapshot, bool numbered,
				      char text[SPAN_TEXT_SIZE])
{
	uint64_t first = cgperf_snapshot_first_seq(snapshot), seq = cgperf_snapshot_seq(snapshot);
	const char *partial = cgperf_snapshot_partial(snapshot) ? " so far" : "";
	char length[NUMBER_SIZE], from[NUMBER_SIZE] = "";

	format_length(cgperf_snapshot_interval_ns(snapshot), length);
	if (first != seq)
		snprintf(from, sizeof(from), "s %" PRIu64 " to", first);
	/* Across a break, the numbers are only those of the last run. */
	if (cgperf_snapshot_start_time(snapshot) > 0)
		snprintf(text, SPAN_TEXT_SIZE, "%s recorded", length);
	else if (numbered)
		snprintf(text, SPAN_TEXT_SIZE, "interval%s %" PRIu64 " (%s%s)", from, seq, length,
			 partial);
	else
		snprintf(text, SPAN_TEXT_SIZE, "%s%s", length, partial);
	return text;
}

/* Where a terminal is short of room, the machine goes first, and then the sequence numbers. */
void print_title(const struct cgperf_snapshot *snapshot, const char *suffix, FILE *out)
{
	char when[SPAN_TEXT_SIZE], intervals[SPAN_TEXT_SIZE], machine[SPAN_TEXT_SIZE];
	const char *host = cgperf_snapshot_host(snapshot);
	unsigned cpus = cgperf_snapshot_cpus(snapshot);
	size_t room = terminal_columns(out), width;

	if (cgperf_snapshot_first_seq(snapshot) != cgperf_snapshot_seq(snapshot) ||
	    cgperf_snapshot_start_time(snapshot) > 0)
		format_span(snapshot, when);
	else
		format_time(cgperf_snapshot_time(snapshot), cgperf_snapshot_interval_ns(snapshot),
			    when);
	snprintf(machine, sizeof(machine), ", %u CPU%s, %s engine", cpus, cpus == 1 ? "" : "s",
		 cgperf_snapshot_engine(snapshot));
	width = strlen(host) + strlen(when) + strlen(", , ") + strlen(suffix) +
		strlen(describe_intervals(snapshot, true, intervals));
	print_line(out, "%s, %s, %s%s%s", host, when,
		   describe_intervals(snapshot, width <= room, intervals),
		   width + strlen(machine) <= room ? machine : "", suffix);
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

struct page {
	struct table table;
	const struct cgperf_snapshot *snapshot;
	const struct output_columns *columns;
	size_t room;	   /* the width of the terminal */
	size_t name_cells; /* one, or for groups one for each label */
	bool own;	   /* the title says "own counts" */
	bool named;	   /* it ends with the column NAME */
};

/* A script that reads the table gets a path wherever there is no parent to go by. */
static bool is_for_script(const struct page *page)
{
	return page->room == SIZE_MAX;
}

static void end_row(struct page *page, const struct cgperf_row *row, const char *name)
{
	uint64_t interval_ns = cgperf_snapshot_interval_ns(page->snapshot);
	char text[CELL_SIZE];

	while (!page->table.out_of_memory && page->table.column < page->name_cells)
		table_cell(&page->table, LEFT, "%s", "");
	for (size_t i = 0; i < page->columns->count; i++)
		table_cell(&page->table, RIGHT, "%s",
			   format_cell(&page->columns->items[i], row, interval_ns, text));
	if (name)
		table_cell(&page->table, LEFT, "%s", name);
	table_end_row(&page->table);
}

/* Ends a row whose first cell is written, and adds one for each of its CPUs. */
static void add_values(struct page *page, const struct cgperf_row *row, size_t indent,
		       const char *name)
{
	const struct cgperf_row *part;
	unsigned cpu;

	end_row(page, row, name);
	for (size_t i = 0; (part = cgperf_row_per_cpu(row, i, &cpu)); i++) {
		table_cell(&page->table, LEFT, "%*s(cpu %u)", (int)indent + 2, "", cpu);
		end_row(page, part, NULL);
	}
}

static void add_sum(struct page *page, const char *name, const struct cgperf_row *row)
{
	table_cell(&page->table, LEFT, "%s", name);
	add_values(page, row, 0, NULL);
}

static void add_start(struct page *page)
{
	const struct cgperf_row *unattributed = cgperf_snapshot_unattributed(page->snapshot);

	if (!cgperf_snapshot_group_by(page->snapshot, 0))
		table_cell(&page->table, LEFT, "CGROUP");
	table_group_headings(&page->table, page->snapshot);
	page->name_cells = page->table.column;
	table_headings(&page->table, page->columns);
	if (page->named)
		table_cell(&page->table, LEFT, "NAME");
	table_end_row(&page->table);
	add_sum(page, "system", cgperf_snapshot_system(page->snapshot));
	add_sum(page, "idle", cgperf_snapshot_idle(page->snapshot));
	if (output_columns_any_counted(page->columns, unattributed))
		add_sum(page, "unattributed", unattributed);
}

/* `short_form` is for a terminal that has no room for `name`, and for the column NAME. */
static void add_cgroup(struct page *page, const struct cgperf_row *row, const char *branch,
		       const char *name, const char *short_form)
{
	bool is_named = page->named && !*branch && short_form && *short_form != '/';
	bool subtree = cgperf_row_cut_off(row) && page->own;
	char folded[NUMBER_SIZE] = "", marks[2 * NUMBER_SIZE];

	if (cgperf_row_folded(row))
		snprintf(folded, sizeof(folded), " (+%" PRIu64 " folded)", cgperf_row_folded(row));
	snprintf(marks, sizeof(marks), "%s%s%s%s", row_is_sandbox(row) ? " (sandbox)" : "",
		 subtree ? " (subtree)" : "", cgperf_row_removed(row) ? " (removed)" : "", folded);
	table_cell(&page->table, LEFT, "%s%s%s", branch, name, marks);
	if (short_form)
		table_fallback(&page->table, "%s%s%s", branch, short_form, marks);
	add_values(page, row, terminal_width(branch), is_named ? short_form : NULL);
}

/* A container's name starts with that of its pod, which a tree has just above it. */
static const char *name_in_pod(const struct entry *entry, const char *name,
			       char text[SHORT_NAME_SIZE])
{
	const char *rest;

	if (!entry->parent || !*short_name(entry->parent->row, NAME_PLAIN, text))
		return NULL;
	rest = skip_prefix(name, text);
	if (!rest || *rest != '/')
		return NULL;
	snprintf(text, SHORT_NAME_SIZE, "%s%s", ellipsis(), rest);
	return text;
}

static int add_tree(struct page *page)
{
	auto_outline struct outline outline = { 0 };
	char branch[BRANCH_SIZE], in_pod[SHORT_NAME_SIZE];

	if (outline_build(&outline, page->snapshot) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < outline.count; i++) {
		const struct entry *entry = &outline.entries[i];
		auto_free char *name = entry_short_name(entry, false);

		if (!name)
			return -ENOMEM;
		if (entry->parent)
			add_cgroup(page, entry->row,
				   entry_branch(entry, page->room / ROOM_FOR_A_LEVEL, branch), name,
				   name_in_pod(entry, name, in_pod));
		else
			add_cgroup(page, entry->row, "", is_for_script(page) ? entry->tail : name,
				   name);
	}
	return 0;
}

static int add_list(struct page *page, bool flat)
{
	auto_name_index struct name_index names = { 0 };
	bool paths = flat || is_for_script(page);
	const struct cgperf_row *row;

	if (page->named || !is_for_script(page))
		name_index_add_all(&names, page->snapshot);
	if (name_index_finish(&names) < 0)
		return -ENOMEM;
	for (size_t i = 0; (row = cgperf_snapshot_row(page->snapshot, i)); i++) {
		const char *path = cgperf_row_cgroup(row), *name = name_index_shorten(&names, path);

		add_cgroup(page, row, "", paths ? path : name, name);
	}
	return 0;
}

static int add_body(struct page *page, const struct options *options)
{
	const struct cgperf_row *group;

	for (size_t i = 0; (group = cgperf_snapshot_group(page->snapshot, i)); i++) {
		table_group_labels(&page->table, page->snapshot, group);
		add_values(page, group, 0, NULL);
	}
	if (options->value[FLAG_FLAT] || options->value[FLAG_TOP] ||
	    cgperf_snapshot_group_by(page->snapshot, 0))
		return add_list(page, options->value[FLAG_FLAT]);
	return add_tree(page);
}

/* Whether a path would stand for a pod or container whose name cannot be read from it. */
static bool needs_names(const struct cgperf_snapshot *snapshot, bool is_tree)
{
	const struct cgperf_row *row;
	const char *root = NULL;

	for (size_t i = 0; (row = cgperf_snapshot_row(snapshot, i)); i++) {
		if (is_tree && root && path_below(cgperf_row_cgroup(row), root))
			continue;
		if (row_is_named_by_runtime(row))
			return true;
		root = cgperf_row_cgroup(row);
	}
	return false;
}

int print_snapshot_table(struct printer *printer, const struct cgperf_snapshot *snapshot,
			 const struct output_columns *columns)
{
	const struct options *options = printer->options;
	struct page page = { .snapshot = snapshot, .columns = columns };
	char missing[NUMBER_SIZE];
	size_t hidden;
	int r;

	page.room = terminal_columns(printer->out);
	page.own = shows_own_counts(snapshot, columns);
	page.named = is_for_script(&page) && !options->value[FLAG_FLAT] &&
		     needs_names(snapshot, !options->value[FLAG_TOP]);
	add_start(&page);
	if (add_body(&page, options) < 0)
		page.table.out_of_memory = true;
	hidden = fit_columns(&page.table, columns, options->value[FLAG_BY],
			     options->value[FLAG_EVENTS] || options->value[FLAG_RAW], printer->out);

	if (printer->printed > 0)
		putc('\n', printer->out);
	print_title(snapshot,
		    options->value[FLAG_TOTAL] ? ", totals"
		    : page.own		       ? ", own counts"
					       : "",
		    printer->out);
	r = table_print(&page.table, printer->out);
	if (printer->printed == 0) {
		print_hidden_columns(hidden, printer->out);
		print_event_notes(columns, printer->out);
	}
	print_losses(snapshot, printer->out);
	if (options->command == COMMAND_HISTORY && cgperf_snapshot_missing_ns(snapshot))
		print_line(printer->out, "! %s has no record here",
			   format_length(cgperf_snapshot_missing_ns(snapshot), missing));
	table_clear(&page.table);
	return r;
}
