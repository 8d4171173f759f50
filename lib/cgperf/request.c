/* SPDX-License-Identifier: MIT */
/* The routes that answer with one document. */
#include "cgperf/snapshot.h"
#include "cgperf/transfer.h"
#include "common/duration.h"

struct cgperf_request {
	struct transfer *transfer;
};

/* The time that the query itself asks the daemon to take. */
static uint64_t duration_in(const char *const *query)
{
	uint64_t ns = 0;

	for (; query && *query; query++)
		if (skip_prefix(*query, "duration="))
			duration_parse(skip_prefix(*query, "duration="), &ns);
	return ns;
}

static int fetch(struct cgperf_client *client, const char *route, const char *const *query,
		 struct transfer **transfer, struct line *line, struct error *error)
{
	int r = transfer_start(client, route, query, duration_in(query), transfer, error);

	return r < 0 ? r : transfer_document(*transfer, NEVER, line, error);
}

int cgperf_get_snapshot(struct cgperf_client *client, const char *const *query,
			struct cgperf_snapshot **snapshot, struct error *error)
{
	CLEANUP(transfer_free) struct transfer *transfer = NULL;
	struct line line;
	int r = fetch(client, "/v1/snapshot", query, &transfer, &line, error);

	return r < 0 ? r : snapshot_parse(line.text, line.length, client->hollow, snapshot, error);
}

int cgperf_get_status(struct cgperf_client *client, struct cgperf_status **status,
		      struct error *error)
{
	CLEANUP(transfer_free) struct transfer *transfer = NULL;
	struct line line;
	int r = fetch(client, "/v1/status", NULL, &transfer, &line, error);

	return r < 0 ? r : cgperf_status_parse(line.text, line.length, status, error);
}

int cgperf_get_processes(struct cgperf_client *client, const char *const *query,
			 struct cgperf_processes **processes, struct error *error)
{
	CLEANUP(transfer_free) struct transfer *transfer = NULL;
	struct line line;
	int r = fetch(client, "/v1/processes", query, &transfer, &line, error);

	return r < 0 ? r : cgperf_processes_parse(line.text, line.length, processes, error);
}

int cgperf_get_waits(struct cgperf_client *client, const char *const *query,
		     struct cgperf_waits **waits, struct error *error)
{
	CLEANUP(transfer_free) struct transfer *transfer = NULL;
	struct line line;
	int r = fetch(client, "/v1/waits", query, &transfer, &line, error);

	return r < 0 ? r : cgperf_waits_parse(line.text, line.length, waits, error);
}

int cgperf_get_json(struct cgperf_client *client, const char *route, const char *const *query,
		    char **json, struct error *error)
{
	CLEANUP(transfer_free) struct transfer *transfer = NULL;
	auto_nodes struct nodes nodes = { 0 };
	struct line line;
	int r = fetch(client, route, query, &transfer, &line, error);

	if (r < 0)
		return r;
	r = nodes_parse(&nodes, line.text, line.length, true, error);
	if (r == 0)
		*json = TAKE(nodes.text);
	return r;
}

int cgperf_request_processes(struct cgperf_client *client, const char *const *query,
			     struct cgperf_request **request, struct error *error)
{
	auto_free struct cgperf_request *made = calloc(1, sizeof(*made));
	int r;

	if (!made)
		return error_no_memory(error);
	r = transfer_start(client, "/v1/processes", query, duration_in(query), &made->transfer,
			   error);
	if (r < 0)
		return r;
	*request = TAKE(made);
	return 0;
}

int cgperf_request_wait(struct cgperf_request *request, int wait_ms,
			struct cgperf_processes **processes, struct error *error)
{
	struct line line;
	int r = transfer_document(request->transfer, deadline_after(wait_ms), &line, error);

	return r < 0 ? r : cgperf_processes_parse(line.text, line.length, processes, error);
}

void cgperf_request_free(struct cgperf_request *request)
{
	if (!request)
		return;
	transfer_free(request->transfer);
	free(request);
}
