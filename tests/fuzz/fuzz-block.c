/* SPDX-License-Identifier: MIT */
/* The items of a block with two records. The first byte says where the first of them ends. */
#include <assert.h>
#include <jansson.h>

#include "../support/fuzz.h"
#include "../support/sample.h"

static struct block *block;

static struct block *find(UNUSED const struct block_source *source, UNUSED uint64_t seq)
{
	return block;
}

static void ask(const struct sample *sample, const struct block_source *source, const char *target)
{
	CLEANUP(query_free) struct query *query = NULL;
	CLEANUP(text_clear) struct text text = { 0 };
	json_auto_t *value = NULL;
	struct error error;
	int r = query_parse(target, &query, &error)
			?: sample_answer(sample, source, query, &text, &error);

	assert(r == 0 || r == -EBADMSG || r == -EOPNOTSUPP);
	value = r == 0 ? json_loadb(text.data, text.length, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
	assert(r < 0 || value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(sample_free) struct sample *sample = sample_new(1);
	struct path_table paths = { 0 };
	const struct block_source source = { 1, 2, sample->events, &paths, find, NULL };

	if (size < 2)
		return 0;
	snprintf(sample->events->events[SAMPLE_FAULTS].name, EVENT_NAME_SIZE, CPU_WAIT_EVENT);
	block = block_new(1, sample->events, SAMPLE_EVENTS);
	block->items.size = size - 1;
	block->items.bytes = memcpy(malloc(size - 1), data + 1, size - 1);
	block->has_processes = true;
	block->record_count = 2;
	block->records = calloc(2, sizeof(struct record));
	block->records[0] = (struct record){ NS_PER_S, NS_PER_S, .end = data[0] };
	block->records[1] = (struct record){ 2 * NS_PER_S, NS_PER_S, .end = size - 1 };

	ask(sample, &source, "/v1/snapshot?since=0&raw=1&top=9");
	ask(sample, &source, "/v1/snapshot?since=0&format=keyed");
	ask(sample, &source, "/v1/waits?since=0&cgroup=/**");
	ask(sample, &source, "/v1/waits?since=0&group_by=cgroup");
	ask(sample, &source, "/v1/processes?since=0&top=1");
	ask(sample, &source, "/v1/history");
	block_unref(block);
	assert(!paths.by_text);
	return 0;
}
