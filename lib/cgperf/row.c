/* SPDX-License-Identifier: MIT */
#include "cgperf/row.h"

#define NOT_MEASURED UINT64_MAX
#define KEY(text)                      \
	{                              \
		text, sizeof(text) - 1 \
	}

struct metric {
	const char *name;
	double value;
};

struct label {
	const char *name, *value;
};

enum member {
	MEMBER_CGROUP,
	MEMBER_ID,
	MEMBER_STATE,
	MEMBER_COMM,
	/* Operators define labels of their own, so text under any key from here on is one. */
	MEMBER_DELTA,
	MEMBER_SELF,
	MEMBER_TOTAL,
	MEMBER_METRICS,
	MEMBER_SELF_METRICS,
	MEMBER_RAW,
	MEMBER_SELF_RAW,
	MEMBER_PER_CPU,
	MEMBER_SELF_PER_CPU,
	MEMBER_FOLDED,
	MEMBER_CUT_OFF,
	MEMBER_LABELS,
	MEMBER_OTHER,
};

static const struct {
	const char *text;
	size_t length;
} keys[MEMBER_OTHER] = {
	[MEMBER_CGROUP] = KEY("cgroup"),
	[MEMBER_ID] = KEY("id"),
	[MEMBER_STATE] = KEY("state"),
	[MEMBER_COMM] = KEY("comm"),
	[MEMBER_DELTA] = KEY("delta"),
	[MEMBER_SELF] = KEY("self"),
	[MEMBER_TOTAL] = KEY("total"),
	[MEMBER_METRICS] = KEY("metrics"),
	[MEMBER_SELF_METRICS] = KEY("self_metrics"),
	[MEMBER_RAW] = KEY("raw"),
	[MEMBER_SELF_RAW] = KEY("self_raw"),
	[MEMBER_PER_CPU] = KEY("per_cpu"),
	[MEMBER_SELF_PER_CPU] = KEY("self_per_cpu"),
	[MEMBER_FOLDED] = KEY("folded"),
	[MEMBER_CUT_OFF] = KEY("cut_off"),
	[MEMBER_LABELS] = KEY("labels"),
};

/* Where each kind is: at row[section][KEY], or at row[section][KEY][field]. */
static const struct {
	enum member section;
	const char *field;
} sources[COUNT_KINDS] = {
	[CGPERF_DELTA] = { MEMBER_DELTA, NULL },
	[CGPERF_SELF] = { MEMBER_SELF, NULL },
	[CGPERF_TOTAL] = { MEMBER_TOTAL, NULL },
	[CGPERF_RAW_COUNT] = { MEMBER_RAW, "count" },
	[CGPERF_RAW_ENABLED_NS] = { MEMBER_RAW, "enabled_ns" },
	[CGPERF_RAW_RUNNING_NS] = { MEMBER_RAW, "running_ns" },
	[CGPERF_SELF_RAW_COUNT] = { MEMBER_SELF_RAW, "count" },
	[CGPERF_SELF_RAW_ENABLED_NS] = { MEMBER_SELF_RAW, "enabled_ns" },
	[CGPERF_SELF_RAW_RUNNING_NS] = { MEMBER_SELF_RAW, "running_ns" },
};

static enum member identify(const struct node *member)
{
#pragma GCC unroll 16
	for (enum member i = 0; i < MEMBER_OTHER; i++)
		if (node_has_key(member, keys[i].text, keys[i].length))
			return i;
	return MEMBER_OTHER;
}

/* The daemon writes counts in the order of the events, so the search starts at `likely`. */
static size_t find_event(const struct reply *reply, const struct node *member, size_t likely)
{
	for (size_t tries = 0, i = likely; tries < reply->event_count; tries++, i++) {
		if (i >= reply->event_count)
			i = 0;
		if (node_has_key(member, reply->events[i].key, reply->events[i].key_length))
			return i;
	}
	return reply->event_count;
}

static uint64_t *read_counts(struct reply *reply, const struct node *section, const char *field)
{
	size_t likely = 0;
	uint64_t *counts;

	if (node_count(section, NODE_OBJECT) == 0)
		return NULL;
	counts = reply_alloc(reply, reply->event_count, sizeof(*counts));
	if (!counts)
		return NULL;
	for (size_t i = 0; i < reply->event_count; i++)
		counts[i] = NOT_MEASURED;
	for_each_member(member, section) {
		size_t event = find_event(reply, member, likely);

		if (event < reply->event_count && member->type != NODE_NULL)
			node_to_u64(field ? node_get(member, field) : member, &counts[event]);
		likely = event + 1;
	}
	return counts;
}

static const char *find_metric(const struct reply *reply, const char *name, size_t length)
{
	for (size_t i = 0; i < reply->metric_count; i++)
		if (reply->metrics[i].length == length &&
		    memcmp(reply->metrics[i].text, name, length) == 0)
			return reply->metrics[i].text;
	return NULL;
}

/* Returns the reply's own copy of the name, or NULL if it has no room for another. */
static const char *learn_metric(struct reply *reply, const char *name, size_t length)
{
	const char *known = find_metric(reply, name, length);

	if (known || reply->metric_count == REPLY_METRICS_MAX)
		return known;
	known = reply_copy(reply, name, length);
	reply->metrics[reply->metric_count++] = (struct metric_name){ known, strlen(known) };
	return known;
}

static int too_many_metrics(struct error *error)
{
	return error_set(error, -EBADMSG, "more than %d metrics", REPLY_METRICS_MAX);
}

int metric_names_read(struct reply *reply, const struct node *names, struct error *error)
{
	for_each_item(name, names)
		if (node_is(name, NODE_STRING) && !learn_metric(reply, name->text, name->size))
			return too_many_metrics(error);
	return 0;
}

static int read_metrics(struct metrics *metrics, struct reply *reply, const struct node *object,
			struct error *error)
{
	if (!node_is(object, NODE_OBJECT))
		return 0;
	metrics->given = true;
	metrics->items = reply_alloc(reply, object->count, sizeof(*metrics->items));
	if (!metrics->items)
		return -ENOMEM;
	for_each_member(member, object) {
		struct metric *metric = &metrics->items[metrics->count];

		if (!node_to_double(member, &metric->value))
			continue;
		metric->name = learn_metric(reply, member->key, member->key_length);
		if (!metric->name)
			return too_many_metrics(error);
		metrics->count++;
	}
	return 0;
}

/* `fields` is NULL, or the members of the row whose labels stand among them. */
static bool is_label(const struct node *member, const struct node *const *fields)
{
	for (enum member field = 0; fields && field <= MEMBER_COMM; field++)
		if (member == fields[field])
			return false;
	return node_is(member, NODE_STRING);
}

static void read_labels(struct cgperf_row *row, struct reply *reply, const struct node *object,
			const struct node *const *fields)
{
	size_t count = 0;

	for_each_member(member, object)
		count += is_label(member, fields);
	row->labels = count ? reply_alloc(reply, count, sizeof(*row->labels)) : NULL;
	for_each_member(member, object)
		if (row->labels && is_label(member, fields))
			row->labels[row->label_count++] = (struct label){
				reply_key(reply, member),
				reply_text(reply, member),
			};
}

void row_read_labels(struct cgperf_row *row, struct reply *reply, const struct node *labels)
{
	row->reply = reply;
	read_labels(row, reply, labels, NULL);
}

static bool cpu_of(const struct node *member, unsigned *cpu)
{
	struct node key = { .text = member->key, .size = member->key_length, .type = NODE_STRING };
	uint64_t number;

	if (!node_to_u64(&key, &number) || number > UINT_MAX)
		return false;
	*cpu = (unsigned)number;
	return true;
}

static int compare_cpus(const void *left, const void *right)
{
	const struct cgperf_row *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu);
}

/* A CPU is left out of "self_per_cpu" if only descendants ran there. */
static void read_self_per_cpu(struct cgperf_row *row, struct reply *reply,
			      const struct node *object)
{
	struct cgperf_row wanted, *part;

	for (part = row->per_cpu; part < row->per_cpu + row->cpu_count; part++) {
		const uint64_t *delta = part->counts[CGPERF_DELTA];
		uint64_t *self =
			delta ? reply_alloc(reply, reply->event_count, sizeof(*self)) : NULL;

		for (size_t i = 0; self && i < reply->event_count; i++)
			self[i] = delta[i] == NOT_MEASURED ? NOT_MEASURED : 0;
		part->counts[CGPERF_SELF] = self;
	}
	for_each_member(counts, object)
		if (cpu_of(counts, &wanted.cpu) &&
		    (part = bsearch(&wanted, row->per_cpu, row->cpu_count, sizeof(*part),
				    compare_cpus)))
			part->counts[CGPERF_SELF] = read_counts(reply, counts, NULL);
}

static void read_per_cpu(struct cgperf_row *row, struct reply *reply, const struct node *delta,
			 const struct node *self)
{
	unsigned cpu;

	if (node_count(delta, NODE_OBJECT) == 0)
		return;
	row->per_cpu = reply_alloc(reply, delta->count, sizeof(*row->per_cpu));
	if (!row->per_cpu)
		return;
	for_each_member(counts, delta)
		if (cpu_of(counts, &cpu))
			row->per_cpu[row->cpu_count++] = (struct cgperf_row){
				.reply = reply,
				.cgroup = row->cgroup,
				.id = row->id,
				.removed = row->removed,
				.cut_off = row->cut_off,
				.cpu = cpu,
				.counts[CGPERF_DELTA] = read_counts(reply, counts, NULL),
			};
	qsort(row->per_cpu, row->cpu_count, sizeof(*row->per_cpu), compare_cpus);
	if (node_is(self, NODE_OBJECT))
		read_self_per_cpu(row, reply, self);
}

int row_read(struct cgperf_row *row, struct reply *reply, const struct node *object,
	     struct error *error)
{
	const struct node *members[MEMBER_OTHER + 1] = { 0 };

	for_each_member(member, object)
		members[identify(member)] = member;
	row->reply = reply;
	row->cgroup = reply_text(reply, members[MEMBER_CGROUP]);
	node_to_u64(members[MEMBER_ID], &row->id);
	node_to_u64(members[MEMBER_FOLDED], &row->folded);
	row->removed = node_is_text(members[MEMBER_STATE], "removed");
	row->cut_off = node_is(members[MEMBER_CUT_OFF], NODE_TRUE);
	for (size_t kind = 0; kind < COUNT_KINDS; kind++)
		if (members[sources[kind].section])
			row->counts[kind] = read_counts(reply, members[sources[kind].section],
							sources[kind].field);
	if (node_is(members[MEMBER_LABELS], NODE_OBJECT))
		row_read_labels(row, reply, members[MEMBER_LABELS]);
	else
		read_labels(row, reply, object, members);
	read_per_cpu(row, reply, members[MEMBER_PER_CPU], members[MEMBER_SELF_PER_CPU]);
	return reply->failure
		       ?: read_metrics(&row->metrics, reply, members[MEMBER_METRICS], error)
		       ?: read_metrics(&row->self_metrics, reply, members[MEMBER_SELF_METRICS], error);
}

int cgperf_row_count(const struct cgperf_row *row, enum cgperf_count kind, const char *key,
		     uint64_t *count)
{
	const struct cgperf_event *event = reply_find_event(row->reply, key);
	uint64_t found;

	if (!event)
		return -ENOENT;
	if ((unsigned)kind >= COUNT_KINDS || !row->counts[kind])
		return -ENODATA;
	found = row->counts[kind][event - row->reply->events];
	if (found == NOT_MEASURED)
		return -ENODATA;
	*count = found;
	return 0;
}

/* Rows share the reply's copy of each name, which most callers have too. */
static int get_metric(const struct reply *reply, const struct metrics *metrics, const char *name,
		      double *value)
{
	const char *known;

	for (size_t i = 0; i < metrics->count; i++) {
		if (metrics->items[i].name == name) {
			*value = metrics->items[i].value;
			return 0;
		}
	}
	known = find_metric(reply, name, strlen(name));
	if (known == name)
		return -ENODATA;
	return known ? get_metric(reply, metrics, known, value) : -ENOENT;
}

int cgperf_row_metric(const struct cgperf_row *row, const char *name, double *value)
{
	return get_metric(row->reply, &row->metrics, name, value);
}

static bool ran_alone(const struct cgperf_row *row)
{
	const uint64_t *self = row->counts[CGPERF_SELF], *delta = row->counts[CGPERF_DELTA];

	return self && delta && memcmp(self, delta, row->reply->event_count * sizeof(*self)) == 0;
}

/* An older daemon writes no "self_metrics", even where they would differ from "metrics". */
int cgperf_row_self_metric(const struct cgperf_row *row, const char *name, double *value)
{
	bool same = !row->self_metrics.given && ran_alone(row);

	return get_metric(row->reply, same ? &row->metrics : &row->self_metrics, name, value);
}

const char *cgperf_row_key(const struct cgperf_row *row, size_t index)
{
	const struct cgperf_event *event = reply_event(row->reply, index);

	return event ? event->key : NULL;
}

const char *cgperf_row_label(const struct cgperf_row *row, const char *name)
{
	for (size_t i = 0; i < row->label_count; i++)
		if (*row->labels[i].name == *name && streq(row->labels[i].name, name))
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
