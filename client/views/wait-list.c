/* SPDX-License-Identifier: MIT */
#include "views/wait-list.h"

#include <inttypes.h>

#include "names/group-name.h"
#include "names/name-index.h"
#include "output/csv.h"
#include "output/table.h"
#include "util/terminal.h"
#include "views/printer.h"

static const char *name_of(const struct cgperf_row *side, const struct cgperf_snapshot *heading,
			   const struct name_index *names, char text[SHORT_NAME_SIZE])
{
	if (cgperf_snapshot_group_by(heading, 0))
		return group_name(side, heading, text);
	return name_index_shorten(names, cgperf_row_cgroup(side));
}

/* Cgroups that lack the labels have nothing in common, so "(none)" is never behind itself. */
static bool is_itself(const struct cgperf_row *waiter, const struct cgperf_row *holder,
		      const struct cgperf_snapshot *heading)
{
	return compare_subjects(waiter, holder, heading) == 0 &&
	       (*cgperf_row_cgroup(waiter) || cgperf_row_label_name(waiter, 0));
}

static void add_wait(struct table *table, const struct cgperf_wait *wait,
		     const struct cgperf_snapshot *heading, const struct name_index *names)
{
	const struct cgperf_row *waiter = cgperf_wait_waiter(wait),
				*holder = cgperf_wait_holder(wait);
	double interval_ns = (double)cgperf_snapshot_interval_ns(heading);
	double ns = (double)cgperf_wait_ns(wait);
	char text[SHORT_NAME_SIZE];

	table_end_row(table);
	table_cell(table, RIGHT, "%s", format_ns(ns, text));
	table_cell(table, RIGHT, "%s", interval_ns > 0 ? format_real(ns / interval_ns, text) : "-");
	table_cell(table, LEFT, "%s", name_of(waiter, heading, names, text));
	if (!holder)
		table_cell(table, LEFT, "%s", cgperf_wait_behind(wait));
	else if (is_itself(waiter, holder, heading))
		table_cell(table, LEFT, "itself");
	else
		table_cell(table, LEFT, "%s", name_of(holder, heading, names, text));
}

int print_waits_table(const struct cgperf_waits *waits, FILE *out)
{
	const struct cgperf_snapshot *heading = cgperf_waits_heading(waits);
	auto_name_index struct name_index names = { 0 };
	auto_table struct table table = { 0 };
	const struct cgperf_wait *wait;
	char text[SHORT_NAME_SIZE];

	for (size_t i = 0; (wait = cgperf_waits_at(waits, i)); i++) {
		name_index_add(&names, cgperf_wait_waiter(wait));
		name_index_add(&names, cgperf_wait_holder(wait));
	}
	if (name_index_finish(&names) < 0)
		return complain_no_memory();
	table_cell(&table, RIGHT, "CPU_WAIT");
	table_cell(&table, RIGHT, "WAITING");
	table_cell(&table, LEFT, "%s", subject_heading(heading, text));
	table_cell(&table, LEFT, "BEHIND");
	for (size_t i = 0; (wait = cgperf_waits_at(waits, i)); i++)
		add_wait(&table, wait, heading, &names);
	print_title(heading, "", out);
	return table_print(&table, out);
}

static void write_wait(struct csv *csv, const struct cgperf_wait *wait,
		       const struct cgperf_snapshot *heading)
{
	bool grouped = cgperf_snapshot_group_by(heading, 0);

	csv_interval(csv, heading);
	if (!grouped)
		csv_text(csv, "%s", cgperf_wait_cgroup(wait));
	csv_group_labels(csv, heading, cgperf_wait_waiter(wait));
	csv_group_labels(csv, heading, cgperf_wait_holder(wait));
	csv_text(csv, "%s", cgperf_wait_behind(wait));
	csv_number(csv, "%" PRIu64, cgperf_wait_ns(wait));
	if (!grouped) {
		csv_name(csv, cgperf_wait_waiter(wait));
		csv_name(csv, cgperf_wait_holder(wait));
	}
	csv_end_row(csv);
}

int print_waits_csv(const struct cgperf_waits *waits, FILE *out)
{
	const struct cgperf_snapshot *heading = cgperf_waits_heading(waits);
	struct csv csv = { .out = out };
	const struct cgperf_wait *wait;

	csv_number(&csv, "time,seq,interval_ns");
	csv_group_headings(&csv, heading, "");
	csv_group_headings(&csv, heading, "behind_");
	csv_number(&csv, "%s",
		   cgperf_snapshot_group_by(heading, 0) ? "behind,ns"
							: "cgroup,behind,ns,name,behind_name");
	csv_end_row(&csv);
	for (size_t i = 0; (wait = cgperf_waits_at(waits, i)); i++)
		write_wait(&csv, wait, heading);
	return csv.out_of_memory ? complain_no_memory() : 0;
}
