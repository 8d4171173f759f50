/* SPDX-License-Identifier: MIT */
/*
 * A growing buffer for replies. It remembers its first failure, so writers check once, at the end.
 */
#pragma once

#include "common/error.h"

#define TEXT_MAX ((size_t)128 << 20)

/* Start from zeros. `data` is not NUL-terminated. */
struct text {
	char *data;
	size_t length, capacity;
	int failure; /* 0, -ENOMEM, or -EFBIG past TEXT_MAX */
};

void text_clear(struct text *text);

static inline void text_clear_at(struct text *text)
{
	text_clear(text);
}

void text_fail(struct text *text, int failure);

/* Puts such a failure into words, and returns it. */
int text_explain(int failure, struct error *error);

/* Makes room for `more` bytes. */
bool text_reserve(struct text *text, size_t more);

static inline void text_bytes(struct text *text, const char *bytes, size_t length)
{
	if (text->capacity - text->length <= length && !text_reserve(text, length))
		return;
	memcpy(text->data + text->length, bytes, length);
	text->length += length;
}

/* The same if `size` bytes can be read there. A copy of constant size needs no call. */
static inline void text_padded(struct text *text, const char *bytes, size_t length, size_t size)
{
	if (length > size || text->capacity - text->length <= size) {
		text_bytes(text, bytes, length);
		return;
	}
	memcpy(text->data + text->length, bytes, size);
	text->length += length;
}

static inline void text_string(struct text *text, const char *string)
{
	text_bytes(text, string, strlen(string));
}

/* Ends a list whose items were each written with a comma after them. */
static inline void text_close(struct text *text, const char *closer)
{
	if (text->length > 0 && text->data[text->length - 1] == ',')
		text->length--;
	text_string(text, closer);
}

void text_integer(struct text *text, uint64_t number);

/* `number` divided by 10 to the power of `decimals` (at most 19), exactly. */
void text_decimal(struct text *text, uint64_t number, unsigned decimals);

/* A finite number, to at least nine digits. */
void text_real(struct text *text, double number);

/* Printable UTF-8 in quotes, which JSON and Prometheus escape alike. */
void text_quoted(struct text *text, const char *printable);

/* The same for any bytes. */
void text_quoted_bytes(struct text *text, const char *bytes);
