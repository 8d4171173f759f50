/* SPDX-License-Identifier: MIT */
#include "run/run-counts.h"

#include <inttypes.h>

#include "output/column.h"
#include "run/signals.h"
#include "util/query-list.h"

#define POLL_US 2000
/* Merging costs the daemon a pass over each interval, and the report should come at once. */
#define RECENT_INTERVALS 16
/* With a full table, a cgroup that has not shown by then never will. */
#define FOLDED_PATIENCE_NS NS_PER_S

void run_counts_clear(struct run_counts *counts)
{
	cgperf_snapshot_free(TAKE(counts->before));
	cgperf_snapshot_free(TAKE(counts->between));
	cgperf_snapshot_free(TAKE(counts->after));
}

static const struct cgperf_row *own_row(const struct run_counts *counts,
					const struct cgperf_snapshot *snapshot)
{
	const struct cgperf_row *row;

	for (size_t i = 0; (row = cgperf_snapshot_row(snapshot, i)); i++)
		if (cgperf_row_id(row) == counts->id && streq(cgperf_row_cgroup(row), counts->path))
			return row;
	return NULL;
}

/* -ENOENT unless the reply has the very cgroup that was made. */
static int fetch(const struct run_counts *counts, const char *when,
		 struct cgperf_snapshot **snapshot, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *reply = NULL;
	auto_query_list struct query_list query = { 0 };
	int r;

	query_list_add(&query, "%s", when);
	query_list_add(&query, "cgroup=%s", counts->path);
	query_list_add(&query, "depth=0");
	r = query_list_get_snapshot(&query, counts->client, &reply, error);
	if (r < 0)
		return r;
	if (!own_row(counts, reply))
		return -ENOENT;
	*snapshot = TAKE(reply);
	return 0;
}

static int fetch_since(const struct run_counts *counts, uint64_t seq,
		       struct cgperf_snapshot **snapshot, struct error *error)
{
	char since[NUMBER_SIZE];

	snprintf(since, sizeof(since), "since=%" PRIu64, seq);
	return fetch(counts, since, snapshot, error);
}

static bool daemon_is_folding(struct cgperf_client *client)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	uint64_t folded = 0;

	if (cgperf_get_status(client, &status, NULL) == 0)
		cgperf_status_number(status, "cgroups.folded", &folded);
	return folded > 0;
}

int run_counts_start(struct run_counts *counts, struct error *error)
{
	uint64_t start_ns = now_ns(CLOCK_MONOTONIC), timeout_ns = counts->timeout_ms * NS_PER_MS;
	int r;

	while ((r = fetch(counts, "now=1", &counts->before, error)) == -ENOENT) {
		uint64_t waited_ns = now_ns(CLOCK_MONOTONIC) - start_ns;

		if (signals_interrupt())
			return error_set(error, -EINTR, "interrupted");
		if (waited_ns >= MIN(FOLDED_PATIENCE_NS, timeout_ns) &&
		    daemon_is_folding(counts->client))
			return error_set(error, r,
					 "cgperfd cannot count the command apart: it folds new "
					 "cgroups into their parents (raise max_cgroups)");
		if (waited_ns >= timeout_ns)
			return error_set(
				error, r,
				"cgperfd does not show %s with id %" PRIu64
				" (does it run on this machine, with the same cgroup mounts?)",
				counts->path, counts->id);
		usleep(POLL_US + (useconds_t)MIN(waited_ns / NS_PER_US / 4, 100000));
	}
	return r;
}

/* The interval before the one in which the command started. */
static uint64_t seq_before(const struct run_counts *counts)
{
	return cgperf_snapshot_seq(counts->before) - 1;
}

static uint64_t recent_seq(const struct run_counts *counts, uint64_t latest)
{
	return MAX(seq_before(counts), latest - MIN(latest, RECENT_INTERVALS));
}

/* A removed cgroup is reported once, with its last total. Most likely that was a moment ago. */
static int fetch_removed(struct run_counts *counts, uint64_t latest, struct error *error)
{
	int r;

	if (latest <= seq_before(counts)) /* the daemon would wait for an interval to end */
		return -ENOENT;
	r = fetch_since(counts, recent_seq(counts, latest), &counts->after, error);
	return r == -ENOENT ? fetch_since(counts, seq_before(counts), &counts->after, error) : r;
}

static int check_same_daemon(const struct run_counts *counts, const char *instance,
			     struct error *error)
{
	if (instance && streq(cgperf_snapshot_instance(counts->before), instance))
		return 0;
	return error_set(error, -ESTALE, "cgperfd restarted while the command ran");
}

static int stop_removed(struct run_counts *counts, struct error *error)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	uint64_t latest = 0;
	int r = cgperf_get_status(counts->client, &status, error)
			?: check_same_daemon(counts, cgperf_status_text(status, "instance"), error);

	if (r < 0)
		return r;
	cgperf_status_number(status, "seq", &latest);
	r = fetch_removed(counts, latest, error);
	if (r == -ENOENT || (r == 0 && !cgperf_row_removed(own_row(counts, counts->after))))
		return error_set(error, -ENOENT, "%s is gone, also from the history", counts->path);
	return r;
}

int run_counts_stop(struct run_counts *counts, struct error *error)
{
	int r = fetch(counts, "now=1", &counts->after, error);
	uint64_t latest;

	if (r == -ENOENT)
		return stop_removed(counts, error);
	if (r == 0)
		r = check_same_daemon(counts, cgperf_snapshot_instance(counts->after), error);
	if (r < 0)
		return r;

	/* The last moments may have been too short to show that events take turns. */
	latest = cgperf_snapshot_seq(counts->after) - 1;
	if (latest > seq_before(counts))
		fetch_since(counts, recent_seq(counts, latest), &counts->between, NULL);
	return 0;
}

/* Whether the event was counted, if only by estimate, in some part of the run. */
static bool judge_status(const struct run_counts *counts, const char *key, bool *estimated)
{
	const struct cgperf_snapshot *parts[] = { counts->after, counts->between ?: counts->after };
	bool counted = false;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		const struct cgperf_event *event = cgperf_snapshot_find_event(parts[i], key);

		*estimated |= event && event_is_estimated(event);
		counted |= event && cgperf_event_status(event) != CGPERF_STARVED;
	}
	return counted;
}

const char *run_counts_read(const struct run_counts *counts, const char *name, uint64_t *count,
			    bool *estimated)
{
	const struct cgperf_event *event;
	const char *key;

	for (size_t i = 0; (event = cgperf_snapshot_event(counts->after, i)); i++)
		if (streq(cgperf_event_name(event), name))
			break;
	if (!event)
		return "the daemon does not count it; name it in -e";
	key = cgperf_event_key(event);
	if (cgperf_event_system_only(event))
		return "no cgroup can own it";
	if (!cgperf_snapshot_find_event(counts->before, key))
		return "a reload added it meanwhile";
	if (cgperf_row_count(own_row(counts, counts->after), CGPERF_TOTAL, key, count) == 0 &&
	    (judge_status(counts, key, estimated) || *count > 0))
		return NULL;
	*estimated = false;
	return *cgperf_event_reason(event) ? cgperf_event_reason(event) : "it was not counted";
}
