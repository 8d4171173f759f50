/* SPDX-License-Identifier: MIT */
/* Findings as one line of JSON. jansson passes a NULL up, so a lack of memory shows at the end. */
#include <jansson.h>
#include <math.h>

#include "util/terminal.h"
#include "why/print.h"

#define REAL_DIGITS 13 /* enough for a time in ms since the epoch */

/* CAUSE_UNMEASURED is null: "none" would claim what was not measured. */
static const char *const cause_names[CAUSE_UNMEASURED + 1] = {
	[CAUSE_NEIGHBOUR] = "neighbour", [CAUSE_LIMIT] = "limit",
	[CAUSE_ITSELF] = "itself",	 [CAUSE_IO] = "io",
	[CAUSE_UNNAMED] = "neighbour",	 [CAUSE_NONE] = "none",
};

static json_t *whole(double value)
{
	return value < 0x1p63 ? json_integer((json_int_t)value) : json_null();
}

static json_t *real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *appended(json_t *array, json_t *item)
{
	if (json_array_append_new(array, item) == 0)
		return array;
	json_decref(array);
	return NULL;
}

static json_t *pack_usage(const struct usage *usage)
{
	if (isnan(usage->interval_ns))
		return json_null();
	return json_pack("{so so so so so so so so so sb}", "interval_ns",
			 whole(usage->interval_ns), "cpu_clock", whole(usage->of[MEASURE_RAN]),
			 "cpu_wait", whole(usage->of[MEASURE_WAITED]), "cpu_throttled",
			 whole(usage->of[MEASURE_THROTTLED]), "io_wait",
			 whole(usage->of[MEASURE_BLOCKED]), "long_waits",
			 whole(usage->of[MEASURE_LONG_WAITS]), "cpus", real(usage_cpus(usage)),
			 "ipc", real(usage_ipc(usage)), "cache_mpki", real(usage_mpki(usage)),
			 "estimated", usage->estimated);
}

static json_t *pack_behind(const struct facts *facts)
{
	const double *ns = facts->behind_ns;

	if (isnan(facts->now.of[MEASURE_WAITED]))
		return json_null();
	return json_pack("{so so so so so}", "neighbours", whole(ns[HOLDER_NEIGHBOUR]), "itself",
			 whole(ns[HOLDER_ITSELF]), "idle", whole(ns[HOLDER_IDLE]), "other",
			 whole(ns[HOLDER_OTHER]), "unknown", whole(ns[HOLDER_UNKNOWN]));
}

static json_t *pack_culprits(const struct culprits *culprits)
{
	json_t *list = json_array();

	for (size_t i = 0; i < MIN(culprits->count, CULPRITS_LISTED); i++) {
		const struct culprit *culprit = &culprits->items[i];

		list = appended(list, json_pack("{ss so sI}", "cgroup", culprit->path, "ns",
						whole(culprit->ns), "members",
						(json_int_t)culprit->members));
	}
	return list;
}

static json_t *pack_finding(const struct finding *finding)
{
	const struct verdict *verdict = &finding->verdict;
	const struct facts *facts = &finding->facts;
	const char *culprit =
		verdict->cause == CAUSE_NEIGHBOUR ? facts->culprits.items->path : NULL;

	return json_pack("{ss ss? ss? so so so so so sb sb}", "cgroup", facts->cgroup, "cause",
			 cause_names[verdict->cause], "culprit", culprit, "delay_ns",
			 whole(verdict->cause == CAUSE_UNMEASURED ? NAN : verdict->delay_ns),
			 "behind", pack_behind(facts), "neighbours",
			 pack_culprits(&facts->culprits), "during", pack_usage(&facts->now),
			 "before", pack_usage(&facts->before), "cpus_fell", verdict->cpus_fell,
			 "ipc_fell", verdict->ipc_fell);
}

static json_t *pack_lacks(const struct cgperf_snapshot *snapshot)
{
	json_t *list = json_array();

	for (enum measure measure = 0; measure < TIME_MEASURES; measure++)
		if (measure_lack(snapshot, measure))
			list = appended(list,
					json_pack("{ss ss}", "event", measure_infos[measure].name,
						  "reason", measure_lack(snapshot, measure)));
	return list;
}

int print_findings_json(const struct findings *findings, FILE *out)
{
	const struct cgperf_snapshot *subject = findings->replies->subject;
	json_t *verdicts = json_array();
	json_auto_t *root = NULL;
	auto_free char *text = NULL;

	for (size_t i = 0; i < findings->count; i++)
		verdicts = appended(verdicts, pack_finding(&findings->items[i]));
	root = json_pack("{so sI so ss so so so so sb}", "verdicts", verdicts, "left_out",
			 (json_int_t)findings->left_out, "lacks", pack_lacks(subject), "host",
			 cgperf_snapshot_host(subject), "first_seq",
			 whole((double)cgperf_snapshot_first_seq(subject)), "seq",
			 whole((double)cgperf_snapshot_seq(subject)), "time",
			 real(cgperf_snapshot_time(subject)), "interval_ns",
			 whole((double)cgperf_snapshot_interval_ns(subject)), "less_kept",
			 replies_fall_short(findings->replies));
	text = root ? json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(REAL_DIGITS)) : NULL;
	if (!text)
		return complain_no_memory();
	print_json(out, text);
	return 0;
}
