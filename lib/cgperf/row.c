/* SPDX-License-Identifier: MIT */
#include "cgperf/row.h"

#include "common/number.h"

struct count {
	uint64_t value;
	bool measured;
};

struct metric {
	const char *name;
	double value;
};

struct label {
	const char *name, *value;
};

/* Where each kind is: at row[section][KEY], or at row[section][KEY][field]. */
static const struct {
	const char *section, *field;
} sources[COUNT_KINDS] = {
	[CGPERF_DELTA] = { "delta", NULL },
	[CGPERF_SELF] = { "self", NULL },
	[CGPERF_TOTAL] = { "total", NULL },
	[CGPERF_RAW_COUNT] = { "raw", "count" },
	[CGPERF_RAW_ENABLED_NS] = { "raw", "enabled_ns" },
	[CGPERF_RAW_RUNNING_NS] = { "raw", "running_ns" },
	[CGPERF_SELF_RAW_COUNT] = { "self_raw", "count" },
	[CGPERF_SELF_RAW_ENABLED_NS] = { "self_raw", "enabled_ns" },
	[CGPERF_SELF_RAW_RUNNING_NS] = { "self_raw", "running_ns" },
};

static struct count *read_counts(struct reply *reply, json_t *section, const char *field)
{
	struct count *counts;

	if (json_object_size(section) == 0)
		return NULL;
	counts = reply_alloc(reply, reply->event_count, sizeof(*counts));
	for (size_t i = 0; counts && i < reply->event_count; i++) {
		json_t *value = json_object_get(section, reply->events[i].key);

		if (field)
			value = json_object_get(value, field);
		counts[i].measured = value_to_u64(value, &counts[i].value);
	}
	return counts;
}

static const char *find_metric(const struct reply *reply, const char *name)
{
	for (size_t i = 0; i < reply->metric_count; i++)
		if (streq(reply->metrics[i], name))
			return reply->metrics[i];
	return NULL;
}

/* Returns the reply's own copy of the name, or NULL if it has no room for another. */
static const char *learn_metric(struct reply *reply, const char *name)
{
	const char *known = find_metric(reply, name);

	if (known || reply->metric_count == REPLY_METRICS_MAX)
		return known;
	return reply->metrics[reply->metric_count++] = reply_copy(reply, name);
}

static int too_many_metrics(struct error *error)
{
	return error_set(error, -EBADMSG, "more than %d metrics", REPLY_METRICS_MAX);
}

int metric_names_read(struct reply *reply, json_t *names, struct error *error)
{
	json_t *name;
	size_t i;

	json_array_foreach(names, i, name)
		if (json_is_string(name) && !learn_metric(reply, json_string_value(name)))
			return too_many_metrics(error);
	return 0;
}

static int read_metrics(struct cgperf_row *row, struct reply *reply, json_t *metrics,
			struct error *error)
{
	const char *name;
	json_t *value;

	row->metrics = reply_alloc(reply, json_object_size(metrics), sizeof(*row->metrics));
	if (!row->metrics)
		return -ENOMEM;
	json_object_foreach(metrics, name, value) {
		const char *known;

		if (!json_is_number(value))
			continue;
		known = learn_metric(reply, name);
		if (!known)
			return too_many_metrics(error);
		row->metrics[row->metric_count++] =
			(struct metric){ known, json_number_value(value) };
	}
	return 0;
}

/* Operators define labels of their own, so `mixed` with fields, any other text is one. */
static bool is_label(const char *name, json_t *value, bool mixed)
{
	bool is_field = streq(name, "cgroup") || streq(name, "id") || streq(name, "state") ||
			streq(name, "comm");

	return json_is_string(value) && !(mixed && is_field);
}

static void read_labels(struct cgperf_row *row, struct reply *reply, json_t *object, bool mixed)
{
	size_t count = 0;
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
		count += is_label(name, value, mixed);
	row->labels = reply_alloc(reply, count, sizeof(*row->labels));
	json_object_foreach(object, name, value)
		if (row->labels && is_label(name, value, mixed))
			row->labels[row->label_count++] = (struct label){
				reply_copy(reply, name),
				reply_copy(reply, json_string_value(value)),
			};
}

void row_read_labels(struct cgperf_row *row, struct reply *reply, json_t *labels)
{
	row->reply = reply;
	read_labels(row, reply, labels, false);
}

/* A CPU is left out of "self_per_cpu" if only descendants ran there. */
static struct count *read_self_on(struct reply *reply, json_t *self_per_cpu, const char *cpu,
				  json_t *delta)
{
	json_t *self = json_object_get(self_per_cpu, cpu);
	struct count *counts;

	if (self || !json_is_object(self_per_cpu))
		return read_counts(reply, self, NULL);
	counts = read_counts(reply, delta, NULL);
	for (size_t i = 0; counts && i < reply->event_count; i++)
		counts[i].value = 0;
	return counts;
}

static void read_per_cpu(struct cgperf_row *row, struct reply *reply, json_t *object)
{
	json_t *per_cpu = json_object_get(object, "per_cpu");
	json_t *self_per_cpu = json_object_get(object, "self_per_cpu");
	const char *name;
	json_t *counts;
	uint64_t cpu;

	row->per_cpu = reply_alloc(reply, json_object_size(per_cpu), sizeof(*row->per_cpu));
	json_object_foreach(per_cpu, name, counts)
		if (row->per_cpu && number_parse_range(name, 0, UINT_MAX, &cpu, NULL) == 0)
			row->per_cpu[row->cpu_count++] = (struct cgperf_row){
				.reply = reply,
				.cgroup = row->cgroup,
				.id = row->id,
				.removed = row->removed,
				.cut_off = row->cut_off,
				.cpu = (unsigned)cpu,
				.counts[CGPERF_DELTA] = read_counts(reply, counts, NULL),
				.counts[CGPERF_SELF] =
					read_self_on(reply, self_per_cpu, name, counts),
			};
}

int row_read(struct cgperf_row *row, struct reply *reply, json_t *object, struct error *error)
{
	const char *state = json_string_value(json_object_get(object, "state"));
	json_t *labels = json_object_get(object, "labels");

	row->reply = reply;
	row->cgroup = reply_string(reply, object, "cgroup");
	row->id = object_u64(object, "id");
	row->folded = object_u64(object, "folded");
	row->removed = state && streq(state, "removed");
	row->cut_off = json_is_true(json_object_get(object, "cut_off"));
	for (size_t kind = 0; kind < COUNT_KINDS; kind++)
		row->counts[kind] = read_counts(
			reply, json_object_get(object, sources[kind].section), sources[kind].field);
	if (json_is_object(labels))
		row_read_labels(row, reply, labels);
	else
		read_labels(row, reply, object, true);
	read_per_cpu(row, reply, object);
	return read_metrics(row, reply, json_object_get(object, "metrics"), error);
}

int cgperf_row_count(const struct cgperf_row *row, enum cgperf_count kind, const char *key,
		     uint64_t *count)
{
	const struct cgperf_event *event = reply_find_event(row->reply, key);
	const struct count *found;

	if (!event)
		return -ENOENT;
	if ((unsigned)kind >= COUNT_KINDS || !row->counts[kind])
		return -ENODATA;
	found = &row->counts[kind][event - row->reply->events];
	if (!found->measured)
		return -ENODATA;
	*count = found->value;
	return 0;
}

int cgperf_row_metric(const struct cgperf_row *row, const char *name, double *value)
{
	for (size_t i = 0; i < row->metric_count; i++) {
		if (streq(row->metrics[i].name, name)) {
			*value = row->metrics[i].value;
			return 0;
		}
	}
	return find_metric(row->reply, name) ? -ENODATA : -ENOENT;
}

const char *cgperf_row_key(const struct cgperf_row *row, size_t index)
{
	const struct cgperf_event *event = reply_event(row->reply, index);

	return event ? event->key : NULL;
}

const char *cgperf_row_label(const struct cgperf_row *row, const char *name)
{
	for (size_t i = 0; i < row->label_count; i++)
		if (streq(row->labels[i].name, name))
			return row->labels[i].value;
	return NULL;
}

const char *cgperf_row_label_name(const struct cgperf_row *row, size_t index)
{
	return index < row->label_count ? row->labels[index].name : NULL;
}

const struct cgperf_row *cgperf_row_per_cpu(const struct cgperf_row *row, size_t index,
					    unsigned *cpu)
{
	if (index >= row->cpu_count)
		return NULL;
	*cpu = row->per_cpu[index].cpu;
	return &row->per_cpu[index];
}

const char *cgperf_row_cgroup(const struct cgperf_row *row)
{
	return row->cgroup;
}

uint64_t cgperf_row_id(const struct cgperf_row *row)
{
	return row->id;
}

bool cgperf_row_removed(const struct cgperf_row *row)
{
	return row->removed;
}

uint64_t cgperf_row_folded(const struct cgperf_row *row)
{
	return row->folded;
}

bool cgperf_row_cut_off(const struct cgperf_row *row)
{
	return row->cut_off;
}
