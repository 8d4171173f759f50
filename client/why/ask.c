/* SPDX-License-Identifier: MIT */
#include "why/ask.h"

#include <inttypes.h>

#include "common/duration.h"
#include "util/span.h"

/* The daemon takes other spellings of a path than the one that it prints. */
static int find_subject(struct replies *replies, struct error *error)
{
	const struct cgperf_row *row =
		strpbrk(replies->cgroup, "*?[")
			? cgperf_snapshot_find_row(replies->subject, replies->cgroup)
			: cgperf_snapshot_row(replies->subject, 0);

	if (!row)
		return error_set(error, -ENOENT, "no cgroup %s; why takes one cgroup, not a glob",
				 replies->cgroup);
	replies->cgroup = cgperf_row_cgroup(row);
	return 0;
}

/* The first request chooses the intervals, and the others ask for the same again. */
static int get_subject(struct cgperf_client *client, const struct options *options,
		       struct replies *replies, struct error *error)
{
	auto_query_list struct query_list query = { 0 };
	int r;

	query_list_copy(&query, &options->query, "cgroup=");
	options_add_time(options, &query);
	query_list_add(&query, "depth=0");
	r = query_list_get_snapshot(&query, client, &replies->subject, error);
	return r < 0 || !replies->cgroup ? r : find_subject(replies, error);
}

/* With thousands of cgroups, each event that is left out saves time. One event gives the names. */
static int get_rows(struct cgperf_client *client, const struct replies *replies,
		    const struct query_list *labels, struct cgperf_snapshot **rows,
		    struct error *error)
{
	auto_query_list struct query_list query = { 0 };
	enum measure wanted = replies->cgroup ? MEASURE_WAITED : MEASURE_CYCLES;
	char keys[128] = "", *end = keys;
	int r;

	for (enum measure measure = 0; measure < wanted; measure++)
		if (cgperf_snapshot_find_event(replies->subject, measure_infos[measure].key))
			end = stpcpy(stpcpy(end, end > keys ? "," : ""),
				     measure_infos[measure].key);
	if (*keys)
		query_list_add(&query, "events=%s", keys);
	if (labels)
		query_list_copy(&query, labels, "label=");
	query_list_add(&query, "active=1");
	span_choose_same(&query, replies->subject);
	r = query_list_get_snapshot(&query, client, rows, error);
	return r < 0 ? r : span_check_same(replies->subject, *rows, error);
}

static int get_waits(struct cgperf_client *client, struct replies *replies, struct error *error)
{
	auto_query_list struct query_list query = { 0 };
	int r;

	if (measure_lack(replies->subject, MEASURE_WAITED))
		return 0;
	if (replies->cgroup)
		query_list_add(&query, "cgroup=%s", replies->cgroup);
	span_choose_same(&query, replies->subject);
	r = query_list_get_waits(&query, client, &replies->waits, error);
	if (r < 0)
		return r;
	return span_check_same(replies->subject, cgperf_waits_heading(replies->waits), error);
}

/* There may be no such time, or the cgroup may not have lived in it. */
static int get_before(struct cgperf_client *client, struct replies *replies, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *before = NULL;
	auto_query_list struct query_list query = { 0 };
	int r;

	query_list_add(&query, "cgroup=%s", replies->cgroup);
	query_list_add(&query, "depth=0");
	span_choose_length(&query, span_extent_ns(replies->subject));
	span_choose_end_before(&query, replies->subject);
	r = query_list_get_snapshot(&query, client, &before, error);
	if (r == 0 && span_precedes(before, replies->subject) &&
	    cgperf_snapshot_find_row(before, replies->cgroup))
		replies->before = TAKE(before);
	return r == -ENOENT ? 0 : r;
}

static int get_long_wait(struct cgperf_client *client, struct replies *replies, struct error *error)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	int r = cgperf_get_status(client, &status, error);

	if (r == 0)
		cgperf_status_number(status, "limits.long_wait_ns", &replies->long_wait_ns);
	return r;
}

int ask_daemon(struct cgperf_client *client, const struct options *options, struct replies *replies,
	       struct error *error)
{
	int r;

	replies->cgroup = options_cgroup(options);
	if (options->value[FLAG_WINDOW])
		duration_parse(options->value[FLAG_WINDOW], &replies->window_ns);
	r = get_subject(client, options, replies, error);
	if (r == 0)
		r = get_waits(client, replies, error);
	if (r == 0)
		r = get_rows(client, replies, NULL, &replies->host, error);
	if (r == 0 && options->value[FLAG_LABEL])
		r = get_rows(client, replies, &options->query, &replies->labelled, error);
	if (r == 0 && replies->cgroup)
		r = get_before(client, replies, error);
	return r < 0 ? r : get_long_wait(client, replies, error);
}
