/* SPDX-License-Identifier: MIT */
/* A reply of /v1/snapshot, or a line of /v1/history or /v1/stream. */
#include "cgperf/snapshot.h"

#define SCHEMA 1
#define TIME_MAX 1e11 /* in seconds the year 5138, and in milliseconds 1973 */

int reply_check_schema(const struct node *root, struct error *error)
{
	uint64_t schema = object_u64(root, "schema");
	const struct node *refusal = node_get(root, "error");

	/* This is how a stream ends that fails after its status was sent. */
	if (node_is(refusal, NODE_STRING) && !schema)
		return error_set(error, -EIO, "%.*s", (int)refusal->size, refusal->text);
	if (schema > SCHEMA)
		return error_set(
			error, -EPROTONOSUPPORT,
			"a snapshot has schema %ju, and this libcgperf reads %d: upgrade it",
			(uintmax_t)schema, SCHEMA);
	return 0;
}

static int check_shape(const struct node *root, struct error *error)
{
	bool grouped = node_count(node_get(root, "group_by"), NODE_ARRAY) > 0;
	int r = reply_check_schema(root, error);
	uint64_t seq;

	if (r < 0)
		return r;
	if (object_u64(root, "schema") != SCHEMA || !node_to_u64(node_get(root, "seq"), &seq) ||
	    !node_is(node_get(root, "events"), NODE_OBJECT) ||
	    !node_is(node_get(root, grouped ? "groups" : "cgroups"), NODE_ARRAY))
		return error_set(
			error, -EBADMSG,
			"not a snapshot: it needs schema, seq, events and a list of cgroups");
	return 0;
}

static void read_members(struct cgperf_snapshot *snapshot, const struct node *root)
{
	snapshot->host = reply_string(&snapshot->reply, root, "host");
	snapshot->instance = reply_string(&snapshot->reply, root, "instance");
	snapshot->engine = reply_string(&snapshot->reply, root, "engine");
	snapshot->seq = object_u64(root, "seq");
	snapshot->first_seq = object_u64(root, "first_seq") ?: snapshot->seq;
	snapshot->missed = object_u64(root, "missed");
	snapshot->interval_ns = object_u64(root, "interval_ns");
	snapshot->gap_ns = object_u64(root, "gap_ns");
	snapshot->time = object_double(root, "time", 0);
	snapshot->start_time = object_double(root, "start_time", 0);
	snapshot->missing_ns = object_u64(root, "missing_ns");
	snapshot->resolution_ns = object_u64(root, "resolution_ns");
	snapshot->skew = object_double(root, "skew", 0);
	snapshot->cpus = (unsigned)object_u64(root, "cpus");
	snapshot->unmatched = reply_strings(&snapshot->reply, node_get(root, "unmatched"));
	snapshot->group_by = reply_strings(&snapshot->reply, node_get(root, "group_by"));
	snapshot->partial = node_is(node_get(root, "partial"), NODE_TRUE);
}

static int read_cgroups(struct cgperf_snapshot *snapshot, const struct node *rows,
			struct error *error)
{
	snapshot->rows = reply_alloc(&snapshot->reply, rows->count, sizeof(*snapshot->rows));
	if (!snapshot->rows)
		return -ENOMEM;
	for_each_item(object, rows) {
		struct cgperf_row *row = &snapshot->rows[snapshot->row_count];
		int r = row_read(row, &snapshot->reply, object, error);

		if (r < 0)
			return r;
		if (row->cgroup[0] != '/')
			return error_set(error, -EBADMSG, "not a snapshot: row %zu has no path",
					 snapshot->row_count);
		snapshot->row_count++;
	}
	return 0;
}

static int read_groups(struct cgperf_snapshot *snapshot, const struct node *groups,
		       struct error *error)
{
	snapshot->groups = reply_alloc(&snapshot->reply, groups->count, sizeof(*snapshot->groups));
	if (!snapshot->groups)
		return -ENOMEM;
	for_each_item(object, groups) {
		int r = row_read(&snapshot->groups[snapshot->group_count++], &snapshot->reply,
				 object, error);

		if (r < 0)
			return r;
	}
	return 0;
}

static void read_layout(struct cgperf_snapshot *snapshot, const struct node *object)
{
	const struct node *places = node_get(object, "places");
	struct snapshot_layout *layout = &snapshot->layout;
	struct placement *next;

	if (!node_is(places, NODE_ARRAY) ||
	    places->count != snapshot->row_count + snapshot->group_count)
		return;
	layout->row_count = (uint32_t)object_u64(object, "rows");
	layout->line_count = (uint32_t)object_u64(object, "lines");
	layout->places = next = reply_alloc(&snapshot->reply, places->count, sizeof(*next));
	for_each_item(place, places)
		if (next)
			*next++ = (struct placement){
				.line = (uint32_t)object_u64(place, "line"),
				.hidden = (uint32_t)object_u64(place, "hidden"),
				.last = node_is(node_get(place, "last"), NODE_TRUE),
			};
}

int reply_read_heading(struct cgperf_snapshot *snapshot, const struct node *root,
		       struct error *error)
{
	struct cgperf_row *sums[] = { &snapshot->system, &snapshot->idle, &snapshot->unattributed };
	static const char *const names[] = { "system", "idle", "unattributed" };
	int r = metric_names_read(&snapshot->reply, node_get(root, "metric_names"), error);

	for (size_t i = 0; r >= 0 && i < ARRAY_SIZE(sums); i++)
		r = row_read(sums[i], &snapshot->reply, node_get(root, names[i]), error);
	read_members(snapshot, root);
	if (r >= 0 && snapshot->time >= TIME_MAX)
		return error_set(error, -EBADMSG,
				 "its time is %.0f, which is not in seconds since the epoch "
				 "(is it in milliseconds?)",
				 snapshot->time);
	return r;
}

static int read_snapshot(struct reply *reply, const struct node *root, struct error *error)
{
	struct cgperf_snapshot *snapshot = (struct cgperf_snapshot *)reply;
	int r = check_shape(root, error);

	if (r >= 0)
		r = reply_read_heading(snapshot, root, error);
	if (r < 0)
		return r;
	r = snapshot->group_by.count ? read_groups(snapshot, node_get(root, "groups"), error)
				     : read_cgroups(snapshot, node_get(root, "cgroups"), error);
	if (r >= 0)
		read_layout(snapshot, node_get(root, "layout"));
	return r;
}

int snapshot_parse(const char *json, size_t length, bool hollow, struct cgperf_snapshot **snapshot,
		   struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, hollow, sizeof(**snapshot), read_snapshot, &reply, error);

	if (r >= 0)
		*snapshot = (struct cgperf_snapshot *)reply;
	return r;
}

int cgperf_snapshot_parse(const char *json, size_t length, struct cgperf_snapshot **snapshot,
			  struct error *error)
{
	return snapshot_parse(json, length, false, snapshot, error);
}

void cgperf_snapshot_free(struct cgperf_snapshot *snapshot)
{
	reply_free((struct reply *)snapshot);
}

const struct snapshot_layout *snapshot_layout(const struct cgperf_snapshot *snapshot)
{
	return snapshot->layout.places ? &snapshot->layout : NULL;
}

const struct cgperf_event *cgperf_snapshot_event(const struct cgperf_snapshot *snapshot,
						 size_t index)
{
	return reply_event(&snapshot->reply, index);
}

const struct cgperf_event *cgperf_snapshot_find_event(const struct cgperf_snapshot *snapshot,
						      const char *key)
{
	return reply_find_event(&snapshot->reply, key);
}

const char *cgperf_snapshot_unmatched(const struct cgperf_snapshot *snapshot, size_t index)
{
	return strings_at(&snapshot->unmatched, index);
}

const char *cgperf_snapshot_metric(const struct cgperf_snapshot *snapshot, size_t index)
{
	return index < snapshot->reply.metric_count ? snapshot->reply.metrics[index].text : NULL;
}

const struct cgperf_row *cgperf_snapshot_row(const struct cgperf_snapshot *snapshot, size_t index)
{
	return index < snapshot->row_count ? &snapshot->rows[index] : NULL;
}

const struct cgperf_row *cgperf_snapshot_find_row(const struct cgperf_snapshot *snapshot,
						  const char *cgroup)
{
	const struct cgperf_row *found = NULL;

	for (size_t i = 0; i < snapshot->row_count && (!found || found->removed); i++)
		if (streq(snapshot->rows[i].cgroup, cgroup))
			found = &snapshot->rows[i];
	return found;
}

const char *cgperf_snapshot_json(const struct cgperf_snapshot *snapshot)
{
	return snapshot->reply.json;
}

const char *cgperf_snapshot_host(const struct cgperf_snapshot *snapshot)
{
	return snapshot->host;
}

const char *cgperf_snapshot_instance(const struct cgperf_snapshot *snapshot)
{
	return snapshot->instance;
}

const char *cgperf_snapshot_engine(const struct cgperf_snapshot *snapshot)
{
	return snapshot->engine;
}

uint64_t cgperf_snapshot_seq(const struct cgperf_snapshot *snapshot)
{
	return snapshot->seq;
}

uint64_t cgperf_snapshot_first_seq(const struct cgperf_snapshot *snapshot)
{
	return snapshot->first_seq;
}

uint64_t cgperf_snapshot_missed(const struct cgperf_snapshot *snapshot)
{
	return snapshot->missed;
}

uint64_t cgperf_snapshot_interval_ns(const struct cgperf_snapshot *snapshot)
{
	return snapshot->interval_ns;
}

uint64_t cgperf_snapshot_gap_ns(const struct cgperf_snapshot *snapshot)
{
	return snapshot->gap_ns;
}

uint64_t cgperf_snapshot_missing_ns(const struct cgperf_snapshot *snapshot)
{
	return snapshot->missing_ns;
}

uint64_t cgperf_snapshot_resolution_ns(const struct cgperf_snapshot *snapshot)
{
	return snapshot->resolution_ns;
}

double cgperf_snapshot_start_time(const struct cgperf_snapshot *snapshot)
{
	return snapshot->start_time;
}

bool cgperf_snapshot_partial(const struct cgperf_snapshot *snapshot)
{
	return snapshot->partial;
}

double cgperf_snapshot_time(const struct cgperf_snapshot *snapshot)
{
	return snapshot->time;
}

double cgperf_snapshot_skew(const struct cgperf_snapshot *snapshot)
{
	return snapshot->skew;
}

unsigned cgperf_snapshot_cpus(const struct cgperf_snapshot *snapshot)
{
	return snapshot->cpus;
}

const struct cgperf_row *cgperf_snapshot_system(const struct cgperf_snapshot *snapshot)
{
	return &snapshot->system;
}

const struct cgperf_row *cgperf_snapshot_idle(const struct cgperf_snapshot *snapshot)
{
	return &snapshot->idle;
}

const struct cgperf_row *cgperf_snapshot_unattributed(const struct cgperf_snapshot *snapshot)
{
	return &snapshot->unattributed;
}

size_t cgperf_snapshot_row_count(const struct cgperf_snapshot *snapshot)
{
	return snapshot->row_count;
}

const char *cgperf_snapshot_group_by(const struct cgperf_snapshot *snapshot, size_t index)
{
	return strings_at(&snapshot->group_by, index);
}

size_t cgperf_snapshot_group_count(const struct cgperf_snapshot *snapshot)
{
	return snapshot->group_count;
}

const struct cgperf_row *cgperf_snapshot_group(const struct cgperf_snapshot *snapshot, size_t index)
{
	return index < snapshot->group_count ? &snapshot->groups[index] : NULL;
}
