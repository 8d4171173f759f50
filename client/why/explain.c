/* SPDX-License-Identifier: MIT */
#include "why/explain.h"

#include "names/group-name.h"
#include "output/table.h"
#include "util/path.h"
#include "util/terminal.h"
#include "why/print.h"
#include "why/suspects.h"

#define VICTIMS_LISTED 8

/* One side of some waits. */
struct side {
	const struct question *question;
	const struct findings *findings;
	const struct cgperf_waits *waits;
	bool of_holders;
};

/* NULL for a wait that is not with another cgroup or group. */
static const char *name_other(const struct side *side, const struct cgperf_wait *wait,
			      char text[SHORT_NAME_SIZE])
{
	const struct cgperf_row *waiter = cgperf_wait_waiter(wait),
				*holder = cgperf_wait_holder(wait);
	const struct cgperf_snapshot *heading = cgperf_waits_heading(side->waits);
	const char *cgroup = side->findings->replies->cgroup;

	if (!holder || compare_subjects(waiter, holder, heading) == 0)
		return NULL;
	if (!cgroup)
		return group_name(side->of_holders ? holder : waiter, heading, text);
	if (path_is_within(cgperf_wait_cgroup(wait), cgroup))
		return NULL;
	return name_index_shorten(&side->findings->names, cgperf_wait_cgroup(wait));
}

static int print_side(const struct side *side, FILE *out)
{
	const char *name = side->question->name, *other;
	char text[SHORT_NAME_SIZE], ns[NUMBER_SIZE];
	auto_table struct table table = { 0 };
	const struct cgperf_wait *wait;
	size_t count = 0;

	if (!side->waits)
		return 0;
	for (size_t i = 0; (wait = cgperf_waits_at(side->waits, i)); i++) {
		other = name_other(side, wait, text);
		if (!other || count++ >= CULPRITS_LISTED)
			continue;
		table_end_row(&table);
		table_cell(&table, RIGHT, "  %s", format_ns((double)cgperf_wait_ns(wait), ns));
		table_cell(&table, LEFT, "%s", other);
	}
	putc('\n', out);
	if (count == 0)
		print_line(out,
			   side->of_holders ? "%s waited for no other." : "No other waited for %s.",
			   name);
	else if (side->of_holders)
		print_line(out, "Whom %s waited for%s:", name,
			   count > CULPRITS_LISTED ? " most" : "");
	else
		print_line(out, "Who waited%s for %s:", count > CULPRITS_LISTED ? " most" : "",
			   name);
	return table_print(&table, out);
}

static void add_names(struct name_index *names, const struct cgperf_waits *waits)
{
	const struct cgperf_wait *wait;

	for (size_t i = 0; waits && (wait = cgperf_waits_at(waits, i)); i++) {
		name_index_add(names, cgperf_wait_waiter(wait));
		name_index_add(names, cgperf_wait_holder(wait));
	}
}

int explain(struct cgperf_client *client, const struct question *question, FILE *out,
	    struct error *error)
{
	CLEANUP(cgperf_waits_free) struct cgperf_waits *holders = NULL, *waiters = NULL;
	auto_replies struct replies replies = { 0 };
	auto_findings struct findings findings = { 0 };
	int r = ask_briefly(client, question, &replies, error);

	if (r == 0 && replies.waits && question->group_by)
		r = ask_for_pairs(client, question, &replies, false, &holders, error);
	if (r == 0 && replies.waits && (question->cgroup || question->group_by))
		r = ask_for_pairs(client, question, &replies, true, &waiters, error);
	if (r < 0)
		return r;
	add_names(&findings.names, replies.waits);
	add_names(&findings.names, waiters);
	if (findings_make(&findings, &replies, VICTIMS_LISTED) < 0)
		return error_no_memory(error);
	findings.left_out = 0; /* it has not seen them all */
	findings_add_processes(&findings, client);
	if (!question->cgroup) {
		print_line(out, "The worst-hit cgroups of %s.",
			   question->group_by ? question->name : "the host");
		putc('\n', out);
	}
	r = print_conclusions(&findings, out)
		    ?: print_side(&(struct side){ question, &findings, holders, true }, out)
		    ?: print_side(&(struct side){ question, &findings, waiters, false }, out)
		    ?: print_afterword(&findings, out);
	return r < 0 ? error_no_memory(error) : 0;
}
