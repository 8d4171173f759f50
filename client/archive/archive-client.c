/* SPDX-License-Identifier: MIT */
#include "archive/archive-client.h"

#include "archive/archive-file.h"
#include "cgperf/client.h"

struct archive_responder {
	struct responder responder;
	struct archive_file file;
};

struct response {
	struct archive_file *file;
	struct query *query;
	struct answer *answer; /* NULL for the status */
	struct text text;
};

static bool needs_daemon(const struct query *query)
{
	return query->now || query->per_cpu || query->route == ROUTE_STREAM ||
	       query->route == ROUTE_INDEX || query->route == ROUTE_HEALTH ||
	       query->route == ROUTE_METRICS ||
	       (query->route == ROUTE_PROCESSES && query->format != FORMAT_PROCESSES);
}

static void end(struct response *response)
{
	answer_free(response->answer);
	query_free(response->query);
	text_clear(&response->text);
	free(response);
}

DEFINE_CLEANUP(struct response *, end)

static int start(struct responder *responder, const char *target, struct response **result,
		 struct error *error)
{
	struct archive_file *file = &((struct archive_responder *)responder)->file;
	CLEANUP(end) struct response *response = calloc(1, sizeof(*response));
	int r;

	if (!response)
		return error_no_memory(error);
	response->file = file;
	r = query_parse(target, &response->query, error) ?: archive_file_refresh(file, error);
	if (r < 0)
		return r;
	if (needs_daemon(response->query))
		return error_set(
			error, -EOPNOTSUPP,
			"an archive has only the past, and no split by CPU; ask a running daemon");
	if (response->query->route != ROUTE_STATUS &&
	    !(response->answer =
		      answer_new(&file->context, response->query, now_ns(CLOCK_REALTIME))))
		return error_no_memory(error);
	*result = TAKE(response);
	return 0;
}

static int next(struct response *response, const char **data, size_t *size, struct error *error)
{
	struct text *text = &response->text;
	int r = !text->data;

	if (response->answer) {
		text_clear(text);
		r = archive_file_next(response->file, response->answer, text, error);
	} else if (r) {
		archive_file_status(response->file, text);
	}
	*data = text->data;
	*size = text->length;
	return text->failure ? text_explain(text->failure, error) : r;
}

static void release(struct responder *responder)
{
	archive_file_close_at(&((struct archive_responder *)responder)->file);
	free(responder);
}

uint64_t archive_end_ns(const char *path)
{
	CLEANUP(archive_file_close) struct archive_file file = { 0 };

	if (archive_file_open(&file, path, NULL) < 0 || archive_file_refresh(&file, NULL) < 0)
		return 0;
	return file.reach.end_ns;
}

int archive_client_new(const char *path, struct cgperf_client **client, struct error *error)
{
	struct archive_responder *made = calloc(1, sizeof(*made));
	int r;

	if (!made)
		return error_no_memory(error);
	made->responder = (struct responder){ start, next, end, release };
	r = archive_file_open(&made->file, path, error)
		    ?: client_new_responder(&made->responder, path, client, error);
	if (r < 0)
		release(&made->responder);
	return r;
}
