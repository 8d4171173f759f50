/* SPDX-License-Identifier: MIT */
/* /v1/status and /healthz. They are answered at once, ahead of all queued work. */
#include <inttypes.h>

#include "common/duration.h"
#include "server/private.h"
#include "server/routes.h"

static void add_limits(const struct server *server, struct stats *stats)
{
	stats_gauge(stats, "limits", "clients", server->settings.max_clients,
		    "The most connections at a time.");
	stats_gauge(stats, "limits", "streams", server_lasting_max(server),
		    "The most clients that may stream or wait at a time.");
	stats_gauge(stats, "limits", "request_rate", NS_PER_S / server->request_cost_ns,
		    "The most requests a second on each socket.");
	stats_gauge(stats, "limits", "reply_memory_bytes", server->memory_max,
		    "The memory for replies, past which stalled readers are dropped.");
}

void server_status(struct server *server, struct status *status)
{
	struct stats *stats = &status->stats;

	*status = (struct status){ 0 };
	server->backend.status(server->backend.userdata, status);
	add_limits(server, stats);
	stats_gauge(stats, "server", "clients", server->client_count, "Open connections.");
	stats_gauge(stats, "server", "streams", server->lasting_count,
		    "Clients that are streaming or waiting.");
	stats_gauge(stats, "server", "memory_bytes", server_memory(server),
		    "Memory held for replies.");
	stats_gauge(stats, "server", "group_queries", server->tallies.count,
		    "Queries of /metrics whose groups' totals are being kept.");
	stats_counter(stats, "server", "connections", server->counts.connections,
		      "Connections accepted.");
	stats_counter(stats, "server", "requests", server->counts.requests, "Requests read.");
	stats_counter(stats, "server", "errors", server->counts.errors,
		      "Requests that got an error other than a refusal.");
	stats_counter(stats, "server", "refused", server->counts.refused,
		      "Requests refused for the rate, or for the number of clients waiting.");
	stats_counter(stats, "server", "evicted", server->counts.evicted,
		      "Idle or stalled clients dropped to make room for others.");
	stats_counter(stats, "server", "timed_out", server->counts.timed_out,
		      "Clients dropped for sending or taking nothing.");
	stats_counter(stats, "server", "encodings", server->counts.encodings,
		      "Snapshots encoded; clients that ask the same share one.");
}

int route_status(struct client *client, struct error *error)
{
	struct server *server = client->server;
	uint64_t seq = server->context.source->latest;
	CLEANUP(snapshot_unref) struct snapshot *latest = NULL;
	CLEANUP(text_clear) struct text text = { 0 };
	struct status status;

	if (seq && !(latest = history_latest(server->history)))
		return error_no_memory(error);
	server_status(server, &status);
	encode_status(&text, &server->context.origin, &status, latest);
	return reply_text(client, &text, error);
}

int route_health(struct client *client, struct error *error)
{
	struct server *server = client->server;
	uint64_t time_ns = now_ns(CLOCK_MONOTONIC), age_ns = time_ns - server->published_ns;
	CLEANUP(text_clear) struct text text = { 0 };
	char interval[DURATION_TEXT_SIZE];

	if (time_ns > server->stale_ns)
		return error_set(error, -ESTALE,
				 "stale: no interval has ended for %" PRIu64
				 "s, and one is due every %s",
				 age_ns / NS_PER_S,
				 duration_format(server->context.origin.interval_ns, interval));
	encode_health(&text, server->context.source->latest, age_ns);
	return reply_text(client, &text, error);
}
