/* SPDX-License-Identifier: MIT */
/* From intervals to a body: find one that another client has asked for, or select and encode. */
#include <inttypes.h>

#include "server/internal.h"
#include "server/routes.h"

static void (*const encoders[])(struct text *text, const struct view *view) = {
	[FORMAT_JSON] = encode_snapshot,
	[FORMAT_KEYED] = encode_keyed,
	[FORMAT_PROMETHEUS] = encode_prometheus,
};

static int encode(struct client *client, struct snapshot *snapshot, uint64_t missed,
		  struct text *text, struct error *error)
{
	const struct query *query = client->request.query;
	struct server *server = client->server;
	CLEANUP(snapshot_unref) struct snapshot *by_path = NULL;
	auto_free struct selection *selection = NULL;
	int r;

	if (query->format != FORMAT_JSON) {
		snapshot = by_path = history_by_path(server->history, snapshot);
		if (!snapshot)
			return error_no_memory(error);
	}
	r = select_rows(query, snapshot, &selection, error);

	/* A series of intervals goes on while a cgroup comes and goes. */
	if (r == 0 && !client->request.in_pieces)
		r = selection_check_matched(selection, snapshot, error);
	if (r < 0)
		return r;
	server->counts.encodings++;
	encoders[query->format](text, &(struct view){ &server->identity, server->settings.metrics,
						      query, snapshot, selection, missed });
	return 0;
}

int render_preview(struct client *client, struct snapshot *snapshot, struct body **body,
		   struct error *error)
{
	CLEANUP(text_clear) struct text text = { 0 };
	int r = encode(client, snapshot, 0, &text, error);

	return r < 0 ? r : body_from_text(client->server, &text, NULL, body, error);
}

/*
 * Totals by path change once an interval is no longer the latest. A piece with a `cgroup` filter
 * may be a body that, as a whole reply, would have been a 404.
 */
static char *sharing_key(const struct request *request, struct span span, uint64_t latest)
{
	const struct query *query = request->query;
	char *key;

	if (asprintf(&key, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d %d %s", span.first, span.last,
		     span.missed, query->format,
		     query->format != FORMAT_JSON && span.last == latest,
		     request->in_pieces && query->cgroup_count, query->shape) < 0)
		return NULL;
	return key;
}

int render_span(struct client *client, struct span span, struct body **body, struct error *error)
{
	struct request *request = &client->request;
	struct server *server = client->server;
	const struct snapshot *before = request->before;
	uint64_t latest = history_latest(server->history);
	auto_free char *key = sharing_key(request, span, latest);
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;
	CLEANUP(text_clear) struct text text = { 0 };
	bool behind = request->in_pieces && span.last + 1 < latest;
	int r;

	if (!key)
		return error_no_memory(error);
	*body = body_find(&server->bodies, key);
	if (*body) {
		client_keep_snapshot(client, NULL);
		return 0;
	}
	snapshot = history_snapshot(server->history, span.first, span.last,
				    before && before->seq + 1 == span.first ? before : NULL);
	if (!snapshot)
		return error_no_memory(error);
	client_keep_snapshot(client, behind ? snapshot : NULL);
	r = encode(client, snapshot, span.missed, &text, error);
	if (r == 0)
		r = body_from_text(server, &text, key, body, error);

	/* One reader of the whole history must not fill the memory with lines that are done. */
	if (r == 0 && !behind)
		body_keep(*body);
	return r;
}
