/* SPDX-License-Identifier: MIT */
/* A snapshot, or its waits, as one line of JSON. Members are written with a comma after them: see
 * text_close(). */
#include <math.h>

#include "encode/counts.h"
#include "encode/document.h"

struct writer {
	struct text *text;
	const struct view *view;
	const struct metric_plan *plan;
	struct count_writer counts;

	/* Room for one row's split by CPU, or NULL if there is to be none. */
	bool *ran;
	struct amount *by_cpu;
};

static inline void write_integer(struct text *text, const char *key, uint64_t number)
{
	text_string(text, key);
	text_integer(text, number);
	text_string(text, ",");
}

static void write_bytes(struct text *text, const char *key, const char *bytes)
{
	text_string(text, key);
	text_quoted_bytes(text, bytes);
	text_string(text, ",");
}

static inline void write_key(struct text *text, const char *name)
{
	text_string(text, "\"");
	text_string(text, name);
	text_string(text, "\":");
}

static void write_metrics(const struct writer *writer, const struct row *row)
{
	const struct snapshot *snapshot = writer->view->snapshot;
	size_t count = metric_plan_count(writer->plan);
	double counts[EVENTS_MAX];

	if (count == 0)
		return;
	for (size_t i = 0; i < snapshot->events->count; i++)
		counts[i] =
			snapshot_has_count(snapshot, row, i, &row->delta[i])
				? (double)row->delta[i].value * snapshot->events->events[i].scale
				: NAN;
	text_string(writer->text, "\"metrics\":{");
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

static void write_per_cpu(const struct writer *writer, const struct row *row)
{
	struct snapshot *snapshot = writer->view->snapshot;
	int r = snapshot_per_cpu(snapshot, row, writer->ran, writer->by_cpu);

	if (r < 0) {
		text_fail(writer->text, r);
		return;
	}
	text_string(writer->text, "\"per_cpu\":{");
	for (size_t cpu = 0; cpu < snapshot->interval->cpu_limit; cpu++) {
		if (!writer->ran[cpu])
			continue;
		text_string(writer->text, "\"");
		text_integer(writer->text, cpu);
		text_string(writer->text, "\":");
		write_counts(&writer->counts, row, &writer->by_cpu[cpu * snapshot->events->count]);
	}
	text_close(writer->text, "},");
}

/* All that is counted of a row, and its closing brace. */
static void write_amounts(const struct writer *writer, const struct row *row)
{
	struct text *text = writer->text;

	text_string(text, "\"delta\":");
	write_counts(&writer->counts, row, row->delta);
	if (row->path) {
		text_string(text, "\"self\":");
		write_counts(&writer->counts, row, row->self);
	}
	text_string(text, "\"total\":");
	write_totals(&writer->counts, row);
	if (row->path || row == &writer->view->snapshot->system)
		write_metrics(writer, row);
	if (writer->view->raw) {
		text_string(text, "\"raw\":");
		write_raw_counts(&writer->counts, row, row->delta);
	}
	if (writer->view->raw && row->path) {
		text_string(text, "\"self_raw\":");
		write_raw_counts(&writer->counts, row, row->self);
	}
	if (writer->ran)
		write_per_cpu(writer, row);
	text_close(text, "},");
}

static void write_cgroup(const struct writer *writer, const struct row *row)
{
	const struct labels *labels = cgroup_path_labels(row->path);
	struct text *text = writer->text;

	if (!labels) {
		text_fail(text, -ENOMEM);
		return;
	}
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
	for (size_t i = 0; i < labels->count; i++) {
		write_key(text, labels->items[i].name);
		text_quoted(text, labels->items[i].value);
		text_string(text, ",");
	}
	write_amounts(writer, row);
}

static void write_heading(struct text *text, const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;

	write_integer(text, "{\"schema\":", SCHEMA_VERSION);
	write_bytes(text, "\"host\":", view->origin->host);
	write_bytes(text, "\"instance\":", view->origin->instance);
	write_integer(text, "\"seq\":", snapshot->heading.seq);
	if (snapshot->heading.first_seq != snapshot->heading.seq)
		write_integer(text, "\"first_seq\":", snapshot->heading.first_seq);
	if (view->missed)
		write_integer(text, "\"missed\":", view->missed);
	if (snapshot->heading.partial)
		text_string(text, "\"partial\":true,");

	/* Rounded down, so that `at=` with this time finds this interval. */
	text_string(text, "\"time\":");
	text_decimal(text, snapshot->heading.time_ns / NS_PER_MS, 3);
	write_integer(text, ",\"interval_ns\":", snapshot->heading.interval_ns);
	write_bytes(text, "\"engine\":", view->origin->engine);
	write_integer(text, "\"cpus\":", snapshot->heading.cpus);
	if (snapshot->heading.skew != 0) {
		text_string(text, "\"skew\":");
		text_real(text, snapshot->heading.skew);
		text_string(text, ",");
	}
	if (snapshot->heading.gap_ns)
		write_integer(text, "\"gap_ns\":", snapshot->heading.gap_ns);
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
	text_string(text, "\"cgroups\":[");
}
int encode_waits(struct text *text, const struct view *view, size_t *done, int64_t *budget)
{
	if (*done == 0) {
		write_heading(text, view);
		text_string(text, "\"waits\":[");
	}
	while (*done < view->waits->count && !text->failure) {
		const struct pair *pair = view->waits->pairs[(*done)++];
		size_t length = text->length;

		text_string(text, "{\"cgroup\":");
		text_quoted(text, pair->waiter.path->text);
		text_string(text, ",\"behind\":");
		text_quoted(text, pair_holder_text(pair));
		write_integer(text, ",\"ns\":", pair->ns);
		text_close(text, "},");
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	text_close(text, "]}\n");
	return 0;
}

/* Near enough that the buffer is seldom moved. */
static size_t likely_size(const struct selection *selection)
{
	return MIN((selection->row_count + 8) * (200 + 80 * selection->events.count), TEXT_MAX / 2);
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
		size_t length = text->length;

		write_cgroup(&writer, view->selection->rows[(*done)++]);
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	text_close(text, "]}\n");
	return 0;
}
