/* SPDX-License-Identifier: MIT */
#include "run/run-waits.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "names/short-name.h"
#include "util/path.h"
#include "util/query-list.h"

#define PERIOD_MAX_NS (10 * NS_PER_S)
#define PERIODS_IN_HISTORY 4

static int period_ms(const struct cgperf_status *status)
{
	const char *limit = cgperf_status_text(status, "history_limit");
	uint64_t reach_ns = UINT64_MAX, interval_ns = NS_PER_S;

	cgperf_status_number(status, "interval_ns", &interval_ns);
	cgperf_status_number(
		status, limit && !streq(limit, "none") ? "history.kept_ns" : "limits.history_ns",
		&reach_ns);
	return (int)(MAX(MIN(reach_ns / PERIODS_IN_HISTORY, PERIOD_MAX_NS), interval_ns / 2) /
		     NS_PER_MS);
}

/* NULL if they cannot be had, or are in summaries, which may reach into what we have already. */
static struct cgperf_waits *fetch(const struct run_waits *waits, const char *when, uint64_t value)
{
	CLEANUP(cgperf_waits_free) struct cgperf_waits *reply = NULL;
	auto_query_list struct query_list query = { 0 };

	query_list_add(&query, "%s=%" PRIu64, when, value);
	query_list_add(&query, "cgroup=%s", waits->counts->path);
	if (query_list_get_waits(&query, waits->counts->client, &reply, NULL) < 0 ||
	    cgperf_snapshot_resolution_ns(cgperf_waits_heading(reply)))
		return NULL;
	return TAKE(reply);
}

static uint64_t seq_of(const struct cgperf_waits *reply)
{
	return cgperf_snapshot_seq(cgperf_waits_heading(reply));
}

static void add(struct run_waits *waits, const struct cgperf_waits *reply)
{
	const struct cgperf_wait *wait;

	for (size_t i = 0; (wait = cgperf_waits_at(reply, i)); i++) {
		const char *behind = cgperf_wait_behind(wait);
		char name[SHORT_NAME_SIZE] = "";

		if (path_is_within(behind, waits->counts->path))
			behind = "itself";
		else if (cgperf_wait_holder(wait))
			short_name_with_tail(cgperf_wait_holder(wait), name);
		run_holders_add(&waits->holders, behind, *name ? name : behind,
				(double)cgperf_wait_ns(wait));
	}
	waits->seq = seq_of(reply);
}

/* `latest` has ended. If none had since the last time, the daemon would wait for one. */
static void add_ended(struct run_waits *waits, uint64_t latest)
{
	CLEANUP(cgperf_waits_free)
	struct cgperf_waits *reply = latest > waits->seq ? fetch(waits, "since", waits->seq) : NULL;

	if (reply)
		add(waits, reply);
}

static void catch_up(struct run_waits *waits)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	uint64_t latest;

	if (cgperf_get_status(waits->counts->client, &status, NULL) < 0 ||
	    cgperf_status_number(status, "seq", &latest) < 0)
		return;
	waits->period_ms = period_ms(status);
	add_ended(waits, latest);
}

static void *follow(void *userdata)
{
	struct run_waits *waits = userdata;

	while (poll(&(struct pollfd){ waits->stop_fd, POLLIN, 0 }, 1, waits->period_ms) <= 0)
		catch_up(waits);
	return NULL;
}

void run_waits_start(struct run_waits *waits, const struct run_counts *counts,
		     const struct cgperf_status *status)
{
	*waits = (struct run_waits){
		.counts = counts,
		.seq = cgperf_snapshot_seq(counts->before) - 1,
		.stop_fd = -1,
		.period_ms = period_ms(status),
	};
	if (!cgperf_snapshot_find_event(counts->before, "cpu_wait"))
		return;
	waits->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (waits->stop_fd >= 0 && pthread_create(&waits->thread, NULL, follow, waits) != 0)
		close_at(&waits->stop_fd);
}

void run_waits_stop(struct run_waits *waits)
{
	if (waits->stop_fd < 0)
		return;
	eventfd_write(waits->stop_fd, 1);
	pthread_join(waits->thread, NULL);
	close_at(&waits->stop_fd);
}

/* The interval in progress may end between the two requests. The second then has all of it. */
void run_waits_finish(struct run_waits *waits)
{
	CLEANUP(cgperf_waits_free) struct cgperf_waits *partial = fetch(waits, "now", 1);

	if (!partial) {
		catch_up(waits);
		return;
	}
	add_ended(waits, seq_of(partial) - 1);
	if (seq_of(partial) > waits->seq)
		add(waits, partial);
}
