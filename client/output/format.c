/* SPDX-License-Identifier: MIT */
#include "output/format.h"

#include <inttypes.h>
#include <math.h>

#include "util/zone.h"

#define EXACT_BELOW 100000
#define YEAR_10000_S 253402300800.0

struct unit {
	const char *name;
	double size;
};

/* In the first unit that keeps it to three digits, or the last. */
static const char *format_in(double value, const struct unit *unit, char text[NUMBER_SIZE])
{
	int decimals;

	while (unit[1].name && fabs(value) / unit->size >= 999.5)
		unit++;
	value /= unit->size;
	decimals = fabs(value) < 9.995 ? 2 : fabs(value) < 99.95;
	if (fabs(value) >= EXACT_BELOW)
		snprintf(text, NUMBER_SIZE, "%.2g%s", value, unit->name);
	else
		snprintf(text, NUMBER_SIZE, "%.*f%s", decimals, value, unit->name);
	return text;
}

const char *format_count(double count, char text[NUMBER_SIZE])
{
	static const struct unit units[] = {
		{ "k", 1e3 },  { "M", 1e6 },  { "G", 1e9 }, { "T", 1e12 },
		{ "P", 1e15 }, { "E", 1e18 }, { NULL, 0 },
	};

	if (fabs(count) >= EXACT_BELOW)
		return format_in(count, units, text);
	snprintf(text, NUMBER_SIZE, "%.0f", count);
	return text;
}

static const struct unit time_units[] = {
	{ "us", 1e3 },	 { "ms", 1e6 },	   { "s", 1e9 }, { "min", 60e9 },
	{ "h", 3600e9 }, { "d", 86400e9 }, { NULL, 0 },
};

const char *format_ns(double ns, char text[NUMBER_SIZE])
{
	if (fabs(ns) >= 1000)
		return format_in(ns, time_units, text);
	snprintf(text, NUMBER_SIZE, "%.0f%s", ns, ns != 0 ? "ns" : "");
	return text;
}

const char *format_length(uint64_t ns, char text[NUMBER_SIZE])
{
	const struct unit *unit = time_units;

	while (unit[1].name && (double)ns / unit[1].size >= 0.9995)
		unit++;
	return ns < NS_PER_US ? format_ns((double)ns, text) : format_in((double)ns, unit, text);
}

const char *format_bytes(double bytes, char text[NUMBER_SIZE])
{
	static const struct unit units[] = {
		{ "KiB", 0x1p10 },
		{ "MiB", 0x1p20 },
		{ "GiB", 0x1p30 },
		{ NULL, 0 },
	};

	return bytes >= 1000 ? format_in(bytes, units, text) : format_count(bytes, text);
}

const char *format_real(double value, char text[NUMBER_SIZE])
{
	if (fabs(value) >= 1000)
		return format_count(value, text);
	if (value != 0 && fabs(value) < 0.005)
		snprintf(text, NUMBER_SIZE, "%s", value > 0 ? "<0.01" : ">-0.01");
	else
		snprintf(text, NUMBER_SIZE, "%.2f", value);
	return text;
}

const char *format_share(double part, double whole, char text[NUMBER_SIZE])
{
	double percent = whole > 0 ? 100 * part / whole : 0;

	if (percent > 0 && percent < 1)
		snprintf(text, NUMBER_SIZE, "<1%%");
	else if (percent > 99 && percent < 100)
		snprintf(text, NUMBER_SIZE, ">99%%");
	else
		snprintf(text, NUMBER_SIZE, "%.0f%%", percent);
	return text;
}

const char *format_grouped(uint64_t count, char text[NUMBER_SIZE])
{
	char digits[NUMBER_SIZE], *end = text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i > 0 && (length - i) % 3 == 0)
			*end++ = ',';
		*end++ = digits[i];
	}
	*end = '\0';
	return text;
}

static long long epoch_ms(double epoch_s)
{
	return epoch_s > 0 && epoch_s < YEAR_10000_S ? llround(epoch_s * 1000) : 0;
}

const char *format_wall_time(double epoch_s, uint64_t interval_ns, char text[NUMBER_SIZE])
{
	long long ms = epoch_ms(epoch_s);
	time_t seconds = (time_t)(ms / 1000);
	struct tm local = { 0 };
	size_t length;

	localtime_r(&seconds, &local);
	length = strftime(text, NUMBER_SIZE, "%F %T", &local);
	if (interval_ns < 900 * NS_PER_MS) /* an interval of a second can fall a little short */
		snprintf(text + length, NUMBER_SIZE - length, ".%03lld", ms % 1000);
	return text;
}

const char *format_time(double epoch_s, uint64_t interval_ns, char text[NUMBER_SIZE])
{
	size_t length = strlen(format_wall_time(epoch_s, interval_ns, text));
	time_t seconds = (time_t)(epoch_ms(epoch_s) / 1000), both[2];
	char offset[ZONE_OFFSET_SIZE];

	if (zone_find(seconds + zone_offset_s(seconds), both) == 2)
		snprintf(text + length, NUMBER_SIZE - length, " %s",
			 zone_format_offset(seconds, offset));
	return text;
}
