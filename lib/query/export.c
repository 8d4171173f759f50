/* SPDX-License-Identifier: MIT */
#include "query/export.h"

#include <resolv.h>

#include "encode/members.h"
#include "history/history.h"

/* A line is made in one step. */
#define LINE_ITEM_BYTES ((size_t)128 << 10)

/* Takes the records that follow in the block, and returns where they end. */
static size_t take_records(struct cursor *cursor, const struct place *first)
{
	struct place place = *first;
	size_t end;

	do {
		cursor_take(cursor, &place);
		end = place.index + 1;
	} while (block_offset(first->block, end) - block_offset(first->block, first->index) <
			 LINE_ITEM_BYTES &&
		 cursor_peek(cursor, &place) == NEXT_RECORD && place.block == first->block &&
		 place.follows);
	return end;
}

/*
 * A block in memory has neither an author nor names. The history notes which names are in use when
 * a block begins, so a copy that opens later needs those since then.
 */
static int complete(struct block *copy, const struct block *original,
		    const struct answer_context *context)
{
	uint64_t began = block_first_seq(original), opens = block_first_seq(copy);

	if (copy->author.instance[0] || !copy->columns)
		return 0;
	origin_to_author(&context->origin, &copy->author);
	if (began < opens &&
	    name_table_save(&context->source->paths->names, began, opens, &copy->names) < 0)
		return -ENOMEM;
	return history_copy_names(context->source->live, copy);
}

static int write_line(struct text *text, enum level level, const struct block *copy)
{
	CLEANUP(codec_clear) struct codec codec = { 0 };
	CLEANUP(bytes_clear) struct bytes frame = { 0 };
	int r = codec_encode(&codec, copy, copy->columns ? FORM_LOOSE : FORM_PART, &frame);
	size_t room = 4 * howmany(frame.size, 3) + 1;

	if (r < 0)
		return r;
	write_integer(text, "{\"level\":", level);
	text_string(text, "\"frame\":\"");
	if (text_reserve(text, room))
		text->length +=
			(size_t)b64_ntop(frame.data, frame.size, text->data + text->length, room);
	text_string(text, "\"}\n");
	return text->failure;
}

int export_step(struct block **last, struct cursor *cursor, const struct place *place,
		struct replay *replay, struct text *text, int64_t *budget)
{
	bool opens = !place->follows || place->block != *last;
	enum level level = cursor->progress.in_memory ? LEVEL_INTERVALS : cursor->run.level;
	CLEANUP(block_unref) struct block *copy = NULL;
	size_t end;
	int r;

	r = opens && place->index
		    ? replay_seek(replay, &(struct place){ place->block, place->index, false },
				  budget)
		    : 0;
	if (r < 0)
		return r;
	end = take_records(cursor, place);
	copy = opens && place->index ? replay_reopen(replay, end)
				     : block_copy(place->block, place->index, end, opens);
	if (!copy || complete(copy, place->block, cursor->context) < 0)
		return -ENOMEM;
	if (!cursor->before_piece.time_ns) {
		write_integer(text, "{\"format\":", ARCHIVE_FORMAT);
		text_string(text, "\"settings\":");
		text_string(text, cursor->context->settings);
		text_string(text, "}\n");
	}
	block_unref(*last);
	*last = block_ref(place->block);
	return write_line(text, level, copy);
}
