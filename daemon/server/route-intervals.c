/* SPDX-License-Identifier: MIT */
/* /v1/history and /v1/stream: a line for each interval, made when the last one has been taken. */
#include "server/internal.h"
#include "server/routes.h"

static int send_next(struct client *client, struct error *error)
{
	struct request *request = &client->request;
	uint64_t seq = MAX(request->next_seq, history_oldest(client->server->history));
	struct body *body;
	int r = render_span(client, (struct span){ seq, seq, seq - request->next_seq }, &body,
			    error);

	if (r < 0)
		return r;
	request->next_seq = seq + 1;
	reply_send(client, body);
	return 0;
}

static int check_cgroups_from(struct history *history, uint64_t first, const struct query *query,
			      struct error *error)
{
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;
	auto_free struct selection *selection = NULL;
	int r;

	snapshot = history_snapshot(history, first, history_latest(history), NULL);
	if (!snapshot)
		return error_no_memory(error);
	r = select_rows(query, snapshot, &selection, error);
	return r < 0 ? r : selection_check_matched(selection, snapshot, error);
}

/* Fails if a filter names a cgroup that is in no kept interval. Most are in the latest. */
static int check_cgroups(struct history *history, const struct query *query, struct error *error)
{
	int r;

	if (query->cgroup_count == 0 || history_latest(history) == 0)
		return 0;
	r = check_cgroups_from(history, history_latest(history), query, error);
	return r == -ENOENT ? check_cgroups_from(history, history_oldest(history), query, error)
			    : r;
}

int route_intervals(struct client *client, struct error *error)
{
	struct history *history = client->server->history;
	struct request *request = &client->request;
	const struct query *query = request->query;
	bool endless = query->route == ROUTE_STREAM;
	int r = check_since(history, query, error);

	if (r == 0)
		r = check_events(client->server, query, error);
	if (r == 0)
		r = endless ? client_make_lasting(client, error)
			    : check_cgroups(history, query, error);
	if (r < 0)
		return r;

	if (query->has_since)
		request->next_seq = query->since + 1;
	else
		request->next_seq =
			endless ? history_latest(history) + 1 : MAX(history_oldest(history), 1);
	request->last_seq = endless ? UINT64_MAX : history_latest(history);
	request->in_pieces = true;
	request->content_type = CONTENT_JSON_LINES;
	request->job = send_next;
	reply_send(client, NULL);
	return 0;
}
