/* SPDX-License-Identifier: MIT */
/* The commands that print intervals: snapshot, watch and history. */
#include <inttypes.h>
#include <malloc.h>

#include "cgperf/client.h"
#include "commands/commands.h"
#include "names/resolve.h"
#include "util/release.h"
#include "util/terminal.h"
#include "views/coverage.h"
#include "views/printer.h"

#define OUTPUT_BUFFER_SIZE 65536 /* what a pipe holds */

typedef int (*stream_opener)(struct cgperf_client *client, const char *const *query,
			     struct cgperf_stream **stream, struct error *error);

/*
 * JSON is passed on as it came, so its rows are checked but not read. A ranked table has a row for
 * each path, with the counts and metrics that ranked it.
 */
static int prepare_request(struct query_list *query, struct printer *printer,
			   struct cgperf_client *client)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	const char *const *value = printer->options->value;
	struct error error;

	client->hollow = value[FLAG_JSON];
	query_list_copy(query, &printer->options->query, "");
	if (value[FLAG_TOP] && !value[FLAG_GROUP_BY] && !value[FLAG_JSON]) {
		int r = cgperf_get_status(client, &status, &error);

		if (r < 0)
			return complain_of_request(r, &error);
		printer->of_first_release = is_first_release(status);
		if (!printer->of_first_release)
			query_list_add(query, "own=1");
	}
	return query->out_of_memory ? complain_no_memory() : 0;
}

static int print_snapshot(struct printer *printer, const struct cgperf_snapshot *snapshot)
{
	const char *path;

	/* Once is enough to show up a typing error. The cgroup may also be yet to come. */
	for (size_t i = 0; !printer->printed && (path = cgperf_snapshot_unmatched(snapshot, i));
	     i++)
		notice("there is no cgroup %s in interval %" PRIu64, path,
		       cgperf_snapshot_seq(snapshot));
	return printer_print(printer, snapshot);
}

static int print_other_format(struct cgperf_client *client, const struct options *options)
{
	auto_free char *json = NULL;
	struct error error;
	int r = cgperf_get_json(client, "/v1/snapshot", options_query(options), &json, &error);

	if (r < 0)
		return complain_of_request(r, &error);
	print_json(stdout, json);
	return 0;
}

int command_snapshot(const struct options *options, struct cgperf_client *client)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	auto_printer struct printer printer = { .options = options, .out = stdout };
	auto_query_list struct query_list query = { 0 };
	struct error error;
	int r;

	if (options->value[FLAG_FORMAT])
		return print_other_format(client, options);
	r = prepare_request(&query, &printer, client);
	if (r < 0)
		return r;
	r = query_list_get_snapshot(&query, client, &snapshot, &error);
	if (r < 0)
		return complain_of_request(r, &error);
	notice_coverage(snapshot);
	return print_snapshot(&printer, snapshot);
}

/* Bears with a lost daemon for the length of the timeout, which is ample for a restart. */
static int next_snapshot(struct cgperf_stream *stream, const struct options *options,
			 struct cgperf_snapshot **snapshot)
{
	uint64_t give_up_ns = 0;
	struct error error;
	int r;

	while ((r = cgperf_stream_next(stream, -1, snapshot, &error)) == -ENOTCONN) {
		if (!give_up_ns) {
			notice("%s; trying again", error.text);
			give_up_ns = now_ns(CLOCK_MONOTONIC) + options->timeout_ms * NS_PER_MS;
		} else if (now_ns(CLOCK_MONOTONIC) >= give_up_ns) {
			break;
		}
	}
	return r < 0 ? complain_of_request(r, &error) : r;
}

/*
 * The span as a whole has every event and label of its lines, so one heading will do for all. If
 * it cannot be had, the lines are no less true, and a mistake in the query is theirs to tell.
 */
static int expect_columns(struct printer *printer, struct cgperf_client *client)
{
	static const char *const filters[] = { "cgroup=", "label=", "group_by=", "depth=",
					       "events=" };
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *whole = NULL;
	auto_query_list struct query_list query = { 0 };
	const struct options *options = printer->options;

	if (!options->value[FLAG_CSV] || !options_have_span(options))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		query_list_copy(&query, &options->query, filters[i]);
	if (choose_whole_time(&query, client, options, NULL) < 0 ||
	    query_list_get_snapshot(&query, client, &whole, NULL) < 0)
		return 0;
	return printer_expect(printer, whole);
}

/* A history is summed up at its end. A stream has none, so it tells of each gap as it comes. */
static void note_coverage(struct coverage *sum, const struct cgperf_snapshot *snapshot, bool live)
{
	struct coverage line = { 0 };

	notice_missed(snapshot);
	coverage_add(&line, snapshot);
	if (line.resolution_ns <= sum->resolution_ns)
		line.resolution_ns = 0;
	coverage_add(sum, snapshot);
	line.recorded_ns = sum->recorded_ns;
	if (live)
		coverage_report(&line, "the span so far");
}

/* Each line takes as much memory as the last, so none is given back in between. */
static void prepare_for_many_lines(void)
{
	static char buffer[OUTPUT_BUFFER_SIZE];

	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

static int print_lines(struct printer *printer, struct cgperf_stream *stream)
{
	const struct options *options = printer->options;
	bool live = options->command == COMMAND_WATCH;
	struct coverage coverage = { 0 };
	int r = 0;

	while (r == 0 && (!options->count || printer->printed < options->count)) {
		CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;

		r = next_snapshot(stream, options, &snapshot);
		if (r <= 0)
			break;
		note_coverage(&coverage, snapshot, live);
		r = print_snapshot(printer, snapshot);
	}
	if (!live)
		coverage_report(&coverage, SPAN_ASKED_FOR);
	return r;
}

static int print_stream(const struct options *options, struct cgperf_client *client,
			stream_opener open_stream)
{
	CLEANUP(cgperf_stream_free) struct cgperf_stream *stream = NULL;
	auto_printer struct printer printer = { .options = options, .out = stdout };
	auto_query_list struct query_list query = { 0 };
	struct error error;
	int r = prepare_request(&query, &printer, client) ?: expect_columns(&printer, client);

	if (r < 0)
		return r;
	r = open_stream(client, query_list_items(&query), &stream, &error);
	if (r < 0)
		return complain_of_request(r, &error);
	prepare_for_many_lines();
	return print_lines(&printer, stream);
}

int command_watch(const struct options *options, struct cgperf_client *client)
{
	return print_stream(options, client, cgperf_open_stream);
}

int command_history(const struct options *options, struct cgperf_client *client)
{
	return print_stream(options, client, cgperf_open_history);
}
