/* SPDX-License-Identifier: MIT */
#include "common/duration.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "common/number.h"

static const struct unit {
	uint64_t ns;
	const char *names[6]; /* the first is the one written */
} units[] = {
	{ 86400 * NS_PER_S, { "d", "day", "days" } },
	{ 3600 * NS_PER_S, { "h", "hr", "hour", "hours" } },
	{ 60 * NS_PER_S, { "min", "m", "mins", "minute", "minutes" } },
	{ NS_PER_S, { "s", "sec", "secs", "second", "seconds" } },
	{ NS_PER_MS, { "ms", "msec", "millisecond", "milliseconds" } },
	{ NS_PER_US, { "us", "usec" } },
	{ 1, { "ns", "nsec" } },
};

static uint64_t unit_ns(const char *word, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		for (const char *const *name = units[i].names; *name; name++)
			if (strlen(*name) == length && strncasecmp(*name, word, length) == 0)
				return units[i].ns;
	return 0;
}

/* Reads "1", "1.5", "1." or ".5" as digits / divisor. */
static int parse_decimal(const char **text, uint64_t *digits, uint64_t *divisor)
{
	uint64_t whole = 0, fraction = 0;
	int before = number_scan(text, 10, &whole), after = -EINVAL;

	*divisor = 1;
	if (**text == '.') {
		const char *first = ++*text;

		after = number_scan(text, 10, &fraction);
		for (; first < *text; first++)
			if (__builtin_mul_overflow(*divisor, 10, divisor))
				return -ERANGE;
	}
	if (before == -ERANGE || __builtin_mul_overflow(whole, *divisor, digits) ||
	    __builtin_add_overflow(*digits, fraction, digits))
		return -ERANGE;
	return before < 0 ? after : 0;
}

static int parse_term(const char **text, bool first, unsigned __int128 *ns)
{
	uint64_t digits, divisor, unit;
	size_t length = 0;
	int r = parse_decimal(text, &digits, &divisor);

	if (r < 0)
		return r;
	*text += strspn(*text, " \t");
	while (isalpha((unsigned char)(*text)[length]))
		length++;
	unit = first && !**text ? NS_PER_S : unit_ns(*text, length);
	if (!unit)
		return -EINVAL;
	*text += length;
	*text += strspn(*text, " \t");
	*ns += (unsigned __int128)digits * unit / divisor;
	return *ns > UINT64_MAX ? -ERANGE : 0;
}

int duration_parse(const char *text, uint64_t *ns)
{
	unsigned __int128 sum = 0;
	int r;

	text += strspn(text, " \t");
	r = parse_term(&text, true, &sum);
	while (r == 0 && *text)
		r = parse_term(&text, false, &sum);
	if (r == 0)
		*ns = (uint64_t)sum;
	return r;
}

const char *duration_format(uint64_t ns, char text[DURATION_TEXT_SIZE])
{
	const struct unit *unit = units;

	while (ns ? ns % unit->ns != 0 : unit->ns != NS_PER_S)
		unit++;
	snprintf(text, DURATION_TEXT_SIZE, "%" PRIu64 "%s", ns / unit->ns, unit->names[0]);
	return text;
}
