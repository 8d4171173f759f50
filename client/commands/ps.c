/* SPDX-License-Identifier: MIT */
/* cgperfctl ps. */
#include "commands/commands.h"
#include "names/resolve.h"
#include "output/csv.h"
#include "output/fit.h"
#include "util/terminal.h"
#include "views/coverage.h"
#include "views/past-processes.h"
#include "views/process-list.h"

static const char *cgroup_name(const struct cgperf_process *process, const struct name_index *names)
{
	return name_index_shorten(names, cgperf_row_cgroup(cgperf_process_row(process)));
}

static int print_csv(const struct cgperf_process **list, const struct output_columns *columns,
		     const struct name_index *names)
{
	static const char *const fields[] = { "pid", "ppid", "threads", "state", "comm", "cgroup" };
	struct csv csv = { .out = stdout };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		csv_text(&csv, "%s", fields[i]);
	if (columns->count)
		csv_headings(&csv, columns);
	csv_text(&csv, "name");
	csv_end_row(&csv);
	for (; *list; list++) {
		const char *name = cgroup_name(*list, names);

		csv_number(&csv, "%d", cgperf_process_pid(*list));
		csv_number(&csv, "%d", cgperf_process_ppid(*list));
		csv_number(&csv, "%u", cgperf_process_threads(*list));
		csv_text(&csv, "%s", cgperf_process_exited(*list) ? "exited" : "live");
		csv_text(&csv, "%s", cgperf_process_comm(*list));
		csv_text(&csv, "%s", cgperf_row_cgroup(cgperf_process_row(*list)));
		if (columns->count)
			csv_values(&csv, columns, cgperf_process_row(*list));
		csv_text(&csv, "%s", name[0] == '/' ? "" : name);
		csv_end_row(&csv);
	}
	return csv.out_of_memory ? complain_no_memory() : 0;
}

static void add_process(struct table *table, const struct cgperf_process *process,
			const struct output_columns *columns, const struct name_index *names)
{
	table_cell(table, RIGHT, "%d", cgperf_process_pid(process));
	table_cell(table, RIGHT, "%d", cgperf_process_ppid(process));
	if (cgperf_process_exited(process))
		table_cell(table, RIGHT, "exited");
	else
		table_cell(table, RIGHT, "%u", cgperf_process_threads(process));
	table_cell(table, LEFT, "%s", cgperf_process_comm(process));
	table_values(table, columns, cgperf_process_row(process));
	table_cell(table, LEFT, "%s", cgroup_name(process, names));
	table_end_row(table);
}

static int print_table(const struct cgperf_processes *processes, const struct cgperf_process **list,
		       const struct output_columns *columns, const struct name_index *names,
		       const struct options *options)
{
	static const char *const numbers[] = { "PID", "PPID", "THREADS" };
	double duration_ns = (double)cgperf_processes_duration_ns(processes);
	auto_table struct table table = { 0 };
	char duration[NUMBER_SIZE];
	size_t hidden;
	int r;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		table_cell(&table, RIGHT, "%s", numbers[i]);
	table_cell(&table, LEFT, "COMMAND");
	table_headings(&table, columns);
	table_cell(&table, LEFT, "CGROUP");
	table_end_row(&table);
	for (; *list; list++)
		add_process(&table, *list, columns, names);
	if (columns->count) {
		for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
			table_cell(&table, RIGHT, "%s", "");
		table_cell(&table, LEFT, "all, in %s", format_ns(duration_ns, duration));
		table_values(&table, columns, cgperf_processes_subtree(processes));
	}
	hidden = fit_columns(&table, columns, options->value[FLAG_BY], options->value[FLAG_EVENTS],
			     stdout);
	r = table_print(&table, stdout);
	print_hidden_columns(hidden, stdout);
	print_event_notes(columns, stdout);
	return r;
}

/* A script that reads the table gets paths. */
static bool shows_names(const struct options *options)
{
	return options->value[FLAG_CSV] || terminal_columns(stdout) != SIZE_MAX;
}

/* The list has no labels. Without them it is no less true, so a failure to get them is not told. */
static int get_names(struct cgperf_client *client, const struct options *options,
		     struct name_index *names)
{
	auto_query_list struct query_list query = { 0 };

	query_list_copy(&query, &options->query, "cgroup=");
	query_list_add(&query, "now=1");
	fetch_names(client, &query, names, NULL);
	return name_index_finish(names);
}

static int print_present(struct cgperf_client *client, const struct cgperf_processes *processes,
			 const struct options *options)
{
	auto_name_index struct name_index names = { 0 };
	auto_free const struct cgperf_process **list = NULL;
	auto_columns struct output_columns columns = { 0 };
	const struct output_column *sort;
	struct error error;

	if (output_columns_add_process_events(&columns, processes) < 0 ||
	    (shows_names(options) && get_names(client, options, &names) < 0))
		return complain_no_memory();
	if (output_columns_choose_sort(&columns, options->value[FLAG_BY], &sort, &error) < 0)
		return complain(-EINVAL, "%s", error.text);
	list = sort_processes(processes, sort, false);
	if (!list)
		return complain_no_memory();
	if (options->value[FLAG_CSV])
		return print_csv(list, &columns, &names);
	return print_table(processes, list, &columns, &names, options);
}

static int print_past(const struct cgperf_processes *processes, const struct options *options)
{
	if (options->value[FLAG_CSV])
		return print_past_processes_csv(processes, stdout);
	return print_past_processes_table(processes, stdout);
}

int command_ps(const struct options *options, struct cgperf_client *client)
{
	CLEANUP(cgperf_processes_free) struct cgperf_processes *processes = NULL;
	struct error error;
	int r = cgperf_get_processes(client, options_query(options), &processes, &error);

	if (r < 0)
		return complain_of_request(r, &error);
	if (cgperf_processes_heading(processes))
		notice_coverage(cgperf_processes_heading(processes));
	if (options->value[FLAG_JSON]) {
		print_json(stdout, cgperf_processes_json(processes));
		return 0;
	}
	return cgperf_processes_heading(processes) ? print_past(processes, options)
						   : print_present(client, processes, options);
}
