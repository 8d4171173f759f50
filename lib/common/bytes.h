/* SPDX-License-Identifier: MIT */
/* Numbers of seven bits to a byte, the lowest first, and texts that end with a NUL. */
#pragma once

#include "common/util.h"

#define VARINT_SIZE_MAX ((size_t)10)

/* Bytes that are being written. Start from zeros. */
struct bytes {
	uint8_t *data;
	size_t size, capacity;
};

static inline void bytes_clear_at(struct bytes *bytes)
{
	free(bytes->data);
	*bytes = (struct bytes){ 0 };
}

/* Where `more` bytes may be written, or NULL if out of memory. */
static inline uint8_t *bytes_reserve(struct bytes *bytes, size_t more)
{
	return GROW(bytes->data, bytes->capacity, bytes->size + more + 1)
		       ? bytes->data + bytes->size
		       : NULL;
}

static inline int bytes_finish(struct bytes *bytes, const uint8_t *end)
{
	bytes->size = (size_t)(end - bytes->data);
	return 0;
}

/* Appends `size` bytes that are `offset` into `data`, which may be NULL if there are none. */
static inline bool bytes_append(struct bytes *bytes, const void *data, size_t offset, size_t size)
{
	uint8_t *end = bytes_reserve(bytes, size);

	if (end && size)
		bytes_finish(bytes, mempcpy(end, (const char *)data + offset, size));
	return end;
}

static inline uint8_t *put_varint(uint8_t *end, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*end++ = (uint8_t)(number | 0x80);
	*end++ = (uint8_t)number;
	return end;
}

/* It remembers a fault, and reads zeros from there, so that its user checks once. */
struct scanner {
	const uint8_t *next, *end;
	bool damaged;
};

static inline struct scanner scanner_of(const struct bytes *bytes)
{
	const uint8_t *data = bytes->data ?: (const uint8_t *)"";

	return (struct scanner){ data, data + bytes->size, false };
}

static inline uint64_t get_varint(struct scanner *scanner, uint64_t most)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && scanner->next < scanner->end; shift += 7) {
		uint8_t byte = *scanner->next++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte >= 0x80)
			continue;
		if (number > most)
			break;
		return number;
	}
	scanner->damaged = true;
	return 0;
}

/* It points into the bytes. */
static inline char *get_text(struct scanner *scanner)
{
	const uint8_t *text = scanner->next, *nul = memchr(text, 0, (size_t)(scanner->end - text));

	scanner->damaged |= !nul;
	scanner->next = nul ? nul + 1 : scanner->end;
	return nul ? (char *)text : "";
}
