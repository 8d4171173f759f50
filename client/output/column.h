/* SPDX-License-Identifier: MIT */
/* A column of numbers: one kind of count of an event, or a metric. Tables, CSV and top share it. */
#pragma once

#include "output/format.h"
#include "util/handles.h"

#define CELL_SIZE (2 * NUMBER_SIZE)

/* It borrows from the reply that it was made for, but can read the rows of any other. */
struct output_column {
	const char *key;
	const char *suffix;		  /* to the key, in a heading */
	const struct cgperf_event *event; /* NULL for a metric */
	enum cgperf_count kind;
	bool estimated;
};

struct output_columns {
	struct output_column *items;
	size_t count, capacity;
};

void output_columns_clear(struct output_columns *columns);
#define auto_columns __attribute__((cleanup(output_columns_clear)))

/* Each appends. */
int output_columns_add_metrics(struct output_columns *columns,
			       const struct cgperf_snapshot *snapshot, enum cgperf_count kind);
int output_columns_add_events(struct output_columns *columns,
			      const struct cgperf_snapshot *snapshot, enum cgperf_count kind,
			      bool raw);
int output_columns_add_process_events(struct output_columns *columns,
				      const struct cgperf_processes *processes);

/* The column with that key or event name, or NULL. */
const struct output_column *output_columns_find(const struct output_columns *columns,
						const char *key);

/* CPU time if there is such a column, else the first event that can be counted, or NULL. */
const struct output_column *output_columns_default_sort(const struct output_columns *columns);

/* The column that --by names or, if `by` is NULL, the default. */
int output_columns_choose_sort(const struct output_columns *columns, const char *by,
			       const struct output_column **sort, struct error *error);
/* Does what the daemon would for --events, on a reply that has them all. Metrics stay. */
int output_columns_keep_events(struct output_columns *columns, const char *names,
			       struct error *error);

bool event_is_estimated(const struct cgperf_event *event);

/* Leaves out the event's scale. Both give no number for what was not measured: false, or NAN. */
bool output_column_count(const struct output_column *column, const struct cgperf_row *row,
			 uint64_t *count);
double output_column_value(const struct output_column *column, const struct cgperf_row *row);
bool output_columns_any_counted(const struct output_columns *columns, const struct cgperf_row *row);

/* With its unit, after "~" if it is an estimate, or "-" if it was not measured. */
const char *output_column_format(const struct output_column *column, const struct cgperf_row *row,
				 char text[CELL_SIZE]);
const char *event_format(const struct cgperf_event *event, uint64_t count, char text[CELL_SIZE]);

/* For sorting: the larger first, or the smaller, and NAN last either way. */
int compare_values(double a, double b, bool rising);
