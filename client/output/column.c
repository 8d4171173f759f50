/* SPDX-License-Identifier: MIT */
#include "output/column.h"

#include <errno.h>
#include <math.h>

#include "model/event.h"

void output_columns_clear(struct output_columns *columns)
{
	free(columns->items);
	*columns = (struct output_columns){ 0 };
}

static int add(struct output_columns *columns, struct output_column column)
{
	if (!GROW(columns->items, columns->capacity, columns->count + 1))
		return -ENOMEM;
	columns->items[columns->count++] = column;
	return 0;
}

bool event_is_estimated(const struct cgperf_event *event)
{
	enum cgperf_event_status status = cgperf_event_status(event);

	return status != CGPERF_EXACT && status != CGPERF_UNSUPPORTED;
}

/* A reply does not say what a metric is made of, so any scaled event may be in it. */
static bool metric_is_estimated(const struct cgperf_snapshot *snapshot, const char *name)
{
	const struct cgperf_event *event = cgperf_snapshot_find_event(snapshot, "cpu_clock");

	if (event && streq(name, "cpus"))
		return event_is_estimated(event);
	for (size_t i = 0; (event = cgperf_snapshot_event(snapshot, i)); i++)
		if (event_is_estimated(event) && cgperf_event_status(event) != CGPERF_STARVED)
			return true;
	return false;
}

int output_columns_add_metrics(struct output_columns *columns,
			       const struct cgperf_snapshot *snapshot, enum cgperf_count kind)
{
	const char *name;
	int r = 0;

	for (size_t i = 0; r == 0 && (name = cgperf_snapshot_metric(snapshot, i)); i++)
		r = add(columns, (struct output_column){ name, "", NULL, kind,
							 metric_is_estimated(snapshot, name) });
	return r;
}

static int add_event(struct output_columns *columns, const struct cgperf_event *event,
		     enum cgperf_count kind, bool raw)
{
	static const char *const suffixes[] = { ".raw", ".enabled_ns", ".running_ns" };
	enum cgperf_count first_raw =
		kind == CGPERF_SELF ? CGPERF_SELF_RAW_COUNT : CGPERF_RAW_COUNT;
	const char *key = cgperf_event_key(event);
	int r = add(columns,
		    (struct output_column){ key, "", event, kind, event_is_estimated(event) });

	for (unsigned i = 0; r == 0 && raw && i < ARRAY_SIZE(suffixes); i++)
		r = add(columns,
			(struct output_column){ key, suffixes[i], event, first_raw + i, false });
	return r;
}

int output_columns_add_events(struct output_columns *columns,
			      const struct cgperf_snapshot *snapshot, enum cgperf_count kind,
			      bool raw)
{
	const struct cgperf_event *event;
	int r = 0;

	for (size_t i = 0; r == 0 && (event = cgperf_snapshot_event(snapshot, i)); i++)
		r = add_event(columns, event, kind, raw);
	return r;
}

int output_columns_add_process_events(struct output_columns *columns,
				      const struct cgperf_processes *processes)
{
	const struct cgperf_event *event;
	int r = 0;

	for (size_t i = 0; r == 0 && (event = cgperf_processes_event(processes, i)); i++)
		r = add_event(columns, event, CGPERF_DELTA, false);
	return r;
}

/* As the daemon does, it also takes "cpu-clock" for "cpu_clock". */
static bool is_called(const struct output_column *column, const char *name)
{
	char key[EVENT_NAME_SIZE];

	event_key_from_name(name, key);
	return streq(column->key, name) || (*key && streq(column->key, key)) ||
	       (column->event && *name && streq(cgperf_event_name(column->event), name));
}

static int refuse_name(const struct output_columns *columns, const char *name, bool events_only,
		       struct error *error)
{
	struct error keys = { "" };

	for (size_t i = columns->count; i-- > 0;)
		if (!*columns->items[i].suffix && (columns->items[i].event || !events_only))
			error_prepend(&keys, "%s%s", columns->items[i].key, *keys.text ? ", " : "");
	return error_set(error, -EINVAL, "%s: there is no %s \"%s\"; there are %s",
			 events_only ? "--events" : "--by",
			 events_only ? "event" : "event or metric", name, keys.text);
}

int output_columns_choose_sort(const struct output_columns *columns, const char *by,
			       const struct output_column **sort, struct error *error)
{
	const struct output_column *found =
		by ? output_columns_find(columns, by) : output_columns_default_sort(columns);

	if (by && !found)
		return refuse_name(columns, by, false, error);
	*sort = found;
	return 0;
}

int output_columns_keep_events(struct output_columns *columns, const char *names,
			       struct error *error)
{
	auto_free bool *named = calloc(columns->count + 1, sizeof(*named));
	auto_free char *copy = strdup(names);
	size_t kept = 0;

	if (!named || !copy)
		return error_no_memory(error);
	for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
		bool found = false;

		for (size_t i = 0; i < columns->count; i++)
			if (columns->items[i].event && is_called(&columns->items[i], name))
				found = named[i] = true;
		if (!found)
			return refuse_name(columns, name, true, error);
	}
	for (size_t i = 0; i < columns->count; i++)
		if (named[i] || !columns->items[i].event)
			columns->items[kept++] = columns->items[i];
	columns->count = kept;
	return 0;
}

const struct output_column *output_columns_find(const struct output_columns *columns,
						const char *key)
{
	for (size_t i = 0; i < columns->count; i++)
		if (is_called(&columns->items[i], key))
			return &columns->items[i];
	return NULL;
}

const struct output_column *output_columns_default_sort(const struct output_columns *columns)
{
	const struct output_column *found = output_columns_find(columns, "cpu_clock");

	for (size_t i = 0; !found && i < columns->count; i++) {
		const struct cgperf_event *event = columns->items[i].event;

		if (event && cgperf_event_status(event) != CGPERF_UNSUPPORTED)
			found = &columns->items[i];
	}
	return found;
}

/* Groups and the system's rows have no descendants. A row that is cut off shows its subtree. */
static enum cgperf_count kind_for(const struct output_column *column, const struct cgperf_row *row)
{
	if (*cgperf_row_cgroup(row) && !cgperf_row_cut_off(row))
		return column->kind;
	if (column->kind >= CGPERF_SELF_RAW_COUNT)
		return column->kind - CGPERF_SELF_RAW_COUNT + CGPERF_RAW_COUNT;
	return column->kind == CGPERF_SELF ? CGPERF_DELTA : column->kind;
}

bool output_column_count(const struct output_column *column, const struct cgperf_row *row,
			 uint64_t *count)
{
	return cgperf_row_count(row, kind_for(column, row), column->key, count) == 0;
}

double output_column_value(const struct output_column *column, const struct cgperf_row *row)
{
	uint64_t count;
	double value;

	if (column->event)
		return output_column_count(column, row, &count) ? (double)count : NAN;
	if (kind_for(column, row) == CGPERF_SELF)
		return cgperf_row_self_metric(row, column->key, &value) == 0 ? value : NAN;
	return cgperf_row_metric(row, column->key, &value) == 0 ? value : NAN;
}

bool output_columns_any_counted(const struct output_columns *columns, const struct cgperf_row *row)
{
	for (size_t i = 0; i < columns->count; i++)
		if (output_column_value(&columns->items[i], row) > 0)
			return true;
	return false;
}

const char *event_format(const struct cgperf_event *event, uint64_t count, char text[CELL_SIZE])
{
	double scale = cgperf_event_scale(event), value = (double)count * scale;
	const char *unit = cgperf_event_unit(event);
	char number[NUMBER_SIZE];

	if (streq(unit, "ns"))
		return format_ns(value, text);
	snprintf(text, CELL_SIZE, "%s%s%s",
		 scale == 1 ? format_count(value, number) : format_real(value, number),
		 *unit ? " " : "", unit);
	return text;
}

static bool is_time(enum cgperf_count kind)
{
	return kind >= CGPERF_RAW_COUNT && kind != CGPERF_RAW_COUNT &&
	       kind != CGPERF_SELF_RAW_COUNT;
}

const char *output_column_format(const struct output_column *column, const struct cgperf_row *row,
				 char text[CELL_SIZE])
{
	double value = output_column_value(column, row);
	char number[CELL_SIZE];
	uint64_t count = 0;

	if (isnan(value))
		return "-";
	if (!column->event)
		format_real(value, number);
	else if (is_time(column->kind))
		format_ns(value, number);
	else if (output_column_count(column, row, &count))
		event_format(column->event, count, number);
	snprintf(text, CELL_SIZE, "%s%.*s", column->estimated ? "~" : "", CELL_SIZE - 2, number);
	return text;
}

int compare_values(double a, double b, bool rising)
{
	if (isnan(a) || isnan(b))
		return !!isnan(a) - !!isnan(b);
	return rising ? COMPARE(a, b) : COMPARE(b, a);
}
