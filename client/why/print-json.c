/* SPDX-License-Identifier: MIT */
/* Findings as one line of JSON. */
#include <math.h>

#include "output/json.h"
#include "views/process-list.h"
#include "why/print.h"

/* CAUSE_UNMEASURED is null: "none" would claim what was not measured. */
static const char *const cause_names[CAUSE_UNMEASURED + 1] = {
	[CAUSE_NEIGHBOUR] = "neighbour", [CAUSE_LIMIT] = "limit",
	[CAUSE_ITSELF] = "itself",	 [CAUSE_IO] = "io",
	[CAUSE_UNNAMED] = "neighbour",	 [CAUSE_NONE] = "none",
};

static json_t *pack_usage(const struct usage *usage)
{
	if (isnan(usage->interval_ns))
		return json_null();
	return json_pack("{so so so so so so so so so sb}", "interval_ns",
			 pack_whole(usage->interval_ns), "cpu_clock",
			 pack_whole(usage->of[MEASURE_RAN]), "cpu_wait",
			 pack_whole(usage->of[MEASURE_WAITED]), "cpu_throttled",
			 pack_whole(usage->of[MEASURE_THROTTLED]), "io_wait",
			 pack_whole(usage->of[MEASURE_BLOCKED]), "long_waits",
			 pack_whole(usage->of[MEASURE_LONG_WAITS]), "cpus",
			 pack_real(usage_cpus(usage)), "ipc", pack_real(usage_ipc(usage)),
			 "cache_mpki", pack_real(usage_mpki(usage)), "estimated", usage->estimated);
}

static json_t *pack_behind(const struct facts *facts)
{
	const double *ns = facts->behind_ns;

	if (isnan(facts->now.of[MEASURE_WAITED]))
		return json_null();
	return json_pack("{so so so so so}", "neighbours", pack_whole(ns[HOLDER_NEIGHBOUR]),
			 "itself", pack_whole(ns[HOLDER_ITSELF]), "idle",
			 pack_whole(ns[HOLDER_IDLE]), "other", pack_whole(ns[HOLDER_OTHER]),
			 "unknown", pack_whole(ns[HOLDER_UNKNOWN]));
}

static json_t *pack_culprits(const struct culprits *culprits)
{
	json_t *list = json_array();

	for (size_t i = 0; i < MIN(culprits->count, CULPRITS_LISTED); i++) {
		const struct culprit *culprit = &culprits->items[i];

		list = document_append(list, json_pack("{ss so sI}", "cgroup", culprit->path, "ns",
						       pack_whole(culprit->ns), "members",
						       (json_int_t)culprit->members));
	}
	return list;
}

static json_t *pack_process(const struct cgperf_process *process)
{
	const struct cgperf_row *row = cgperf_process_row(process);
	bool gathered = cgperf_process_gathered(process);

	return json_pack("{so so ss ss so so}", "pid",
			 pack_whole(gathered ? NAN : (double)cgperf_process_pid(process)), "ppid",
			 pack_whole(gathered ? NAN : (double)cgperf_process_ppid(process)), "comm",
			 cgperf_process_comm(process), "cgroup", cgperf_row_cgroup(row), "exits",
			 pack_whole((double)cgperf_process_exits(process)), "cpu_clock",
			 pack_whole(row_cpu_ns(row)));
}

static json_t *pack_processes(const struct finding *finding)
{
	json_t *list = finding->has_processes ? json_array() : json_null();

	for (size_t i = 0; i < finding->process_count; i++)
		list = document_append(list, pack_process(finding->processes[i]));
	return list;
}

static json_t *pack_name(const struct name_index *names, const char *path)
{
	return pack_text(path ? name_index_shorten(names, path) : NULL);
}

static json_t *pack_finding(const struct finding *finding, const struct name_index *names)
{
	const struct verdict *verdict = &finding->verdict;
	const struct facts *facts = &finding->facts;
	const char *culprit =
		verdict->cause == CAUSE_NEIGHBOUR ? facts->culprits.items->path : NULL;

	return json_pack("{ss ss? ss? so so so so so sb sb so so so}", "cgroup", facts->cgroup,
			 "cause", cause_names[verdict->cause], "culprit", culprit, "delay_ns",
			 pack_whole(verdict->cause == CAUSE_UNMEASURED ? NAN : verdict->delay_ns),
			 "behind", pack_behind(facts), "neighbours",
			 pack_culprits(&facts->culprits), "during", pack_usage(&facts->now),
			 "before", pack_usage(&facts->before), "cpus_fell", verdict->cpus_fell,
			 "ipc_fell", verdict->ipc_fell, "name", pack_name(names, facts->cgroup),
			 "culprit_name", pack_name(names, culprit), "processes",
			 pack_processes(finding));
}

static json_t *pack_lacks(const struct cgperf_snapshot *snapshot)
{
	json_t *list = json_array();

	for (enum measure measure = 0; measure < TIME_MEASURES; measure++)
		if (measure_lack(snapshot, measure))
			list = document_append(
				list, json_pack("{ss ss}", "event", measure_infos[measure].name,
						"reason", measure_lack(snapshot, measure)));
	return list;
}

int print_findings_json(const struct findings *findings, FILE *out)
{
	const struct cgperf_snapshot *subject = findings->replies->subject;
	json_t *verdicts = json_array();
	json_t *root;

	for (size_t i = 0; i < findings->count; i++)
		verdicts = document_append(verdicts,
					   pack_finding(&findings->items[i], &findings->names));
	root = json_pack("{so sI so ss}", "verdicts", verdicts, "left_out",
			 (json_int_t)findings->left_out, "lacks", pack_lacks(subject), "host",
			 cgperf_snapshot_host(subject));
	root = document_with(with_span(root, subject), "less_kept",
			     json_boolean(replies_fall_short(findings->replies)));
	return print_packed(out, root);
}
