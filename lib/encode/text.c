/* SPDX-License-Identifier: MIT */
#include "encode/text.h"

#include <errno.h>
#include <math.h>

#include "common/escape.h"

#define DIGITS_MAX 20

void text_clear(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

void text_fail(struct text *text, int failure)
{
	failure = text->failure ?: failure;
	text_clear(text);
	text->failure = failure;
}

int text_explain(int failure, struct error *error)
{
	if (failure != -EFBIG)
		return error_no_memory(error);
	return error_set(error, -EFBIG,
			 "the reply would be larger than %zu MiB; "
			 "narrow it with cgroup, depth, events or top",
			 TEXT_MAX >> 20);
}

bool text_reserve(struct text *text, size_t more)
{
	if (more > TEXT_MAX - text->length)
		text_fail(text, -EFBIG);
	if (text->failure)
		return false;
	if (text->length + more >= text->capacity) {
		size_t capacity = MIN(MAX(text->length + more + 256, text->capacity * 2), TEXT_MAX);
		char *data = realloc(text->data, capacity);

		if (!data) {
			text_fail(text, -ENOMEM);
			return false;
		}
		text->data = data;
		text->capacity = capacity;
	}
	return true;
}

/* Writes backwards from `end`, and returns the first digit. */
static char *format_integer(char *end, uint64_t number)
{
#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
	static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
		TENS("6") TENS("7") TENS("8") TENS("9");

	for (; number >= 100; number /= 100) {
		end -= 2;
		memcpy(end, &pairs[2 * (number % 100)], 2);
	}
	*--end = (char)('0' + number % 10);
	if (number >= 10)
		*--end = (char)('0' + number / 10);
	return end;
}

void text_integer(struct text *text, uint64_t number)
{
	char digits[2 * DIGITS_MAX] = "", *end = digits + DIGITS_MAX;
	char *start = format_integer(end, number);

	text_padded(text, start, (size_t)(end - start), DIGITS_MAX);
}

void text_decimal(struct text *text, uint64_t number, unsigned decimals)
{
	char digits[DIGITS_MAX], *end = digits + sizeof(digits);
	char *start = format_integer(end, number), *point = end - decimals;

	while (start >= point)
		*--start = '0';
	while (end > point && end[-1] == '0')
		end--;
	text_bytes(text, start, (size_t)(point - start));
	if (end > point) {
		text_string(text, ".");
		text_bytes(text, point, (size_t)(end - point));
	}
}

void text_real(struct text *text, double number)
{
	double size = fabs(number), power = 1;
	unsigned decimals = 0;

	if (size == 0) {
		text_string(text, "0");
		return;
	}
	if (size < 1e-10 || size > 1e18) {
		char rare[32];

		snprintf(rare, sizeof(rare), "%.9g", number);
		text_string(text, rare);
		return;
	}
	for (; size * power < 1e8; decimals++)
		power *= 10;
	if (number < 0)
		text_string(text, "-");
	text_decimal(text, (uint64_t)llround(size * power), decimals);
}

void text_quoted(struct text *text, const char *printable)
{
	text_string(text, "\"");
	for (;;) {
		size_t plain = strcspn(printable, "\"\\");

		text_bytes(text, printable, plain);
		printable += plain;
		if (!*printable)
			break;
		text_bytes(text, (char[]){ '\\', *printable++ }, 2);
	}
	text_string(text, "\"");
}

void text_quoted_bytes(struct text *text, const char *bytes)
{
	auto_free char *printable = malloc(ESCAPED_SIZE(strlen(bytes)));

	if (!printable) {
		text_fail(text, -ENOMEM);
		return;
	}
	escape_text(bytes, printable);
	text_quoted(text, printable);
}
