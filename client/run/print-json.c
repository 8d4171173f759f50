/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "output/json.h"
#include "run/print.h"

static const char *key_at(const struct run_report *report, size_t index)
{
	return cgperf_event_key(report->events->items[index]);
}

static json_t *pack_totals(const struct run_report *report, const struct outcome *outcome)
{
	json_t *object = json_object();

	for (size_t i = 0; i < outcome->total_count; i++) {
		const struct run_total *total = &outcome->totals[i];

		object = with_member(object, key_at(report, i),
				     total->missing ? json_null()
						    : json_integer((json_int_t)total->count));
	}
	return object;
}

static json_t *pack_estimated(const struct run_report *report, const struct outcome *outcome)
{
	json_t *keys = json_array();

	for (size_t i = 0; i < outcome->total_count; i++)
		if (outcome->totals[i].estimated)
			keys = appended(keys, json_string(key_at(report, i)));
	return keys;
}

static json_t *pack_holders(const struct run_holders *holders)
{
	json_t *list = json_array();

	for (size_t i = 0; i < holders->count; i++)
		list = appended(list, json_pack("{ss so so}", "behind", holders->items[i].behind,
						"name", pack_text(holders->items[i].name), "ns",
						pack_whole(round(holders->items[i].ns))));
	return list;
}

static json_t *pack_outcome(const struct run_report *report, const struct outcome *outcome,
			    enum disturbance disturbance)
{
	json_t *object = json_pack("{so si so sI ss}", "total", pack_totals(report, outcome),
				   "exit_status", outcome->exit_status, "estimated",
				   pack_estimated(report, outcome), "left_running",
				   (json_int_t)outcome->left_running, "cgroup", outcome->cgroup);

	for (size_t i = 0; i < RUN_TIMES; i++)
		object = with_member(object, run_time_names[i], pack_whole(outcome->ns[i]));
	object = with_member(object, "waits",
			     outcome->why_no_waits ? json_null() : pack_holders(&outcome->holders));
	object = with_member(object, "disturbed",
			     disturbance == MAYBE_DISTURBED
				     ? json_null()
				     : json_boolean(disturbance == DISTURBED));
	return with_member(object, "interrupted", json_boolean(outcome->interrupted));
}

static json_t *with_series(json_t *root, const struct run_report *report)
{
	const struct run_series *series = report->series;
	json_t *means = json_object(), *spreads = json_object(), *times = json_object();
	json_t *runs = json_array();

	for (size_t i = 0; i < report->events->count; i++) {
		means = with_member(means, key_at(report, i), pack_real(series->events[i].mean));
		spreads = with_member(spreads, key_at(report, i),
				      pack_real(series->events[i].spread));
	}
	for (size_t i = 0; i < RUN_TIMES; i++)
		times = with_member(times, run_time_names[i], pack_real(series->times[i].spread));
	for (const struct outcome *run = series->runs; run < series->runs + series->count; run++)
		runs = appended(runs, pack_outcome(report, run, outcome_disturbance(run)));
	root = with_member(with_member(root, "mean", means), "spread", spreads);
	return with_member(with_member(root, "time_spread", times), "runs", runs);
}

int run_print_json(const struct run_report *report, FILE *out)
{
	json_t *root = pack_outcome(report, run_report_main(report), report->series->disturbance);

	root = with_member(root, "private_daemon", pack_text(report->why_private));
	return print_packed(out, report->repeat ? with_series(root, report) : root);
}
