/* SPDX-License-Identifier: MIT */
#include "diff/changes.h"

#include <math.h>

#include "names/group-name.h"
#include "output/fit.h"
#include "output/outline.h"

void changes_clear(struct changes *changes)
{
	output_columns_clear(&changes->columns);
	free(changes->items);
	*changes = (struct changes){ 0 };
}

const char *change_state(const struct change *change)
{
	return !change->rows[BEFORE] ? "new" : !change->rows[AFTER] ? "gone" : "";
}

static bool cgroups_have(const struct cgperf_snapshot *span, const char *key)
{
	const struct cgperf_event *event = cgperf_snapshot_find_event(span, key);

	return event && !cgperf_event_system_only(event) &&
	       cgperf_event_status(event) != CGPERF_STARVED &&
	       cgperf_event_status(event) != CGPERF_UNSUPPORTED;
}

/* What did not exist used nothing. That holds only for an amount that was being measured. */
static double rate_of_absent(const struct output_column *column, const struct cgperf_snapshot *span)
{
	double value;

	if (column->event)
		return cgroups_have(span, column->key) ? 0 : NAN;
	if (cgperf_row_metric(cgperf_snapshot_system(span), column->key, &value) < 0)
		return NAN;
	return metric_is_time(column->key) ? 0 : NAN;
}

struct rates change_rates(const struct change *change, const struct output_column *column,
			  const struct spans *spans)
{
	struct rates rates = { { NAN, NAN }, 0 };

	for (enum side side = 0; side < SIDES; side++) {
		double seconds = (double)cgperf_snapshot_interval_ns(spans->of[side]) / NS_PER_S;
		const struct cgperf_row *row = change->rows[side];

		if (row && seconds > 0)
			rates.of[side] =
				output_column_value(column, row) / (column->event ? seconds : 1);
		rates.change += (side == AFTER ? 1 : -1) *
				(row ? rates.of[side] : rate_of_absent(column, spans->of[side]));
	}
	return rates;
}

/* What a span has no count of is no estimate, and must not mark the other span's as one. */
static int add_columns(struct output_columns *columns, const struct cgperf_snapshot *span)
{
	int r = output_columns_add_metrics(columns, span, CGPERF_DELTA)
			?: output_columns_add_events(columns, span, CGPERF_DELTA, false);

	for (size_t i = 0; i < columns->count; i++) {
		struct output_column *column = &columns->items[i];

		if (isnan(output_column_value(column, cgperf_snapshot_system(span))))
			column->estimated = false;
	}
	return r;
}

/* Those of the later span. Each is an estimate if it is one in either. */
static int list_columns(struct output_columns *columns, const struct spans *spans)
{
	auto_columns struct output_columns before = { 0 };

	if (add_columns(columns, spans->of[AFTER]) < 0 ||
	    add_columns(&before, spans->of[BEFORE]) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < columns->count; i++) {
		const struct output_column *same =
			output_columns_find(&before, columns->items[i].key);

		if (same && same->estimated)
			columns->items[i].estimated = true;
	}
	return 0;
}

/* --by sees every event, and its default is among those of --events. */
static int choose_columns(struct changes *changes, const struct change_options *options,
			  struct error *error)
{
	const struct output_column *by;
	int r;

	if (list_columns(&changes->columns, changes->spans) < 0)
		return error_no_memory(error);
	r = output_columns_choose_sort(&changes->columns, options->by, &by, error);
	if (r < 0)
		return r;
	if (by)
		changes->by = *by;
	if (options->events)
		r = output_columns_keep_events(&changes->columns, options->events, error);
	if (r < 0 || options->by)
		return r;
	by = output_columns_default_sort(&changes->columns);
	if (!by)
		return error_set(error, -EINVAL, "none of those events is counted for cgroups");
	changes->by = *by;
	return 0;
}

static int check_counted(const struct output_column *by, const struct spans *spans,
			 struct error *error)
{
	if (!by->event || cgroups_have(spans->of[BEFORE], by->key) ||
	    cgroups_have(spans->of[AFTER], by->key))
		return 0;
	return error_set(
		error, -EINVAL, "--by: cgroups have no count of %s in either span: %s", by->key,
		*cgperf_event_reason(by->event) ? cgperf_event_reason(by->event)
						: "it is counted for the whole system only");
}

static int compare_identities(const void *left, const void *right, void *span)
{
	return compare_subjects(change_row(left), change_row(right), span);
}

/* Lists the rows of both spans, and then makes one of each two that stand for the same. */
static int pair_rows(struct changes *changes)
{
	struct cgperf_snapshot *const *spans = changes->spans->of;
	size_t count = snapshot_subject_count(spans[BEFORE]) + snapshot_subject_count(spans[AFTER]);
	struct change *items = changes->items = calloc(count + 1, sizeof(*items));
	size_t listed = 0;

	if (!items)
		return -ENOMEM;
	for (enum side side = 0; side < SIDES; side++)
		for (size_t i = 0; i < snapshot_subject_count(spans[side]); i++)
			items[listed++].rows[side] = snapshot_subject(spans[side], i);
	qsort_r(items, count, sizeof(*items), compare_identities, spans[AFTER]);
	for (size_t i = 0; i < count; i++) {
		enum side side = items[i].rows[AFTER] ? AFTER : BEFORE;

		if (changes->count > 0 &&
		    compare_identities(&items[changes->count - 1], &items[i], spans[AFTER]) == 0)
			items[changes->count - 1].rows[side] = items[i].rows[side];
		else
			items[changes->count++] = items[i];
	}
	return 0;
}

static double larger_rate(const struct change *change)
{
	return fmax(fabs(change->ranked.of[BEFORE]), fabs(change->ranked.of[AFTER]));
}

static int compare_sizes(const void *left, const void *right, void *span)
{
	const struct change *a = left, *b = right;

	return compare_values(fabs(a->ranked.change), fabs(b->ranked.change), false)
		       ?: compare_values(larger_rate(a), larger_rate(b), false)
				  ?: compare_identities(a, b, span);
}

int changes_make(struct changes *changes, const struct spans *spans,
		 const struct change_options *options, struct error *error)
{
	size_t kept = 0;
	int r;

	changes->spans = spans;
	r = choose_columns(changes, options, error) ?: check_counted(&changes->by, spans, error);
	if (r < 0)
		return r;
	if (pair_rows(changes) < 0)
		return error_no_memory(error);
	for (size_t i = 0; i < changes->count; i++) {
		struct change *change = &changes->items[i];

		change->ranked = change_rates(change, &changes->by, spans);
		if (larger_rate(change) > 0 || (*change_state(change) && !options->only_active))
			changes->items[kept++] = *change;
	}
	qsort_r(changes->items, kept, sizeof(*changes->items), compare_sizes, spans->of[AFTER]);
	changes->count = MIN(kept, options->top);
	changes->left_out = kept - changes->count;
	return 0;
}
