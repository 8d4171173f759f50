/* SPDX-License-Identifier: MIT */
/* cgperfctl ps. */
#include "commands/commands.h"
#include "output/csv.h"
#include "output/process-list.h"
#include "output/table.h"
#include "util/terminal.h"

static int print_csv(const struct cgperf_process **list, const struct output_columns *columns)
{
	static const char *const fields[] = { "pid", "ppid", "threads", "state", "comm", "cgroup" };
	struct csv csv = { .out = stdout };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		csv_text(&csv, "%s", fields[i]);
	if (columns->count)
		csv_headings(&csv, columns);
	csv_end_row(&csv);
	for (; *list; list++) {
		csv_number(&csv, "%d", cgperf_process_pid(*list));
		csv_number(&csv, "%d", cgperf_process_ppid(*list));
		csv_number(&csv, "%u", cgperf_process_threads(*list));
		csv_text(&csv, "%s", cgperf_process_exited(*list) ? "exited" : "live");
		csv_text(&csv, "%s", cgperf_process_comm(*list));
		csv_text(&csv, "%s", cgperf_row_cgroup(cgperf_process_row(*list)));
		if (columns->count)
			csv_values(&csv, columns, cgperf_process_row(*list));
		csv_end_row(&csv);
	}
	return csv.out_of_memory ? complain_no_memory() : 0;
}

static void add_process(struct table *table, const struct cgperf_process *process,
			const struct output_columns *columns)
{
	table_cell(table, RIGHT, "%d", cgperf_process_pid(process));
	table_cell(table, RIGHT, "%d", cgperf_process_ppid(process));
	if (cgperf_process_exited(process))
		table_cell(table, RIGHT, "exited");
	else
		table_cell(table, RIGHT, "%u", cgperf_process_threads(process));
	table_cell(table, LEFT, "%s", cgperf_process_comm(process));
	table_values(table, columns, cgperf_process_row(process));
	table_cell(table, LEFT, "%s", cgperf_row_cgroup(cgperf_process_row(process)));
	table_end_row(table);
}

static int print_table(const struct cgperf_processes *processes, const struct cgperf_process **list,
		       const struct output_columns *columns)
{
	static const char *const numbers[] = { "PID", "PPID", "THREADS" };
	double duration_ns = (double)cgperf_processes_duration_ns(processes);
	auto_table struct table table = { 0 };
	char duration[NUMBER_SIZE];
	int r;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		table_cell(&table, RIGHT, "%s", numbers[i]);
	table_cell(&table, LEFT, "COMMAND");
	table_headings(&table, columns);
	table_cell(&table, LEFT, "CGROUP");
	table_end_row(&table);
	for (; *list; list++)
		add_process(&table, *list, columns);
	if (columns->count) {
		for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
			table_cell(&table, RIGHT, "%s", "");
		table_cell(&table, LEFT, "all, in %s", format_ns(duration_ns, duration));
		table_values(&table, columns, cgperf_processes_subtree(processes));
	}
	r = table_print(&table, stdout);
	print_event_notes(columns, stdout);
	return r;
}

static int print_processes(const struct cgperf_processes *processes, const struct options *options)
{
	auto_free const struct cgperf_process **list = NULL;
	auto_columns struct output_columns columns = { 0 };
	const char *by = options->value[FLAG_BY];
	const struct output_column *sort;

	if (output_columns_add_process_events(&columns, processes) < 0)
		return complain_no_memory();
	sort = by ? output_columns_find(&columns, by) : output_columns_default_sort(&columns);
	if (by && !sort)
		return complain(-EINVAL, "--by: no event has the key \"%s\"; see cgperfctl status",
				by);
	list = sort_processes(processes, sort, false);
	if (!list)
		return complain_no_memory();
	if (options->value[FLAG_CSV])
		return print_csv(list, &columns);
	return print_table(processes, list, &columns);
}

int command_ps(const struct options *options)
{
	CLEANUP(cgperf_client_free) struct cgperf_client *client = NULL;
	CLEANUP(cgperf_processes_free) struct cgperf_processes *processes = NULL;
	struct error error;
	int r = options_client(options, &client);

	if (r < 0)
		return r;
	r = cgperf_get_processes(client, options_query(options), &processes, &error);
	if (r < 0)
		return complain(r, "%s", error.text);
	if (!options->value[FLAG_JSON])
		return print_processes(processes, options);
	print_json(stdout, cgperf_processes_json(processes));
	return 0;
}
