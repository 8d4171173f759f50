/* SPDX-License-Identifier: MIT */
#include "why/ask.h"

#include "common/duration.h"
#include "util/span.h"

#define BRIEF_WINDOW_NS (10 * NS_PER_S)
#define BRIEF_ROWS_MAX 100
#define BRIEF_PAIRS_MAX 4000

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
static int get_subject(struct cgperf_client *client, const struct query_list *time,
		       struct replies *replies, struct error *error)
{
	auto_query_list struct query_list filters = { 0 };
	int r;

	if (replies->cgroup)
		query_list_add(&filters, "cgroup=%s", replies->cgroup);
	query_list_add(&filters, "depth=0");
	r = span_get(client, time, &filters, &replies->subject, &replies->time, error);
	return r < 0 || !replies->cgroup ? r : find_subject(replies, error);
}

/* With thousands of cgroups, each event that is left out saves time. One event gives the names. */
static int get_rows(struct cgperf_client *client, const struct replies *replies,
		    const struct query_list *filters, struct cgperf_snapshot **rows,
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
	if (filters)
		query_list_copy(&query, filters, "");
	query_list_add(&query, "active=1");
	query_list_copy(&query, &replies->time, "");
	r = query_list_get_snapshot(&query, client, rows, error);
	return r < 0 ? r : span_check_same(replies->subject, *rows, error);
}

/* Adds to `query`. */
static int get_waits(struct cgperf_client *client, const struct replies *replies,
		     struct query_list *query, struct cgperf_waits **waits, struct error *error)
{
	int r;

	if (measure_lack(replies->subject, MEASURE_WAITED))
		return 0;
	if (replies->cgroup)
		query_list_add(query, "cgroup=%s", replies->cgroup);
	query_list_copy(query, &replies->time, "");
	r = query_list_get_waits(query, client, waits, error);
	return r < 0 ? r : span_check_same(replies->subject, cgperf_waits_heading(*waits), error);
}

/* There may be no such time, or the cgroup may not have lived in it. */
static int get_before(struct cgperf_client *client, struct replies *replies, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *before = NULL;
	auto_query_list struct query_list query = { 0 };
	int r;

	if (span_check_start(replies->subject, NULL) < 0)
		return 0;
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
	auto_query_list struct query_list time = { 0 }, pairs = { 0 }, labels = { 0 };
	int r;

	query_list_copy(&labels, &options->query, "label=");
	replies->cgroup = options_cgroup(options);
	if (options->value[FLAG_WINDOW])
		duration_parse(options->value[FLAG_WINDOW], &replies->window_ns);
	options_add_time(options, &time);
	r = get_subject(client, &time, replies, error);
	if (r == 0)
		r = get_waits(client, replies, &pairs, &replies->waits, error);
	if (r == 0)
		r = get_rows(client, replies, NULL, &replies->host, error);
	if (r == 0 && options->value[FLAG_LABEL])
		r = get_rows(client, replies, &labels, &replies->labelled, error);
	if (r == 0 && replies->cgroup)
		r = get_before(client, replies, error);
	return r < 0 ? r : get_long_wait(client, replies, error);
}

static int get_subject_briefly(struct cgperf_client *client, const struct question *question,
			       struct replies *replies, struct error *error)
{
	auto_query_list struct query_list time = { 0 };

	if (span_extent_ns(question->span) < BRIEF_WINDOW_NS) {
		replies->window_ns = BRIEF_WINDOW_NS;
		span_choose_length(&time, BRIEF_WINDOW_NS);
		query_list_add(&time, "at=%.3f", cgperf_snapshot_time(question->span));
	} else {
		span_choose_same(&time, question->span);
	}
	replies->cgroup = question->cgroup;
	return get_subject(client, &time, replies, error);
}

static int get_worst_hit(struct cgperf_client *client, const struct question *question,
			 struct replies *replies, struct error *error)
{
	auto_query_list struct query_list query = { 0 };

	query_list_copy(&query, question->labels, "");
	query_list_add(&query, "layout=list");
	query_list_add(&query, "self=1");
	query_list_add(&query, "lines=%d", BRIEF_ROWS_MAX);
	for (enum measure measure = MEASURE_WAITED; measure < TIME_MEASURES; measure++)
		if (!measure_lack(replies->subject, measure))
			query_list_add(&query, "sort=%s", measure_infos[measure].key);
	return get_rows(client, replies, &query, &replies->host, error);
}

/* A path that could be read as a glob cannot be joined, and gets a pair for each descendant. */
static void choose_pairs(struct query_list *query, const struct question *question)
{
	query_list_copy(query, question->labels, "");
	if (question->cgroup && !strpbrk(question->cgroup, "*?["))
		query_list_add(query, "joined=1");
}

int ask_briefly(struct cgperf_client *client, const struct question *question,
		struct replies *replies, struct error *error)
{
	auto_query_list struct query_list pairs = { 0 };
	int r = get_subject_briefly(client, question, replies, error);

	choose_pairs(&pairs, question);
	query_list_add(&pairs, "top=%d", BRIEF_PAIRS_MAX);
	if (r == 0)
		r = get_waits(client, replies, &pairs, &replies->waits, error);
	if (r == 0)
		r = replies->cgroup ? get_before(client, replies, error)
				    : get_worst_hit(client, question, replies, error);
	return r < 0 ? r : get_long_wait(client, replies, error);
}

int ask_for_pairs(struct cgperf_client *client, const struct question *question,
		  const struct replies *replies, bool holders, struct cgperf_waits **waits,
		  struct error *error)
{
	auto_query_list struct query_list query = { 0 };

	choose_pairs(&query, question);
	if (question->group_by)
		query_list_add(&query, "group_by=%s", question->group_by);
	query_list_add(&query, "holders=%d", holders);
	query_list_add(&query, "top=%d", BRIEF_ROWS_MAX);
	return get_waits(client, replies, &query, waits, error);
}
