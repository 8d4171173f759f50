/* SPDX-License-Identifier: MIT */
#include "output/wait-list.h"

#include <inttypes.h>

#include "output/csv.h"
#include "output/printer.h"
#include "output/table.h"
#include "util/terminal.h"

static void add_wait(struct table *table, const struct cgperf_wait *wait, uint64_t interval_ns)
{
	const char *cgroup = cgperf_wait_cgroup(wait), *behind = cgperf_wait_behind(wait);
	double ns = (double)cgperf_wait_ns(wait);
	char text[NUMBER_SIZE];

	table_cell(table, RIGHT, "%s", format_ns(ns, text));
	table_cell(table, RIGHT, "%s",
		   interval_ns ? format_real(ns / (double)interval_ns, text) : "-");
	table_cell(table, LEFT, "%s", cgroup);
	table_cell(table, LEFT, "%s", streq(behind, cgroup) ? "itself" : behind);
	table_end_row(table);
}

int print_waits_table(const struct cgperf_waits *waits, FILE *out)
{
	const struct cgperf_snapshot *heading = cgperf_waits_heading(waits);
	auto_table struct table table = { 0 };
	const struct cgperf_wait *wait;

	table_cell(&table, RIGHT, "CPU_WAIT");
	table_cell(&table, RIGHT, "WAITING");
	table_cell(&table, LEFT, "CGROUP");
	table_cell(&table, LEFT, "BEHIND");
	table_end_row(&table);
	for (size_t i = 0; (wait = cgperf_waits_at(waits, i)); i++)
		add_wait(&table, wait, cgperf_snapshot_interval_ns(heading));
	print_title(heading, "", out);
	return table_print(&table, out);
}

int print_waits_csv(const struct cgperf_waits *waits, FILE *out)
{
	struct csv csv = { .out = out };
	const struct cgperf_wait *wait;

	fputs("time,seq,interval_ns,cgroup,behind,ns\n", out);
	for (size_t i = 0; (wait = cgperf_waits_at(waits, i)); i++) {
		csv_interval(&csv, cgperf_waits_heading(waits));
		csv_text(&csv, "%s", cgperf_wait_cgroup(wait));
		csv_text(&csv, "%s", cgperf_wait_behind(wait));
		csv_number(&csv, "%" PRIu64, cgperf_wait_ns(wait));
		csv_end_row(&csv);
	}
	return csv.out_of_memory ? complain_no_memory() : 0;
}
