/* SPDX-License-Identifier: MIT */
/* A block as one zstd frame with a checksum. docs/archive-format.md has the layout. */
#pragma once

#include "history/block.h"

/* What a block may expand to, with all its parts. */
#define BLOCK_BYTES_MAX ((size_t)64 << 20)
#define BLOCK_RECORDS_MAX 65536

/* What the cgroups may take in a reader of such blocks. The history has a limit of its own. */
#define CGROUP_BYTES_MAX ((size_t)128 << 20)

enum form {
	FORM_PART,   /* continues the frame before */
	FORM_LOOSE,  /* quick to write; parts may follow */
	FORM_PACKED, /* small */
};

/* zstd's working memory, which is worth keeping between frames. Start from zeros. */
struct codec {
	struct ZSTD_CCtx_s *compressor;
	struct ZSTD_DCtx_s *decompressor;
};

void codec_clear_at(struct codec *codec);

/* Replaces what `frame` had. Fails with -ENOMEM, or with -EFBIG past the limits. */
int codec_encode(struct codec *codec, const struct block *block, enum form form,
		 struct bytes *frame);

/*
 * Makes `*block` from a frame; or, for a part, adds to it. The frame is not trusted. On -EBADMSG,
 * `*block` is as it was. Its items are checked only when they are replayed.
 */
int codec_decode(struct codec *codec, const void *frame, size_t size, struct block **block);
