/* SPDX-License-Identifier: MIT */
/* The matrix of waits, the totals of the workloads, and the busiest processes. */
#include <math.h>

#include "report/print.h"
#include "report/rank.h"
#include "views/process-list.h"

#define ROWS_LISTED 15
#define ROW_SHARE_MIN 0.0001
#define SHADES 5

/* The root lets a tenth of the largest wait be seen. */
static void print_shaded_cell(struct page *page, double ns, double largest_ns)
{
	int shade = largest_ns > 0 ? (int)lround(SHADES * sqrt(ns / largest_ns)) : 0;

	html_markup(&page->html, "<td class='n s%d'>", shade);
	html_ns(&page->html, ns);
}

static void print_waiter(struct page *page, size_t row, double largest_ns)
{
	const struct matrix *matrix = &page->report->matrix;
	int workload = matrix->rows[row];
	const double *behind_ns = matrix->waiters[workload].behind_ns;
	double all_ns = page->report->series.tracks[workload].usage.of[MEASURE_WAITED];
	double rest_ns = all_ns - behind_ns[HOLDER_ITSELF] - behind_ns[HOLDER_IDLE];

	html_markup(&page->html, "<tr><th scope=row>");
	print_workload(page, workload);
	for (size_t i = 0; i < matrix->column_count; i++) {
		if (matrix->columns[i] == workload)
			html_markup(&page->html, "<td class=void>");
		else
			print_shaded_cell(page, matrix->ns[row][i], largest_ns);
		rest_ns -= matrix->ns[row][i];
	}
	html_ns_cell(&page->html, MAX(rest_ns, 0));
	html_ns_cell(&page->html, behind_ns[HOLDER_ITSELF]);
	html_ns_cell(&page->html, behind_ns[HOLDER_IDLE]);
	html_ns_cell(&page->html, all_ns);
	html_markup(&page->html, "\n");
}

static void print_matrix_table(struct page *page)
{
	const struct matrix *matrix = &page->report->matrix;
	double largest_ns = 0;

	html_markup(&page->html,
		    "<p class=aside>For how long each row waited for a CPU that each column held, "
		    "over the whole span. The longer, the stronger the colour.</p>"
		    "<div class=scroll><table class=matrix><thead><tr><th>waited ↓ behind →");
	for (size_t i = 0; i < matrix->column_count; i++) {
		html_markup(&page->html, "<th scope=col class=holder>");
		print_workload(page, matrix->columns[i]);
		for (size_t row = 0; row < matrix->row_count; row++)
			largest_ns = MAX(largest_ns, matrix->ns[row][i]);
	}
	html_markup(&page->html, "<th class=n>others, or unknown<th class=n>itself"
				 "<th class=n>a CPU waking<th class=n>in all<tbody>\n");
	for (size_t row = 0; row < matrix->row_count; row++)
		print_waiter(page, row, largest_ns);
	html_markup(&page->html, "</table></div>");
}

void print_matrix(struct page *page)
{
	const char *lack = measure_lack(page->report->span, MEASURE_WAITED);

	html_markup(&page->html, "<section id=matrix><h2>Who delayed whom</h2>");
	if (lack)
		html_element(&page->html, "p class=absent", "Not measured: cpu-wait (%s).", lack);
	else if (page->report->matrix.row_count == 0)
		html_element(&page->html, "p class=absent", "Nobody waited for a CPU.");
	else
		print_matrix_table(page);
	html_markup(&page->html, "</section>\n");
}

static void print_usage(struct page *page, const struct usage *usage)
{
	const struct series *series = &page->report->series;

	html_real_cell(&page->html, series_mean(series, usage, MEASURE_RAN), false);
	for (enum measure measure = 0; measure < TIME_MEASURES; measure++)
		html_ns_cell(&page->html,
			     series->measured_ns[measure] > 0 ? usage->of[measure] : NAN);
	if (!isnan(usage_ipc(&series->usage)))
		html_real_cell(&page->html, usage_ipc(usage), usage->estimated);
	html_markup(&page->html, "\n");
}

static double busy_ns(const struct usage *usage)
{
	double ns = 0;

	for (enum measure measure = 0; measure < TIME_MEASURES; measure++)
		ns += usage->of[measure];
	return ns;
}

/* `scores` is above 0 for those that are not listed. */
static void print_rest(struct page *page, const double *scores)
{
	const struct series *series = &page->report->series;
	struct usage rest = { .estimated = series->usage.estimated };
	size_t count = 0;

	for (size_t i = 0; i < series->track_count; i++) {
		count += scores[i] > 0;
		for (enum measure measure = 0; scores[i] > 0 && measure < MEASURES; measure++)
			rest.of[measure] += series->tracks[i].usage.of[measure];
	}
	if (count == 0)
		return;
	html_markup(&page->html, "<tr><th scope=row>%zu more", count);
	print_usage(page, &rest);
}

void print_totals(struct page *page)
{
	const struct series *series = &page->report->series;
	auto_free double *scores = calloc(series->track_count + 1, sizeof(*scores));
	int workload;

	page->html.out_of_memory |= !scores;
	if (!scores)
		return;
	for (size_t i = 0; i < series->track_count; i++)
		scores[i] = busy_ns(&series->tracks[i].usage);
	html_markup(&page->html,
		    "<section id=totals><h2>Totals</h2><div class=scroll><table><thead><tr><th>");
	html_text(&page->html, "%s",
		  page->report->source->options->value[FLAG_GROUP_BY] ?: "Pod or service");
	html_markup(&page->html,
		    "<th class=n>Mean CPUs<th class=n>Ran<th class=n>Waited<th class=n>Throttled"
		    "<th class=n>Blocked%s<tbody>\n",
		    isnan(usage_ipc(&series->usage)) ? "" : "<th class=n>IPC");
	for (size_t i = 0;
	     i < ROWS_LISTED && (workload = take_highest(scores, series->track_count)) >= 0; i++) {
		html_markup(&page->html, "<tr><th scope=row>");
		print_workload(page, workload);
		print_usage(page, &series->tracks[workload].usage);
	}
	print_rest(page, scores);
	html_markup(&page->html, "<tr class=sum><th scope=row>in all");
	print_usage(page, &series->usage);
	html_markup(&page->html, "</table></div>");
	html_markup(&page->html, "</section>\n");
}

static void print_cpu_time(struct page *page, double ns)
{
	html_real_cell(&page->html, ns / (double)cgperf_snapshot_interval_ns(page->report->span),
		       false);
	html_ns_cell(&page->html, ns);
}

static void print_process(struct page *page, const struct cgperf_process *process)
{
	const char *path = cgperf_row_cgroup(cgperf_process_row(process)), *exits;
	char text[NUMBER_SIZE];

	html_markup(&page->html, "<tr><th scope=row>");
	html_element(&page->html, "code", "%s", cgperf_process_comm(process));
	print_cpu_time(page, row_cpu_ns(cgperf_process_row(process)));
	html_markup(&page->html, "<td class=name>");
	print_cgroup(page, &page->report->whole.findings.names, path);
	html_markup(&page->html, "<td class=pid>");
	html_text(&page->html, "%s",
		  cgperf_process_gathered(process) ? "smaller ones"
						   : format_pid(process, false, text));
	exits = format_exits(process, text);
	html_text(&page->html, "%s%s", *exits ? ", " : "", exits);
}

static void print_process_table(struct page *page, const struct cgperf_processes *processes)
{
	double all_ns = row_cpu_ns(cgperf_processes_subtree(processes)), rest_ns = all_ns;

	html_markup(&page->html,
		    "<div class=scroll><table><thead><tr><th>Command<th class=n>Mean CPUs"
		    "<th class=n>Ran<th class=name>Cgroup<th>PID<tbody>\n");
	for (size_t i = 0; i < MIN(cgperf_processes_count(processes), ROWS_LISTED); i++) {
		const struct cgperf_process *process = cgperf_processes_at(processes, i);
		double ns = row_cpu_ns(cgperf_process_row(process));

		if (ns < ROW_SHARE_MIN * all_ns)
			break;
		print_process(page, process);
		rest_ns -= ns;
	}
	html_markup(&page->html, "<tr><th scope=row>the rest");
	print_cpu_time(page, rest_ns);
	html_markup(&page->html, "<td><td><tr class=sum><th scope=row>in all");
	print_cpu_time(page, all_ns);
	html_markup(&page->html, "<td><td></table></div>");
}

void print_processes(struct page *page)
{
	const struct report *report = page->report;

	html_markup(&page->html, "<section id=processes><h2>The busiest processes</h2>");
	if (report->whole.processes)
		print_process_table(page, report->chosen_processes ?: report->whole.processes);
	else
		html_element(&page->html, "p class=absent", "Not available: %s.",
			     report->whole.no_processes.text);
	html_markup(&page->html, "</section>\n");
}
