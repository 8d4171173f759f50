/* SPDX-License-Identifier: MIT */
#include "views/past-processes.h"

#include <inttypes.h>
#include <math.h>

#include "names/name-index.h"
#include "output/csv.h"
#include "output/table.h"
#include "util/terminal.h"
#include "views/printer.h"
#include "views/process-list.h"

static void add_times(struct table *table, const struct cgperf_processes *processes,
		      const struct cgperf_row *row)
{
	double ns = row_cpu_ns(row), cpus = ns / (double)cgperf_processes_duration_ns(processes);
	char text[NUMBER_SIZE];

	table_cell(table, RIGHT, "%s", isfinite(cpus) ? format_real(cpus, text) : "-");
	table_cell(table, RIGHT, "%s", isnan(ns) ? "-" : format_ns(ns, text));
}

static void add_process(struct table *table, const struct cgperf_processes *processes,
			const struct cgperf_process *process, const struct name_index *names)
{
	const struct cgperf_row *row = cgperf_process_row(process);
	char text[NUMBER_SIZE];
	const char *exits;

	table_end_row(table);
	table_cell(table, RIGHT, "%s", format_pid(process, false, text));
	table_cell(table, RIGHT, "%s", format_pid(process, true, text));
	add_times(table, processes, row);
	exits = format_exits(process, text);
	table_cell(table, LEFT, *exits ? "%s (%s)" : "%s%s", cgperf_process_comm(process), exits);
	table_cell(table, LEFT, "%s", name_index_shorten(names, cgperf_row_cgroup(row)));
}

static void add_sum(struct table *table, const struct cgperf_processes *processes,
		    const struct cgperf_row *row, const char *name)
{
	table_end_row(table);
	table_cell(table, RIGHT, "%s", "");
	table_cell(table, RIGHT, "%s", "");
	add_times(table, processes, row);
	table_cell(table, LEFT, "%s", name);
}

int print_past_processes_table(const struct cgperf_processes *processes, FILE *out)
{
	static const char *const numbers[] = { "PID", "PPID", "CPUS", "CPU_CLOCK" };
	auto_name_index struct name_index names = { 0 };
	auto_table struct table table = { 0 };
	const struct cgperf_process *process;
	bool gathered = false;
	int r;

	for (size_t i = 0; (process = cgperf_processes_at(processes, i)); i++) {
		name_index_add(&names, cgperf_process_row(process));
		gathered |= cgperf_process_gathered(process);
	}
	if (name_index_finish(&names) < 0)
		return complain_no_memory();
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		table_cell(&table, RIGHT, "%s", numbers[i]);
	table_cell(&table, LEFT, "COMMAND");
	table_cell(&table, LEFT, "CGROUP");
	for (size_t i = 0; (process = cgperf_processes_at(processes, i)); i++)
		add_process(&table, processes, process, &names);
	add_sum(&table, processes, cgperf_processes_rest(processes), "the rest");
	add_sum(&table, processes, cgperf_processes_subtree(processes), "all");
	print_title(cgperf_processes_heading(processes), "", out);
	r = table_print(&table, out);
	if (gathered)
		print_line(out, "- a row with no PID gathers the smaller processes of one name");
	return r;
}

static void end_row(struct csv *csv, const struct cgperf_row *row)
{
	uint64_t ns;

	csv_text(csv, "%s", cgperf_row_cgroup(row));
	csv_name(csv, row);
	if (cgperf_row_count(row, CGPERF_DELTA, "cpu_clock", &ns) == 0)
		csv_number(csv, "%" PRIu64, ns);
	else
		csv_real(csv, NAN);
	csv_end_row(csv);
}

static void write_process(struct csv *csv, const struct cgperf_process *process)
{
	if (cgperf_process_gathered(process))
		csv_number(csv, ",,gathered");
	else
		csv_number(csv, "%d,%d,%s", cgperf_process_pid(process),
			   cgperf_process_ppid(process),
			   cgperf_process_exited(process) ? "exited" : "live");
	csv_number(csv, "%" PRIu64, cgperf_process_exits(process));
	csv_text(csv, "%s", cgperf_process_comm(process));
	end_row(csv, cgperf_process_row(process));
}

int print_past_processes_csv(const struct cgperf_processes *processes, FILE *out)
{
	const struct cgperf_snapshot *heading = cgperf_processes_heading(processes);
	const struct cgperf_process *process;
	struct csv csv = { .out = out };

	fputs("time,seq,interval_ns,pid,ppid,state,exits,comm,cgroup,name,cpu_clock\n", out);
	for (size_t i = 0; (process = cgperf_processes_at(processes, i)); i++) {
		csv_interval(&csv, heading);
		write_process(&csv, process);
	}
	csv_interval(&csv, heading);
	csv_number(&csv, ",,rest,,");
	end_row(&csv, cgperf_processes_rest(processes));
	return csv.out_of_memory ? complain_no_memory() : 0;
}
