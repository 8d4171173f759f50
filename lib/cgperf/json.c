/* SPDX-License-Identifier: MIT */
/*
 * jansson's integers are signed, yet the total cycles of a large machine pass 2^63 within months.
 * A document with such a number is read again with its long integers in quotes.
 */
#include "cgperf/document.h"

#define LONG_INTEGER_DIGITS 19

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_in_number(char c)
{
	return is_digit(c) || (c && strchr("+-.eE", c));
}

/* The length of the string, number or other byte at `text`. */
static size_t token_length(const char *text, size_t left)
{
	size_t length = 1;

	if (text[0] == '"') {
		while (length < left && text[length] != '"')
			length += text[length] == '\\' ? 2 : 1;
		return MIN(length + 1, left);
	}
	while (is_in_number(text[0]) && length < left && is_in_number(text[length]))
		length++;
	return length;
}

static bool is_long_integer(const char *token, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!is_digit(token[i]))
			return false;
	return length >= LONG_INTEGER_DIGITS;
}

static size_t quote_long_integers(const char *json, size_t length, char *quoted)
{
	char *end = quoted;

	for (size_t at = 0, size; at < length; at += size) {
		bool quote;

		size = token_length(json + at, length - at);
		quote = is_long_integer(json + at, size);
		if (quote)
			*end++ = '"';
		end = mempcpy(end, json + at, size);
		if (quote)
			*end++ = '"';
	}
	return (size_t)(end - quoted);
}

int object_load(const char *json, size_t length, json_t **root, struct error *error)
{
	json_auto_t *loaded = NULL;
	json_error_t why;

	if (length > CGPERF_DOCUMENT_MAX)
		return error_set(error, -EMSGSIZE, "a document is over the limit of %d MiB",
				 CGPERF_DOCUMENT_MAX >> 20);
	/* jansson overlooks a NUL after a number, which would cut short the text that is kept. */
	if (length > 0 && memchr(json, '\0', length))
		return error_set(error, -EBADMSG, "not JSON: it has a NUL byte");
	loaded = json_loadb(json, length, 0, &why);
	if (!loaded && json_error_code(&why) == json_error_numeric_overflow) {
		auto_free char *quoted = malloc(length + length / LONG_INTEGER_DIGITS * 2);

		if (!quoted)
			return error_no_memory(error);
		loaded = json_loadb(quoted, quote_long_integers(json, length, quoted), 0, &why);
	}
	if (!loaded && json_error_code(&why) == json_error_out_of_memory)
		return error_no_memory(error);
	if (!loaded)
		return error_set(error, -EBADMSG, "not JSON: %s", why.text);
	if (!json_is_object(loaded))
		return error_set(error, -EBADMSG, "not a JSON object");
	*root = TAKE(loaded);
	return 0;
}

bool text_to_u64(const char *text, uint64_t *number)
{
	uint64_t value = 0;

	if (!text || !*text)
		return false;
	for (; *text; text++)
		if (!is_digit(*text) || __builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *text - '0', &value))
			return false;
	*number = value;
	return true;
}

bool value_to_u64(json_t *value, uint64_t *number)
{
	if (!json_is_integer(value) || json_integer_value(value) < 0)
		return text_to_u64(json_string_value(value), number);
	*number = (uint64_t)json_integer_value(value);
	return true;
}

uint64_t object_u64(json_t *object, const char *key)
{
	uint64_t number = 0;

	value_to_u64(json_object_get(object, key), &number);
	return number;
}
