/* SPDX-License-Identifier: MIT */
/* /v1/processes for the present, which the backend does the work of. */
#include "query/glob.h"
#include "query/select.h"
#include "server/private.h"
#include "server/routes.h"

static int send_table(struct client *client, const struct process_table *table, struct error *error)
{
	CLEANUP(text_clear) struct text text = { 0 };
	struct event_choice choice = { 0 };
	int r = 0;

	if (table->events)
		r = select_events(client->request.query, table->events, NULL, &choice, error);
	if (r < 0)
		return r;
	encode_processes(&text, table, &choice);
	return reply_text(client, &text, error);
}

/* Says what there is instead, as the other routes do, if the latest interval lacks it too. */
static void explain_absence(const struct client *client, struct error *error)
{
	const struct query *query = client->request.query;
	const struct server *server = client->server;
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;
	CLEANUP(selector_clear) struct selector selector = { 0 };
	struct error unused;

	if (is_glob(query->cgroups[0])) {
		error_format(error, "no cgroup %s; processes are listed for one path, not a glob",
			     query->cgroups[0]);
		return;
	}
	snapshot = server->context.source->latest ? history_latest(server->history) : NULL;
	if (snapshot &&
	    select_step(&selector, query, snapshot, NULL, BUDGET_UNLIMITED, &unused) == 0)
		selection_check_matched(selector.selection, snapshot, error);
}

static void on_table(void *call, int r, struct process_table *result, const struct error *failure)
{
	CLEANUP(process_table_free) struct process_table *table = result;
	struct client *client = call_end(call);
	struct error error;

	if (!client)
		return;
	if (r < 0)
		error = *failure;
	if (r == -ENOENT)
		explain_absence(client, &error);
	if (r >= 0)
		r = send_table(client, table, &error);
	if (r < 0)
		reply_error(client, r, &error);
}

int route_processes(struct client *client, struct error *error)
{
	const struct server_backend *backend = &client->server->backend;
	const struct query *query = client->request.query;
	int r = select_events(query, client->server->context.events, NULL,
			      &(struct event_choice){ 0 }, error);
	struct call *call;

	if (r == 0 && query->duration_ns)
		r = client_make_lasting(client, error);
	if (r < 0)
		return r;
	call = call_begin(client, client->request.lasting);
	if (!call)
		return error_no_memory(error);
	backend->processes(backend->userdata, query->cgroups[0], query->duration_ns,
			   &call->abandoned, on_table, call);
	return 0;
}
