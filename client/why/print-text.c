/* SPDX-License-Identifier: MIT */
/* Findings in plain sentences. */
#include <math.h>

#include "output/table.h"
#include "util/path.h"
#include "util/terminal.h"
#include "views/coverage.h"
#include "why/print.h"

#define NS(ns) format_ns((ns), (char[NUMBER_SIZE]){ 0 })
#define REAL(value) format_real((value), (char[NUMBER_SIZE]){ 0 })

static const struct {
	const char *by;	  /* "held up by ..." */
	const char *lost; /* "lost 2s ..." */
} words[DELAY_CAUSES] = {
	[CAUSE_NEIGHBOUR] = { NULL, "waiting for a CPU behind neighbours" },
	[CAUSE_LIMIT] = { "a CPU limit", "to its own CPU limit or an ancestor's" },
	[CAUSE_ITSELF] = { "its own threads", "waiting for a CPU behind its own threads" },
	[CAUSE_IO] = { "I/O", "blocked on I/O" },
	[CAUSE_UNNAMED] = { "tasks that cannot be named", "behind tasks that cannot be named" },
};

const char *describe_loss(enum cause cause)
{
	return words[cause].lost;
}

char *describe_cause(const struct finding *finding, const struct name_index *names)
{
	const struct facts *facts = &finding->facts;
	const struct culprit *first = facts->culprits.items;
	const char *name, *more;

	if (finding->verdict.cause != CAUSE_NEIGHBOUR)
		return terminal_format("%s", words[finding->verdict.cause].by);
	name = name_index_shorten(names, first->path);
	more = 2 * first->ns > facts->behind_ns[HOLDER_NEIGHBOUR] ? "" : " and others";
	if (first->members > 1)
		return terminal_format("%zu cgroups in %s%s", first->members, name, more);
	/* An ancestor stands for its own tasks, such as the kernel's threads in the root. */
	return terminal_format("%s%s%s",
			       path_below(facts->cgroup, first->path) ? "the tasks of " : "", name,
			       more);
}

static int say_held_up(const struct finding *finding, const struct name_index *names, FILE *out)
{
	const struct verdict *verdict = &finding->verdict;
	double ran_ns = finding->facts.now.of[MEASURE_RAN];
	auto_free char *cause = describe_cause(finding, names);
	char ran[2 * NUMBER_SIZE] = "";

	if (!cause)
		return complain_no_memory();
	if (!isnan(ran_ns))
		snprintf(ran, sizeof(ran), "ran for %s, and ", NS(ran_ns));
	print_line(out, "%s was held up by %s.", name_index_shorten(names, finding->facts.cgroup),
		   cause);
	print_line(out, "It %slost %s %s.", ran, NS(verdict->by_cause_ns[verdict->cause]),
		   words[verdict->cause].lost);
	for (enum cause also = 0; also < DELAY_CAUSES; also++)
		if (verdict->also[also])
			print_line(out, "It also lost %s %s.", NS(verdict->by_cause_ns[also]),
				   words[also].lost);
	return 0;
}

static void say_not_held_up(const struct finding *finding, const char *name, FILE *out)
{
	const struct facts *facts = &finding->facts;
	const struct verdict *verdict = &finding->verdict;
	double ran_ns = facts->now.of[MEASURE_RAN];

	if (verdict->cause == CAUSE_UNMEASURED)
		print_line(out, "Cannot tell whether %s was held up: not every wait is measured.",
			   name);
	else if (verdict->ipc_fell)
		print_line(out, "%s was not kept waiting, but it ran more slowly.", name);
	else if (ran_ns == 0)
		print_line(out, "%s did not run, and nothing held it up in a wait that has ended.",
			   name);
	else if (isnan(ran_ns))
		print_line(out, "%s: nothing held it up.", name);
	else
		print_line(out, "%s ran for %s, and nothing held it up.", name, NS(ran_ns));
	if (verdict->cpus_fell)
		print_line(out, "%s CPU use fell from %s to %s CPUs.",
			   verdict->cause == CAUSE_NONE && !verdict->ipc_fell
				   ? "It simply did less work: its"
				   : "Its",
			   REAL(usage_cpus(&facts->before)), REAL(usage_cpus(&facts->now)));
}

static void say_ipc_fell(const struct facts *facts, FILE *out)
{
	const char *about = facts->now.estimated || facts->before.estimated ? "about " : "";
	double mpki = usage_mpki(&facts->now), mpki_before = usage_mpki(&facts->before);

	print_line(out, "Its instructions per cycle fell from %s%s to %s.", about,
		   REAL(usage_ipc(&facts->before)), REAL(usage_ipc(&facts->now)));
	if (!isnan(mpki + mpki_before))
		print_line(out, "Its cache misses per thousand instructions went from %s%s to %s.",
			   about, REAL(mpki_before), REAL(mpki));
}

static void print_window(const struct replies *replies, FILE *out)
{
	char span[SPAN_TEXT_SIZE];

	print_line(out, "In %s%s:", describe_span(replies->subject, span),
		   replies_fall_short(replies) ? " (less is kept than was asked for)" : "");
}

static int print_cgroup(const struct findings *findings, const struct name_index *names, FILE *out)
{
	const struct finding *finding = findings->items;

	if (!verdict_is_held_up(&finding->verdict))
		say_not_held_up(finding, name_index_shorten(names, finding->facts.cgroup), out);
	else if (say_held_up(finding, names, out) < 0)
		return -ENOMEM;
	if (finding->verdict.ipc_fell)
		say_ipc_fell(&finding->facts, out);
	putc('\n', out);
	print_window(findings->replies, out);
	return print_evidence(&finding->facts, names, out);
}

static void add_victim(struct table *table, const struct finding *finding,
		       const struct name_index *names)
{
	auto_free char *cause = describe_cause(finding, names);
	double ran_ns = finding->facts.now.of[MEASURE_RAN];

	table->out_of_memory |= !cause;
	table_end_row(table);
	table_cell(table, RIGHT, "%s", isnan(ran_ns) ? "-" : NS(ran_ns));
	table_cell(table, RIGHT, "%s", NS(finding->verdict.delay_ns));
	table_cell(table, LEFT, "%s", name_index_shorten(names, finding->facts.cgroup));
	if (finding->process_count)
		table_cell(table, LEFT, "%s (%s)", cause ?: "",
			   cgperf_process_comm(finding->processes[0]));
	else
		table_cell(table, LEFT, "%s", cause ?: "");
}

static bool measures_every_wait(const struct cgperf_snapshot *snapshot)
{
	for (enum measure measure = MEASURE_WAITED; measure < TIME_MEASURES; measure++)
		if (measure_lack(snapshot, measure))
			return false;
	return true;
}

static int print_host(const struct findings *findings, const struct name_index *names, FILE *out)
{
	auto_table struct table table = { 0 };
	int r;

	print_window(findings->replies, out);
	if (findings->count == 0) {
		print_line(out,
			   measures_every_wait(findings->replies->subject)
				   ? "No cgroup was held up."
				   : "Cannot tell who was held up: not every wait is measured.");
		return 0;
	}
	table_cell(&table, RIGHT, "RAN");
	table_cell(&table, RIGHT, "LOST");
	table_cell(&table, LEFT, "CGROUP");
	table_cell(&table, LEFT, "HELD UP BY");
	for (size_t i = 0; i < findings->count; i++)
		add_victim(&table, &findings->items[i], names);
	r = table_print(&table, out);
	if (findings->left_out)
		print_line(out, "And %zu more, which --top can list.", findings->left_out);
	return r;
}

/* Events that are lacking for the same reason share a line. */
static void print_lacks(const struct cgperf_snapshot *snapshot, FILE *out)
{
	char events[128], *end = events;

	for (enum measure measure = 0; measure < TIME_MEASURES; measure++) {
		const char *lack = measure_lack(snapshot, measure);
		const char *next =
			measure + 1 < TIME_MEASURES ? measure_lack(snapshot, measure + 1) : NULL;

		if (!lack)
			continue;
		end = stpcpy(stpcpy(end, end > events ? ", " : ""), measure_infos[measure].name);
		if (next && streq(lack, next))
			continue;
		print_line(out, "Not measured: %s (%s).", events, lack);
		end = events;
	}
}

int print_conclusions(const struct findings *findings, FILE *out)
{
	return findings->replies->cgroup ? print_cgroup(findings, &findings->names, out)
					 : print_host(findings, &findings->names, out);
}

int print_afterword(const struct findings *findings, FILE *out)
{
	const struct replies *replies = findings->replies;
	bool has_ipc = replies->cgroup && !isnan(usage_ipc(&findings->items->facts.now));
	int r = replies->cgroup ? print_suspects(findings->items, &findings->names, out) : 0;

	if (r < 0)
		return r;
	putc('\n', out);
	print_lacks(replies->subject, out);
	print_line(out, "Not looked at: locks, memory, %sthe network and other services.",
		   has_ipc ? "" : "caches, ");
	return 0;
}

int print_findings_text(const struct findings *findings, FILE *out)
{
	return print_conclusions(findings, out) ?: print_afterword(findings, out);
}
