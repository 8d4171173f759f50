/* SPDX-License-Identifier: MIT */
/* The numbers that a verdict rests on. */
#include <math.h>

#include "output/table.h"
#include "util/terminal.h"
#include "views/process-list.h"
#include "why/print.h"

static void start_time(struct table *table, const char *what, double ns)
{
	char text[NUMBER_SIZE];

	table_end_row(table);
	table_cell(table, LEFT, "  %s", what);
	table_cell(table, RIGHT, "%s", isnan(ns) ? "-" : format_ns(ns, text));
}

static void add_ran(struct table *table, const struct facts *facts)
{
	double cpus = usage_cpus(&facts->now), before = usage_cpus(&facts->before);
	char text[3][NUMBER_SIZE];

	start_time(table, "ran", facts->now.of[MEASURE_RAN]);
	if (isnan(cpus))
		return;
	if (isnan(before))
		table_cell(table, LEFT, "%s CPUs", format_real(cpus, text[0]));
	else
		table_cell(table, LEFT, "%s CPUs; %s in the %s before", format_real(cpus, text[0]),
			   format_real(before, text[1]),
			   format_ns(facts->before.interval_ns, text[2]));
}

static void add_waited(struct table *table, const struct facts *facts)
{
	double long_waits = facts->now.of[MEASURE_LONG_WAITS];
	char count[NUMBER_SIZE], length[NUMBER_SIZE];

	start_time(table, "waited for a CPU", facts->now.of[MEASURE_WAITED]);
	if (!isnan(long_waits) && facts->long_wait_ns > 0)
		table_cell(table, LEFT, "%s wait%s of %s or more", format_count(long_waits, count),
			   long_waits == 1 ? "" : "s", format_ns(facts->long_wait_ns, length));
}

/* `members` is above 1 for a group of cgroups. */
static void add_holder(struct table *table, const struct facts *facts, double ns, const char *who,
		       size_t members)
{
	char share[NUMBER_SIZE], group[NUMBER_SIZE] = "";

	if (ns == 0)
		return;
	if (members > 1)
		snprintf(group, sizeof(group), "%zu cgroups in ", members);
	start_time(table, "", ns);
	table_cell(table, LEFT, "%4s behind %s%s", format_share(ns, facts_waited_ns(facts), share),
		   group, who);
}

const char *describe_holder(enum holder holder)
{
	static const char *const words[HOLDERS] = {
		[HOLDER_ITSELF] = "its own threads",
		[HOLDER_IDLE] = "nobody: an idle CPU was waking",
		[HOLDER_OTHER] = "cgroups too small to keep apart",
		[HOLDER_UNKNOWN] = "tasks that are not known",
	};

	return words[holder];
}

static void add_holders(struct table *table, const struct facts *facts,
			const struct name_index *names)
{
	double rest_ns = 0;

	for (size_t i = 0; i < facts->culprits.count; i++) {
		const struct culprit *culprit = &facts->culprits.items[i];

		if (i < CULPRITS_LISTED)
			add_holder(table, facts, culprit->ns,
				   name_index_shorten(names, culprit->path), culprit->members);
		else
			rest_ns += culprit->ns;
	}
	add_holder(table, facts, rest_ns, "the other neighbours", 1);
	for (enum holder holder = HOLDER_ITSELF; holder < HOLDERS; holder++)
		add_holder(table, facts, facts->behind_ns[holder], describe_holder(holder), 1);
}

static void add_ratio(struct table *table, const struct facts *facts, const char *what,
		      double (*ratio_of)(const struct usage *usage))
{
	double now = ratio_of(&facts->now), before = ratio_of(&facts->before);
	char text[NUMBER_SIZE];

	if (isnan(now))
		return;
	table_end_row(table);
	table_cell(table, LEFT, "  %s", what);
	table_cell(table, RIGHT, "%s%s", facts->now.estimated ? "~" : "", format_real(now, text));
	if (!isnan(before))
		table_cell(table, LEFT, "%s%s before", facts->before.estimated ? "~" : "",
			   format_real(before, text));
}

int print_evidence(const struct facts *facts, const struct name_index *names, FILE *out)
{
	auto_table struct table table = { 0 };

	add_ran(&table, facts);
	add_waited(&table, facts);
	add_holders(&table, facts, names);
	start_time(&table, "throttled", facts->now.of[MEASURE_THROTTLED]);
	start_time(&table, "blocked on I/O", facts->now.of[MEASURE_BLOCKED]);
	add_ratio(&table, facts, "IPC", usage_ipc);
	add_ratio(&table, facts, "cache MPKI", usage_mpki);
	return table_print(&table, out);
}

static void add_process(struct table *table, const struct cgperf_process *process,
			const char *owner, const struct name_index *names)
{
	const struct cgperf_row *row = cgperf_process_row(process);
	char text[NUMBER_SIZE], pid[NUMBER_SIZE];
	const char *exits;

	table_end_row(table);
	table_cell(table, RIGHT, "  %s",
		   isnan(row_cpu_ns(row)) ? "-" : format_ns(row_cpu_ns(row), text));
	table_cell(table, LEFT, "%s", cgperf_process_comm(process));
	exits = format_exits(process, text);
	if (cgperf_process_gathered(process))
		table_cell(table, LEFT, "smaller ones%s%s", *exits ? ", " : "", exits);
	else
		table_cell(table, LEFT, "pid %s%s%s", format_pid(process, false, pid),
			   *exits ? ", " : "", exits);
	if (!streq(cgperf_row_cgroup(row), owner))
		table_cell(table, LEFT, "in %s", name_index_shorten(names, cgperf_row_cgroup(row)));
}

int print_suspects(const struct finding *finding, const struct name_index *names, FILE *out)
{
	const char *owner = finding->facts.cgroup;
	auto_table struct table table = { 0 };

	if (finding->process_count == 0)
		return 0;
	if (finding->verdict.cause == CAUSE_NEIGHBOUR)
		owner = finding->facts.culprits.items->path;
	for (size_t i = 0; i < finding->process_count; i++)
		add_process(&table, finding->processes[i], owner, names);
	putc('\n', out);
	print_line(out,
		   "The busiest processes of %s, by CPU time:", name_index_shorten(names, owner));
	return table_print(&table, out);
}
