/* SPDX-License-Identifier: MIT */
#include "why/suspects.h"

#include "util/path.h"

/* Each is a pass over the window. The findings come worst first, so the mildest go without. */
#define REQUESTS_MAX 32

struct suspect {
	const char *path; /* NULL if no process is to blame */
	bool subtree;
};

static struct suspect suspect_of(const struct finding *finding)
{
	const struct facts *facts = &finding->facts;

	if (finding->verdict.cause == CAUSE_ITSELF)
		return (struct suspect){ facts->cgroup, facts->subtree };
	if (finding->verdict.cause == CAUSE_NEIGHBOUR)
		return (struct suspect){ facts->culprits.items->path,
					 facts->culprits.items->members > 1 };
	return (struct suspect){ 0 };
}

void finding_choose_processes(struct finding *finding, const struct cgperf_processes *reply)
{
	struct suspect suspect = suspect_of(finding);
	const struct cgperf_process *process;

	finding->has_processes = suspect.path;
	for (size_t i = 0; suspect.path && (process = cgperf_processes_at(reply, i)); i++) {
		const char *path = cgperf_row_cgroup(cgperf_process_row(process));
		bool inside = suspect.subtree ? path_is_within(path, suspect.path)
					      : streq(path, suspect.path);

		/* The ancestor that small neighbours are joined under can be the victim's too. */
		if (inside && finding->process_count < PROCESSES_LISTED &&
		    facts_cover(&finding->facts, path) == (finding->verdict.cause == CAUSE_ITSELF))
			finding->processes[finding->process_count++] = process;
	}
}

static int ask(struct cgperf_client *client, const struct query_list *time, struct suspect suspect,
	       struct cgperf_processes **reply)
{
	auto_query_list struct query_list query = { 0 };
	auto_free char *glob = path_quote(suspect.path);

	if (!glob)
		return -ENOMEM;
	query_list_add(&query, suspect.subtree ? "cgroup=%s" : "label=cgroup=%s", glob);
	query_list_copy(&query, time, "");
	return query_list_get_processes(&query, client, reply, NULL);
}

static const struct finding *find_asker(const struct finding *const *askers, size_t count,
					struct suspect suspect)
{
	for (size_t i = 0; i < count; i++) {
		struct suspect asked = suspect_of(askers[i]);

		if (asked.path && streq(asked.path, suspect.path) &&
		    asked.subtree == suspect.subtree)
			return askers[i];
	}
	return NULL;
}

void findings_add_processes(struct findings *findings, struct cgperf_client *client)
{
	const struct finding *askers[REQUESTS_MAX];
	size_t count = 0;

	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];
		struct suspect suspect = suspect_of(finding);
		const struct finding *asker =
			suspect.path ? find_asker(askers, count, suspect) : NULL;

		if (suspect.path && !asker && count < REQUESTS_MAX) {
			if (ask(client, &findings->replies->time, suspect, &finding->reply) < 0)
				return;
			asker = askers[count++] = finding;
		}
		if (asker)
			finding_choose_processes(finding, asker->reply);
	}
}
