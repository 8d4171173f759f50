/* SPDX-License-Identifier: MIT */
/* The items of a block with two records. The first byte says where the first of them ends. */
#include "../fixtures/fuzz-queries.h"
#include "../fixtures/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(sample_free) struct sample *sample = sample_new(1);
	CLEANUP(block_unref) struct block *block = NULL;

	if (size < 2 || data[0] >= size)
		return 0;
	snprintf(sample->events->events[SAMPLE_FAULTS].name, EVENT_NAME_SIZE, CPU_WAIT_EVENT);
	block = block_new(sample->events, SAMPLE_EVENTS);
	block->items.size = size - 1;
	block->items.data = memcpy(malloc(size - 1), data + 1, size - 1);
	block->has_processes = true;
	block->record_count = 2;
	block->records = calloc(2, sizeof(struct record));
	for (uint64_t seq = 1; seq <= 2; seq++)
		block->records[seq - 1] = (struct record){ seq,
							   seq,
							   seq * NS_PER_S,
							   seq * NS_PER_S,
							   NS_PER_S,
							   .end = seq == 1 ? data[0] : size - 1 };

	ask_all_of_block(sample, block);
	return 0;
}
