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

		object = document_with(object, key_at(report, i),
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
			keys = document_append(keys, json_string(key_at(report, i)));
	return keys;
}

static json_t *pack_holders(const struct run_holders *holders)
{
	json_t *list = json_array();

	for (size_t i = 0; i < holders->count; i++)
		list = document_append(list,
				       json_pack("{ss so so}", "behind", holders->items[i].behind,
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
		object = document_with(object, run_time_names[i], pack_whole(outcome->ns[i]));
	object = document_with(object, "waits",
			       outcome->why_no_waits ? json_null()
						     : pack_holders(&outcome->holders));
	object = document_with(object, "disturbed",
			       disturbance == MAYBE_DISTURBED
				       ? json_null()
				       : json_boolean(disturbance == DISTURBED));
	return document_with(object, "interrupted", json_boolean(outcome->interrupted));
}

static json_t *with_series(json_t *root, const struct run_report *report)
{
	const struct run_series *series = report->series;
	json_t *means = json_object(), *spreads = json_object(), *times = json_object();
	json_t *runs = json_array();

	for (size_t i = 0; i < report->events->count; i++) {
		means = document_with(means, key_at(report, i), pack_real(series->events[i].mean));
		spreads = document_with(spreads, key_at(report, i),
					pack_real(series->events[i].spread));
	}
	for (size_t i = 0; i < RUN_TIMES; i++)
		times = document_with(times, run_time_names[i], pack_real(series->times[i].spread));
	for (const struct outcome *run = series->runs; run < series->runs + series->count; run++)
		runs = document_append(runs, pack_outcome(report, run, outcome_disturbance(run)));
	root = document_with(document_with(root, "mean", means), "spread", spreads);
	return document_with(document_with(root, "time_spread", times), "runs", runs);
}

int run_print_json(const struct run_report *report, FILE *out)
{
	json_t *root = pack_outcome(report, run_report_main(report), report->series->disturbance);

	root = document_with(root, "private_daemon", pack_text(report->why_private));
	return print_packed(out, report->repeat ? with_series(root, report) : root);
}
