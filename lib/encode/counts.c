/* SPDX-License-Identifier: MIT */
#include "encode/counts.h"

#define USUAL_KEY_SIZE 32

void count_writer_init(struct count_writer *writer, struct text *text, const struct view *view)
{
	writer->text = text;
	writer->snapshot = view->snapshot;
	writer->key_count = view->selection->events.count;
	for (size_t i = 0; i < writer->key_count; i++) {
		struct count_key *key = &writer->keys[i];

		key->event = view->selection->events.indices[i];
		key->length =
			(size_t)snprintf(key->text, sizeof(key->text),
					 "\"%s\":", view->snapshot->events->events[key->event].key);
	}
}

static inline void write_count(struct text *text, const struct count_key *key, bool measured,
			       uint64_t count)
{
	text_padded(text, key->text, key->length, USUAL_KEY_SIZE);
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
	for (size_t i = 0; i < writer->key_count; i++) {
		const struct count_key *key = &writer->keys[i];
		const struct amount *amount = &amounts[key->event];

		write_count(writer->text, key,
			    snapshot_has_count(writer->snapshot, row, key->event, amount),
			    amount->value);
	}
	text_close(writer->text, "},");
}

void write_totals(const struct count_writer *writer, const struct row *row)
{
	text_string(writer->text, "{");
	for (size_t i = 0; i < writer->key_count; i++) {
		const struct count_key *key = &writer->keys[i];

		write_count(writer->text, key,
			    snapshot_has_total(writer->snapshot, row, key->event),
			    row->total[key->event]);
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
	for (size_t i = 0; i < writer->key_count; i++) {
		const struct count_key *key = &writer->keys[i];
		const struct amount *amount = &amounts[key->event];

		text_bytes(text, key->text, key->length);
		if (!has_reading(writer->snapshot, row, key->event)) {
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
