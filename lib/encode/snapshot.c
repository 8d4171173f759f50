/* SPDX-License-Identifier: MIT */
/* A snapshot as one line of JSON. */
#include <math.h>

#include "encode/counts.h"
#include "encode/document.h"
#include "encode/members.h"

struct writer {
	struct text *text;
	const struct view *view;
	const struct metric_plan *plan;
	struct count_writer counts;

	/* Room for one row's split by CPU, or NULL if there is to be none. */
	bool *ran;
	struct amount *by_cpu;
};

static void write_metrics(const struct writer *writer, const char *key, const struct row *row,
			  const struct amount *amounts)
{
	const struct snapshot *snapshot = writer->view->snapshot;
	size_t count = metric_plan_count(writer->plan);
	double counts[EVENTS_MAX];

	if (count == 0)
		return;
	snapshot_scaled_counts(snapshot, row, amounts, counts);
	text_string(writer->text, key);
	for (size_t i = 0; i < count; i++) {
		double value =
			metric_plan_compute(writer->plan, i, counts, snapshot->heading.interval_ns);

		if (!isfinite(value))
			continue;
		write_key(writer->text, metric_plan_name(writer->plan, i));
		text_real(writer->text, value);
		text_string(writer->text, ",");
	}
	text_close(writer->text, "},");
}

static void write_metric_names(const struct writer *writer)
{
	text_string(writer->text, "\"metric_names\":[");
	for (size_t i = 0; i < metric_plan_count(writer->plan); i++) {
		text_quoted(writer->text, metric_plan_name(writer->plan, i));
		text_string(writer->text, ",");
	}
	text_close(writer->text, "],");
}

/* Splits the sum of some rows' `self`, or else `delta`. The first stands for all. */
static void write_per_cpu(const struct writer *writer, const char *key,
			  const struct row *const *rows, size_t count, bool self)
{
	struct snapshot *snapshot = writer->view->snapshot;
	int r = 0;

	memset(writer->ran, 0, snapshot->interval->cpu_limit * sizeof(*writer->ran));
	for (size_t i = 0; r == 0 && i < count; i++)
		r = snapshot_add_per_cpu(snapshot, rows[i], self, writer->ran, writer->by_cpu);
	if (r < 0) {
		text_fail(writer->text, r);
		return;
	}
	text_string(writer->text, key);
	text_string(writer->text, "{");
	for (size_t cpu = 0; cpu < snapshot->interval->cpu_limit; cpu++) {
		if (!writer->ran[cpu])
			continue;
		text_string(writer->text, "\"");
		text_integer(writer->text, cpu);
		text_string(writer->text, "\":");
		write_counts(&writer->counts, rows[0],
			     &writer->by_cpu[cpu * snapshot->events->count]);
	}
	text_close(writer->text, "},");
}

/* A config may be older than a member, and give a label of that name. */
static bool lacks_label(const struct row *row, const char *name)
{
	return !*(cgroup_path_label(row->path, name) ?: "");
}

/* Metrics see all events, and not only those that were asked for. */
static bool differ(const struct snapshot *snapshot, const struct amount *a, const struct amount *b)
{
	for (size_t i = 0; i < snapshot->events->count; i++)
		if (a[i].value != b[i].value ||
		    amount_is_measured(&a[i]) != amount_is_measured(&b[i]))
			return true;
	return false;
}

/*
 * All that is counted of a row, and its closing brace. With `own`, a cgroup has only the counts
 * that it would be ranked by, under both names.
 */
static void write_amounts(const struct writer *writer, const struct row *row)
{
	const struct view *view = writer->view;
	const struct amount *delta = row->delta, *self = row->self;
	struct text *text = writer->text;

	if (view->own && row->path)
		delta = self = selection_own_amounts(view->selection, view->snapshot, row);
	text_string(text, "\"delta\":");
	write_counts(&writer->counts, row, delta);
	if (row->path) {
		text_string(text, "\"self\":");
		write_counts(&writer->counts, row, self);
	}
	text_string(text, "\"total\":");
	write_totals(&writer->counts, row);
	if (row->path || row == &view->snapshot->system)
		write_metrics(writer, "\"metrics\":{", row, delta);
	if (row->path && differ(view->snapshot, self, delta) && lacks_label(row, "self_metrics"))
		write_metrics(writer, "\"self_metrics\":{", row, self);
	if (view->raw) {
		text_string(text, "\"raw\":");
		write_raw_counts(&writer->counts, row, delta);
	}
	if (view->raw && row->path) {
		text_string(text, "\"self_raw\":");
		write_raw_counts(&writer->counts, row, self);
	}
	if (writer->ran)
		write_per_cpu(writer, "\"per_cpu\":", &row, 1, delta != row->delta);
	if (writer->ran && row->path && lacks_label(row, "self_per_cpu"))
		write_per_cpu(writer, "\"self_per_cpu\":", &row, 1, self != row->delta);
	text_close(text, "},");
}

static void write_cgroup(const struct writer *writer, const struct row *row)
{
	const struct view *view = writer->view;
	struct text *text = writer->text;

	text_string(text, "{\"cgroup\":");
	text_quoted(text, row->path->text);
	text_string(text, ",\"id\":\"");
	text_integer(text, row->id);
	if (row->removed)
		text_string(text, "\",\"state\":\"removed\",");
	else
		text_string(text, "\",\"state\":\"live\",");
	if (row->folded)
		write_integer(text, "\"folded\":", row->folded);
	if (selection_is_cut_off(view->selection, view->snapshot, row) &&
	    lacks_label(row, "cut_off"))
		text_string(text, "\"cut_off\":true,");
	write_labels(text, NULL, row->path);
	write_amounts(writer, row);
}

static void write_group(const struct writer *writer, const struct row_group *group)
{
	const struct row *row = &group->row;
	struct text *text = writer->text;

	write_group_labels(text, "{\"labels\":", writer->view->group_by, group);
	text_string(text, "\"delta\":");
	write_counts(&writer->counts, row, row->delta);
	write_metrics(writer, "\"metrics\":{", row, row->delta);
	if (writer->view->raw) {
		text_string(text, "\"raw\":");
		write_raw_counts(&writer->counts, row, row->delta);
	}
	if (writer->ran)
		write_per_cpu(writer, "\"per_cpu\":", group->members, group->member_count, true);
	text_close(text, "},");
}

static void write_unmatched(struct text *text, const struct selection *selection)
{
	if (selection->unmatched_count == 0)
		return;
	text_string(text, "\"unmatched\":[");
	for (size_t i = 0; i < selection->unmatched_count; i++) {
		text_quoted(text, selection->unmatched[i]);
		text_string(text, ",");
	}
	text_close(text, "],");
}

/* All that comes before the rows. */
static void write_start(const struct writer *writer)
{
	const struct selection *selection = writer->view->selection;
	const struct snapshot *snapshot = writer->view->snapshot;
	struct text *text = writer->text;

	write_heading(text, writer->view);
	write_unmatched(text, selection);
	write_layout(text, selection->layout);
	text_string(text, "\"events\":");
	document_write(text,
		       document_events(snapshot->events, snapshot->states, &selection->events));
	text_string(text, ",");
	write_metric_names(writer);
	text_string(text, "\"system\":{");
	write_amounts(writer, &snapshot->system);
	text_string(text, snapshot->heading.tells_idle ? "\"idle\":{" : "\"idle\":null,");
	if (snapshot->heading.tells_idle)
		write_amounts(writer, &snapshot->idle);
	text_string(text, "\"unattributed\":{");
	write_amounts(writer, &snapshot->unattributed);
	text_string(text, writer->view->group_by ? "\"groups\":[" : "\"cgroups\":[");
}

/* Near enough that the buffer is seldom moved. Labels are about as long as their path. */
static size_t likely_size(const struct selection *selection)
{
	const struct cgroup_path *typical =
		selection->row_count ? selection->rows[selection->row_count / 2]->path : NULL;
	size_t row_size = 200 + 80 * selection->events.count + (typical ? 2 * typical->length : 0);

	return MIN((uint64_t)(selection->row_count + 8) * row_size, TEXT_MAX / 2);
}

int encode_snapshot(struct text *text, const struct view *view, size_t *done, int64_t *budget)
{
	const struct event_set *events = view->snapshot->events;
	const struct interval *interval = view->snapshot->interval;
	size_t cpus = view->per_cpu && interval ? interval->cpu_limit : 0;
	CLEANUP(metric_plan_free) struct metric_plan *plan = metric_plan_new(view->metrics, events);
	auto_free bool *ran = cpus ? calloc(cpus, sizeof(*ran)) : NULL;
	auto_free struct amount *by_cpu =
		cpus ? calloc(cpus * events->count, sizeof(*by_cpu)) : NULL;
	struct writer writer = { text, view, plan, .ran = ran, .by_cpu = by_cpu };

	if (!plan || (cpus && (!ran || !by_cpu))) {
		text_fail(text, -ENOMEM);
		return 0;
	}
	count_writer_init(&writer.counts, text, view);
	if (*done == 0) {
		text_reserve(text, likely_size(view->selection));
		write_start(&writer);
	}
	while (*done < view->selection->row_count && !text->failure) {
		const struct row *row = view->selection->rows[(*done)++];
		size_t length = text->length;

		if (view->group_by)
			write_group(&writer, group_of_row(row));
		else
			write_cgroup(&writer, row);
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	text_close(text, "]}\n");
	return 0;
}
