/* SPDX-License-Identifier: MIT */
/* What a frame of an archive expands to. It gets a right checksum, as a crafted one would have. */
#include <zstd.h>

#include "../fixtures/fuzz-queries.h"
#include "../fixtures/fuzz.h"
#include "archive/summary.h"

static struct codec codec;

static int decode(const uint8_t *content, size_t size, struct block **block)
{
	static ZSTD_CCtx *zstd;
	auto_free void *frame = malloc(ZSTD_compressBound(size));

	zstd = zstd ?: ZSTD_createCCtx();
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, true);
	return codec_decode(&codec, frame,
			    ZSTD_compress2(zstd, frame, ZSTD_compressBound(size), content, size),
			    block);
}

/* An export packs what it reads. What packs at all must come back with as many records. */
static void pack_again(const struct block *block)
{
	CLEANUP(bytes_clear) struct bytes frame = { 0 };
	CLEANUP(block_unref) struct block *again = NULL;

	if (codec_encode(&codec, block, FORM_PACKED, &frame) == 0 &&
	    codec_decode(&codec, frame.data, frame.size, &again) == 0)
		assert(again->record_count == block->record_count &&
		       again->items.size == block->items.size);
}

/* It also sums up what it reads. */
static void sum_up(const struct sample *sample, struct block *block)
{
	struct path_table paths = { .rules = sample->rules };
	struct replay replay = { .catalog = { &paths, .sums_waits = true,
					      .sums_processes = true } };
	struct summary summary = { 0 };
	int r = name_table_load(&paths.names, &block->names, 0)
			?: replay_seek(&replay, &(struct place){ .block = block }, BUDGET_UNLIMITED)
			?: summary_begin(&summary, &replay);

	for (size_t i = 0; r == 0 && i < block->record_count; i++)
		r = replay_add(&replay, &(struct place){ block, i, false }, i == 0,
			       BUDGET_UNLIMITED);
	if (r == 0 && summary_finish(&summary, &replay.catalog) == 0)
		ask_all_of_block(sample, summary.block);
	block_unref(summary.block);
	replay_release(&replay, BUDGET_UNLIMITED);
	name_table_clear_at(&paths.names);
	assert(!paths.by_text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(sample_free) struct sample *sample = sample_new(1);
	CLEANUP(block_unref) struct block *block = NULL;

	if (decode(data, size, &block) < 0)
		return 0;
	ask_all_of_block(sample, block);
	pack_again(block);
	sum_up(sample, block);
	return 0;
}
