/* SPDX-License-Identifier: MIT */
#include "engine/ring/record.h"

#define WORD sizeof(uint64_t)

bool ring_record_next(struct ring_cursor *cursor, struct ring_record *record)
{
	uint64_t offset = cursor->position & (cursor->ring_bytes - 1);
	uint64_t left = cursor->end - cursor->position, before_wrap = cursor->ring_bytes - offset;
	const uint64_t *start = cursor->ring + offset / WORD;
	struct perf_event_header header;

	if (left == 0)
		return false;
	memcpy(&header, start, sizeof(header));
	if (header.size < WORD || header.size % WORD || header.size > left ||
	    left > cursor->ring_bytes) {
		*record = (struct ring_record){ RING_RECORD_MALFORMED, cursor->position, start, 0 };
		cursor->position = cursor->end;
		return true;
	}
	if (header.size > before_wrap) {
		memcpy(cursor->spare, start, before_wrap);
		memcpy(cursor->spare + before_wrap / WORD, cursor->ring, header.size - before_wrap);
		start = cursor->spare;
	}
	*record = (struct ring_record){ header.type, cursor->position, start + 1,
					header.size / WORD - 1 };
	cursor->position += header.size;
	return true;
}

const struct group_reading *group_reading_parse(const uint64_t *words, size_t word_count)
{
	const struct group_reading *reading = (const struct group_reading *)words;
	size_t size = word_count * WORD;

	if (size < sizeof(*reading) + sizeof(struct group_value))
		return NULL;
	size -= sizeof(*reading);
	if (size % sizeof(struct group_value) ||
	    size / sizeof(struct group_value) != reading->count)
		return NULL;
	return reading;
}

const struct group_value *group_reading_find(const struct group_reading *reading, uint64_t id,
					     size_t likely)
{
	if (likely < reading->count && reading->values[likely].id == id)
		return &reading->values[likely];
	for (size_t i = 0; i < reading->count; i++)
		if (reading->values[i].id == id)
			return &reading->values[i];
	return NULL;
}

bool ring_record_as_switch(const struct ring_record *record, const struct group_reading **reading,
			   uint64_t *cgroup_id)
{
	if (record->type != PERF_RECORD_SAMPLE || record->word_count == 0)
		return false;
	*reading = group_reading_parse(record->words, record->word_count - 1);
	*cgroup_id = record->words[record->word_count - 1];
	return *reading != NULL;
}

bool ring_record_as_probe(const struct ring_record *record, uint64_t *cgroup_id)
{
	if (record->type != PERF_RECORD_SAMPLE || record->word_count != 1)
		return false;
	*cgroup_id = record->words[0];
	return true;
}

bool ring_record_as_loss(const struct ring_record *record, uint64_t *lost)
{
	if (record->type != PERF_RECORD_LOST || record->word_count != 2)
		return false;
	*lost = record->words[1];
	return true;
}

bool ring_record_as_name(const struct ring_record *record, uint64_t *cgroup_id, const char **path)
{
	if (record->type != PERF_RECORD_CGROUP || record->word_count < 2)
		return false;
	*cgroup_id = record->words[0];
	*path = (const char *)&record->words[1];
	return memchr(*path, '\0', (record->word_count - 1) * WORD) != NULL;
}
