/* SPDX-License-Identifier: MIT */
/* A reply of /v1/snapshot, or a line of /v1/history or /v1/stream. */
#include "cgperf/snapshot.h"

#define SCHEMA 1

int reply_check_schema(json_t *root, struct error *error)
{
	uint64_t schema = object_u64(root, "schema");
	const char *refusal = json_string_value(json_object_get(root, "error"));

	if (refusal && !schema) /* how a stream ends that fails after its status was sent */
		return error_set(error, -EIO, "%s", refusal);
	if (schema > SCHEMA)
		return error_set(
			error, -EPROTONOSUPPORT,
			"a snapshot has schema %ju, and this libcgperf reads %d: upgrade it",
			(uintmax_t)schema, SCHEMA);
	return 0;
}

static int check_shape(json_t *root, struct error *error)
{
	bool grouped = json_array_size(json_object_get(root, "group_by")) > 0;
	int r = reply_check_schema(root, error);
	uint64_t seq;

	if (r < 0)
		return r;
	if (object_u64(root, "schema") != SCHEMA ||
	    !value_to_u64(json_object_get(root, "seq"), &seq) ||
	    !json_is_object(json_object_get(root, "events")) ||
	    !json_is_array(json_object_get(root, grouped ? "groups" : "cgroups")))
		return error_set(
			error, -EBADMSG,
			"not a snapshot: it needs schema, seq, events and a list of cgroups");
	return 0;
}

static void read_members(struct cgperf_snapshot *snapshot, json_t *root)
{
	snapshot->host = reply_string(&snapshot->reply, root, "host");
	snapshot->instance = reply_string(&snapshot->reply, root, "instance");
	snapshot->engine = reply_string(&snapshot->reply, root, "engine");
	snapshot->seq = object_u64(root, "seq");
	snapshot->first_seq = object_u64(root, "first_seq") ?: snapshot->seq;
	snapshot->missed = object_u64(root, "missed");
	snapshot->interval_ns = object_u64(root, "interval_ns");
	snapshot->gap_ns = object_u64(root, "gap_ns");
	snapshot->time = json_number_value(json_object_get(root, "time"));
	snapshot->start_time = json_number_value(json_object_get(root, "start_time"));
	snapshot->missing_ns = object_u64(root, "missing_ns");
	snapshot->resolution_ns = object_u64(root, "resolution_ns");
	snapshot->skew = json_number_value(json_object_get(root, "skew"));
	snapshot->cpus = (unsigned)object_u64(root, "cpus");
	snapshot->unmatched = reply_strings(&snapshot->reply, json_object_get(root, "unmatched"));
	snapshot->group_by = reply_strings(&snapshot->reply, json_object_get(root, "group_by"));
	snapshot->partial = json_is_true(json_object_get(root, "partial"));
}

static int read_cgroups(struct cgperf_snapshot *snapshot, json_t *rows, struct error *error)
{
	json_t *object;
	size_t i;

	snapshot->row_count = json_array_size(rows);
	snapshot->rows =
		reply_alloc(&snapshot->reply, snapshot->row_count, sizeof(*snapshot->rows));
	if (!snapshot->rows)
		return -ENOMEM;
	json_array_foreach(rows, i, object) {
		int r = row_read(&snapshot->rows[i], &snapshot->reply, object, error);

		if (r < 0)
			return r;
		if (snapshot->rows[i].cgroup[0] != '/')
			return error_set(error, -EBADMSG, "not a snapshot: row %zu has no path", i);
	}
	return 0;
}

static int read_groups(struct cgperf_snapshot *snapshot, json_t *groups, struct error *error)
{
	int r = 0;

	snapshot->group_count = json_array_size(groups);
	snapshot->groups =
		reply_alloc(&snapshot->reply, snapshot->group_count, sizeof(*snapshot->groups));
	if (!snapshot->groups)
		return -ENOMEM;
	for (size_t i = 0; r >= 0 && i < snapshot->group_count; i++)
		r = row_read(&snapshot->groups[i], &snapshot->reply, json_array_get(groups, i),
			     error);
	return r;
}

int reply_read_heading(struct cgperf_snapshot *snapshot, json_t *root, struct error *error)
{
	struct cgperf_row *sums[] = { &snapshot->system, &snapshot->idle, &snapshot->unattributed };
	static const char *const names[] = { "system", "idle", "unattributed" };
	int r = metric_names_read(&snapshot->reply, json_object_get(root, "metric_names"), error);

	for (size_t i = 0; r >= 0 && i < ARRAY_SIZE(sums); i++)
		r = row_read(sums[i], &snapshot->reply, json_object_get(root, names[i]), error);
	read_members(snapshot, root);
	return r;
}

static int read_snapshot(struct reply *reply, json_t *root, struct error *error)
{
	struct cgperf_snapshot *snapshot = (struct cgperf_snapshot *)reply;
	int r = check_shape(root, error);

	if (r >= 0)
		r = reply_read_heading(snapshot, root, error);
	if (r < 0)
		return r;
	if (snapshot->group_by.count)
		return read_groups(snapshot, json_object_get(root, "groups"), error);
	return read_cgroups(snapshot, json_object_get(root, "cgroups"), error);
}

int cgperf_snapshot_parse(const char *json, size_t length, struct cgperf_snapshot **snapshot,
			  struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, sizeof(**snapshot), read_snapshot, &reply, error);

	if (r >= 0)
		*snapshot = (struct cgperf_snapshot *)reply;
	return r;
}

void cgperf_snapshot_free(struct cgperf_snapshot *snapshot)
{
	reply_free((struct reply *)snapshot);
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
	return index < snapshot->reply.metric_count ? snapshot->reply.metrics[index] : NULL;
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
