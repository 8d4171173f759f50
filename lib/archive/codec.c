/* SPDX-License-Identifier: MIT */
#include "archive/codec.h"

#include <errno.h>
#include <zstd.h>

#include "archive/fields.h"

/* What is left after sorting into fields is mostly noise. More effort finds nothing in it. */
#define ZSTD_EFFORT 1

/* A part has few repeats. A table this small finds as many, and has no cache misses to pay. */
#define PART_HASH_BITS 8

/* A stream of this size is worth an entropy table of its own. */
#define OWN_TABLE_BYTES 256

void codec_clear_at(struct codec *codec)
{
	ZSTD_freeCCtx(TAKE(codec->compressor));
	ZSTD_freeDCtx(TAKE(codec->decompressor));
}

static uint8_t *put_text(uint8_t *end, const char *text)
{
	return mempcpy(end, text, strlen(text) + 1);
}

static uint8_t *put_opening(uint8_t *end, const struct block *block)
{
	end = put_text(put_text(end, block->author.host), block->author.instance);
	end = put_varint(put_text(end, block->author.engine), block->shift_ns);
	end = put_varint(put_varint(end, block->restarts), block->tells_idle);
	end = put_varint(put_varint(end, block->has_processes), block->columns->count);
	for (size_t i = 0; i < block->columns->count; i++) {
		const struct event *event = &block->columns->events[i];
		uint64_t scale;

		memcpy(&scale, &event->scale, sizeof(scale));
		end = put_text(put_text(put_text(end, event->name), event->key), event->unit);
		end = put_varint(put_text(end, event->unsupported), scale);
		end = put_varint(put_varint(end, event->system_only), block->measured[i]);
	}
	return put_varint(put_varint(end, block->counted), block->opening_size);
}

static uint8_t *put_records(uint8_t *end, const struct block *block)
{
	end = put_varint(put_varint(end, block->record_count), block_first_seq(block));
	for (size_t i = 0; i < block->record_count; i++) {
		const struct record *record = &block->records[i];

		end = put_varint(end, record->seq - record->first_seq);
		end = put_varint(end, record->first_time_ns - (i ? record[-1].time_ns : 0));
		end = put_varint(end, record->time_ns - record->first_time_ns);
		end = put_varint(put_varint(end, record->length_ns), record->elapsed_ns);
		end = put_varint(put_varint(end, record->gap_ns), record->cpus);
		end = put_varint(end, record->end - block_offset(block, i));
	}
	return end;
}

/* The frame's content: the heading, which ends with the sizes of the others, and those. */
struct sections {
	size_t count;
	struct bytes items[2 + STREAMS_MAX];
	struct bytes streams[STREAMS_MAX], heading; /* those that it owns */
};

static void sections_clear_at(struct sections *sections)
{
	for (size_t i = 0; i < STREAMS_MAX; i++)
		bytes_clear_at(&sections->streams[i]);
	bytes_clear_at(&sections->heading);
}

static int lay_out(struct sections *sections, const struct block *block, enum form form)
{
	size_t columns = form == FORM_PART ? 0 : block->columns->count;
	uint8_t *end =
		bytes_reserve(&sections->heading,
			      sizeof(block->author) + columns * sizeof(struct event) +
				      (16 + STREAMS_MAX + 3 * columns + 8 * block->record_count) *
					      VARINT_SIZE_MAX);
	int r = form == FORM_PACKED ? fields_split(block, sections->streams) : 0;

	if (r < 0 || !end)
		return r ?: -ENOMEM;
	sections->count = 1;
	sections->items[sections->count++] = block->names;
	if (form != FORM_PACKED)
		sections->items[sections->count++] = block->items;
	for (size_t i = 0; form == FORM_PACKED && i < stream_count(block); i++)
		sections->items[sections->count++] = sections->streams[i];

	end = put_varint(end, form);
	end = put_records(form == FORM_PART ? end : put_opening(end, block), block);
	for (size_t i = 1; i < sections->count; i++)
		end = put_varint(end, sections->items[i].size);
	bytes_finish(&sections->heading, end);
	sections->items[0] = sections->heading;
	return 0;
}

static int compress(ZSTD_CCtx *zstd, const struct sections *sections, enum form form,
		    struct bytes *frame)
{
	size_t size = 0;
	ZSTD_outBuffer out;

	for (size_t i = 0; i < sections->count; i++)
		size += sections->items[i].size;
	if (size > BLOCK_BYTES_MAX)
		return -EFBIG;
	frame->size = 0;
	if (!bytes_reserve(frame, ZSTD_compressBound(size) + 8 * sections->count))
		return -ENOMEM;
	out = (ZSTD_outBuffer){ frame->data, frame->capacity, 0 };
	ZSTD_CCtx_reset(zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, ZSTD_EFFORT);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, form == FORM_PART ? PART_HASH_BITS : 0);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, true);
	ZSTD_CCtx_setPledgedSrcSize(zstd, size);
	for (size_t i = 0; i < sections->count; i++) {
		ZSTD_inBuffer in = { sections->items[i].data, sections->items[i].size, 0 };
		ZSTD_EndDirective then = in.size < OWN_TABLE_BYTES ? ZSTD_e_continue : ZSTD_e_flush;

		if (ZSTD_isError(ZSTD_compressStream2(zstd, &out, &in,
						      i + 1 < sections->count ? then : ZSTD_e_end)))
			return -ENOMEM;
	}
	frame->size = out.pos;
	return 0;
}

int codec_encode(struct codec *codec, const struct block *block, enum form form,
		 struct bytes *frame)
{
	CLEANUP(sections_clear) struct sections sections = { 0 };

	if (block->record_count > BLOCK_RECORDS_MAX || block->items.size > BLOCK_BYTES_MAX)
		return -EFBIG;
	codec->compressor = codec->compressor ?: ZSTD_createCCtx();
	if (!codec->compressor)
		return -ENOMEM;
	return lay_out(&sections, block, form)
		       ?: compress(codec->compressor, &sections, form, frame);
}

#define COPY_TEXT(scanner, array) \
	((scanner)->damaged |= !memccpy((array), get_text(scanner), '\0', sizeof(array)))

static struct event_set *get_columns(struct scanner *scanner, bool *measured)
{
	struct event_set *columns = event_set_new(get_varint(scanner, COLUMNS_MAX));

	for (size_t i = 0; columns && i < columns->count && !scanner->damaged; i++) {
		struct event *event = &columns->events[i];
		uint64_t scale;

		COPY_TEXT(scanner, event->name);
		COPY_TEXT(scanner, event->key);
		COPY_TEXT(scanner, event->unit);
		COPY_TEXT(scanner, event->unsupported);
		scale = get_varint(scanner, UINT64_MAX);
		memcpy(&event->scale, &scale, sizeof(scale));
		event->system_only = get_varint(scanner, true);
		measured[i] = get_varint(scanner, true);
	}
	scanner->damaged = scanner->damaged || (columns && !event_set_is_sound(columns));
	return columns;
}

/* NULL if out of memory. */
static struct block *get_opening(struct scanner *scanner)
{
	CLEANUP(event_set_unref) struct event_set *columns = NULL;
	struct block like = { 0 }, *block;

	COPY_TEXT(scanner, like.author.host);
	COPY_TEXT(scanner, like.author.instance);
	COPY_TEXT(scanner, like.author.engine);
	like.shift_ns = get_varint(scanner, UINT64_MAX);
	like.restarts = get_varint(scanner, UINT64_MAX);
	like.tells_idle = get_varint(scanner, true);
	like.has_processes = get_varint(scanner, true);
	like.columns = columns = get_columns(scanner, like.measured);
	if (!columns)
		return NULL;
	like.counted = get_varint(scanner, scanner->damaged ? 0 : MIN(columns->count, EVENTS_MAX));
	scanner->damaged |= like.counted == 0 || !like.author.instance[0];
	block = block_new_like(&like);
	if (block)
		block->opening_size = get_varint(scanner, BLOCK_BYTES_MAX);
	return block;
}

static bool get_records(struct scanner *scanner, struct block *block)
{
	size_t count = get_varint(scanner, BLOCK_RECORDS_MAX);
	uint64_t seq = get_varint(scanner, COUNT_MAX), time_ns = 0;

	scanner->damaged |= count == 0 || seq == 0;
	if (!GROW(block->records, block->record_capacity, count))
		return false;
	for (size_t i = 0; i < count && !scanner->damaged; i++) {
		struct record *record = &block->records[block->record_count++];

		record->first_seq = seq;
		record->seq = seq + get_varint(scanner, COUNT_MAX - seq);
		record->first_time_ns = time_ns + get_varint(scanner, COUNT_MAX - time_ns);
		record->time_ns = record->first_time_ns +
				  get_varint(scanner, COUNT_MAX - record->first_time_ns);
		record->length_ns = get_varint(scanner, COUNT_MAX);
		record->elapsed_ns = get_varint(scanner, COUNT_MAX);
		record->gap_ns = get_varint(scanner, COUNT_MAX);
		record->cpus = (unsigned)get_varint(scanner, INT_MAX);
		record->end = block_offset(block, i) +
			      get_varint(scanner, BLOCK_BYTES_MAX - block_offset(block, i));
		scanner->damaged |= record->first_time_ns == time_ns || record->seq == COUNT_MAX;
		seq = record->seq + 1;
		time_ns = record->time_ns;
	}
	return true;
}

static void get_sections(struct scanner *scanner, struct scanner *sections, size_t count)
{
	size_t sizes[1 + STREAMS_MAX];

	for (size_t i = 0; i < count; i++)
		sizes[i] = get_varint(scanner, BLOCK_BYTES_MAX);
	for (size_t i = 0; i < count && !scanner->damaged; i++) {
		scanner->damaged = sizes[i] > (size_t)(scanner->end - scanner->next);
		sections[i].next = scanner->next;
		sections[i].end = scanner->next += scanner->damaged ? 0 : sizes[i];
	}
	scanner->damaged |= scanner->next != scanner->end;
}

static bool take_section(struct bytes *bytes, const struct scanner *section)
{
	return bytes_append(bytes, section->next, 0, (size_t)(section->end - section->next));
}

static int parse(struct scanner *scanner, struct block **result)
{
	enum form form = (enum form)get_varint(scanner, FORM_PACKED);
	CLEANUP(block_unref)
	struct block *block = form == FORM_PART ? block_new(NULL, 0) : get_opening(scanner);
	struct scanner sections[1 + STREAMS_MAX] = { 0 };
	int r;

	if (!block || !get_records(scanner, block))
		return -ENOMEM;
	get_sections(scanner, sections, 1 + (form == FORM_PACKED ? stream_count(block) : 1));
	if (scanner->damaged)
		return -EBADMSG;
	if (!take_section(&block->names, &sections[0]))
		return -ENOMEM;
	if (form == FORM_PACKED)
		r = fields_join(block, &sections[1]);
	else
		r = take_section(&block->items, &sections[1]) ? 0 : -ENOMEM;
	if (r < 0 || block->items.size != block_last(block)->end)
		return r ?: -EBADMSG;
	*result = TAKE(block);
	return 0;
}

static int add_part(struct block *block, const struct block *part)
{
	if (!block || block_first_seq(part) != block_end_seq(block) ||
	    part->records[0].first_time_ns <= block_last(block)->time_ns ||
	    block->record_count + part->record_count > BLOCK_RECORDS_MAX ||
	    block->items.size + block->names.size + part->items.size + part->names.size >
		    BLOCK_BYTES_MAX)
		return -EBADMSG;
	return block_extend(block, part, 0, part->record_count);
}

static bool has_checksum(const uint8_t *frame, size_t size)
{
	return size > 4 && frame[4] & 1 << 2; /* RFC 8878, 3.1.1.1.1 */
}

static int expand(struct codec *codec, const void *frame, size_t size, struct bytes *content)
{
	unsigned long long expanded = ZSTD_getFrameContentSize(frame, size);

	if (expanded == 0 || expanded > BLOCK_BYTES_MAX || !has_checksum(frame, size))
		return -EBADMSG;
	codec->decompressor = codec->decompressor ?: ZSTD_createDCtx();
	if (!codec->decompressor || !bytes_reserve(content, expanded))
		return -ENOMEM;
	content->size = expanded;
	return ZSTD_decompressDCtx(codec->decompressor, content->data, expanded, frame, size) ==
			       expanded
		       ? 0
		       : -EBADMSG;
}

int codec_decode(struct codec *codec, const void *frame, size_t size, struct block **block)
{
	CLEANUP(bytes_clear) struct bytes content = { 0 };
	CLEANUP(block_unref) struct block *parsed = NULL;
	int r = expand(codec, frame, size, &content);
	struct scanner scanner = scanner_of(&content);

	r = r ?: parse(&scanner, &parsed);
	if (r < 0)
		return r;
	if (!parsed->columns)
		return add_part(*block, parsed);
	SWAP(*block, parsed);
	return 0;
}
