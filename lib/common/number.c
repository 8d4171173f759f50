/* SPDX-License-Identifier: MIT */
#include "common/number.h"

#include <inttypes.h>

static unsigned digit_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return (unsigned)(digit - '0');
	digit |= 'a' - 'A';
	return digit >= 'a' && digit <= 'f' ? (unsigned)(digit - 'a' + 10) : UINT_MAX;
}

int number_scan(const char **text, unsigned base, uint64_t *number)
{
	uint64_t value = 0;
	int r = 0;

	if (digit_value(**text) >= base)
		return -EINVAL;
	for (; digit_value(**text) < base; (*text)++)
		if (__builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit_value(**text), &value))
			r = -ERANGE;
	if (r == 0)
		*number = value;
	return r;
}

int number_parse(const char *text, unsigned base, uint64_t *number)
{
	uint64_t value;
	int r = text ? number_scan(&text, base, &value) : -EINVAL;

	if (r == -EINVAL || *text)
		return -EINVAL;
	if (r == 0)
		*number = value;
	return r;
}

int number_parse_range(const char *text, uint64_t least, uint64_t most, uint64_t *number,
		       struct error *error)
{
	uint64_t value;

	if (number_parse(text, 10, &value) != 0 || value < least || value > most)
		return error_set(error, -EINVAL,
				 "expected a whole number from %" PRIu64 " to %" PRIu64, least,
				 most);
	*number = value;
	return 0;
}

int number_leading(const char *text)
{
	uint64_t value;

	text += strspn(text, " \t");
	return number_scan(&text, 10, &value) == 0 && value <= INT_MAX ? (int)value : 0;
}

int number_hex_byte(const char *text)
{
	if (digit_value(text[0]) >= 16 || digit_value(text[1]) >= 16)
		return -EINVAL;
	return (int)(digit_value(text[0]) * 16 + digit_value(text[1]));
}
