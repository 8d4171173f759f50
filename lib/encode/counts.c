/* SPDX-License-Identifier: MIT */
#include "encode/counts.h"

#define USUAL_KEY_SIZE 32

void count_writer_init(struct count_writer *writer, struct text *text, const struct view *view)
{
	writer->text = text;
	writer->snapshot = view->snapshot;
	writer->column_count = view->selection->events.count;
	for (size_t i = 0; i < writer->column_count; i++) {
		struct column *column = &writer->columns[i];

		column->event = view->selection->events.indices[i];
		column->key_length = (size_t)snprintf(
			column->key, sizeof(column->key),
			"\"%s\":", view->snapshot->events->events[column->event].key);
	}
}

static inline void write_count(struct text *text, const struct column *column, bool measured,
			       uint64_t count)
{
	text_padded(text, column->key, column->key_length, USUAL_KEY_SIZE);
	if (!measured) {
		text_string(text, "null,");
	} else if (count == 0) {
		text_string(text, "0,");
	} else {
		text_integer(text, count);
		text_string(text, ",");
	}
}

void write_counts(const struct count_writer *writer, const struct row *row,
		  const struct amount *amounts)
{
	text_string(writer->text, "{");
	for (size_t i = 0; i < writer->column_count; i++) {
		const struct column *column = &writer->columns[i];
		const struct amount *amount = &amounts[column->event];

		write_count(writer->text, column,
			    snapshot_has_count(writer->snapshot, row, column->event, amount),
			    amount->value);
	}
	text_close(writer->text, "},");
}

void write_totals(const struct count_writer *writer, const struct row *row)
{
	text_string(writer->text, "{");
	for (size_t i = 0; i < writer->column_count; i++) {
		const struct column *column = &writer->columns[i];

		write_count(writer->text, column,
			    snapshot_has_total(writer->snapshot, row, column->event),
			    row->total[column->event]);
	}
	text_close(writer->text, "},");
}

/* A starved event has a reading, whose times are what shows that it starved. */
static bool has_reading(const struct snapshot *snapshot, const struct row *row, size_t event)
{
	return snapshot->states[event].status != EVENT_UNSUPPORTED &&
	       (row == &snapshot->system || !snapshot->events->events[event].system_only);
}

void write_raw_counts(const struct count_writer *writer, const struct row *row,
		      const struct amount *amounts)
{
	struct text *text = writer->text;

	text_string(text, "{");
	for (size_t i = 0; i < writer->column_count; i++) {
		const struct column *column = &writer->columns[i];
		const struct amount *amount = &amounts[column->event];

		text_bytes(text, column->key, column->key_length);
		if (!has_reading(writer->snapshot, row, column->event)) {
			text_string(text, "null,");
			continue;
		}
		text_string(text, "{\"count\":");
		text_integer(text, amount->raw);
		text_string(text, ",\"enabled_ns\":");
		text_integer(text, amount->enabled_ns);
		text_string(text, ",\"running_ns\":");
		text_integer(text, amount->running_ns);
		text_string(text, "},");
	}
	text_close(text, "},");
}
