/* SPDX-License-Identifier: MIT */
#include "common/timestamp.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

/* strptime() also skips blanks and takes short numbers, which would let typing errors pass. */
static bool has_shape(const char *text, const char *shape)
{
	for (; *shape; text++, shape++)
		if (*shape == '0' ? !isdigit((unsigned char)*text) : *text != *shape)
			return false;
	return !isdigit((unsigned char)*text);
}

/* The same as strptime(), for a text of that shape, in which 0 stands for any digit. */
static const char *scan(const char *text, const char *shape, const char *format, struct tm *tm)
{
	const char *end = has_shape(text, shape) ? strptime(text, format, tm) : NULL;

	return end == text + strlen(shape) ? end : NULL;
}

const char *timestamp_scan_date(const char *text, struct timestamp *stamp)
{
	struct tm typed = { 0 }, normal;
	const char *end = scan(text, "0000-00-00", "%Y-%m-%d", &typed);

	normal = typed;
	timegm(&normal);
	if (!end || normal.tm_mday != typed.tm_mday)
		return NULL;
	stamp->tm.tm_year = typed.tm_year;
	stamp->tm.tm_mon = typed.tm_mon;
	stamp->tm.tm_mday = typed.tm_mday;
	return end;
}

static const char *scan_fraction(const char *text, uint32_t *ns)
{
	if (text[0] != '.' || !isdigit((unsigned char)text[1]))
		return text;
	for (uint32_t worth = NS_PER_S / 10; isdigit((unsigned char)*++text); worth /= 10)
		*ns += (uint32_t)(*text - '0') * worth;
	return text;
}

const char *timestamp_scan_clock(const char *text, struct timestamp *stamp)
{
	struct tm typed = { 0 };
	const char *end =
		scan(text, "00:00", "%H:%M", &typed) ?: scan(text, "0:00", "%H:%M", &typed);
	bool has_seconds = end && *end == ':';

	if (has_seconds)
		end = scan(end, ":00", ":%S", &typed);
	if (!end || typed.tm_sec > 60)
		return NULL;
	stamp->tm.tm_hour = typed.tm_hour;
	stamp->tm.tm_min = typed.tm_min;
	stamp->tm.tm_sec = typed.tm_sec;
	stamp->ns = 0;
	return has_seconds ? scan_fraction(end, &stamp->ns) : end;
}

const char *timestamp_scan_offset(const char *text, struct timestamp *stamp)
{
	struct tm typed = { 0 };
	const char *end = NULL;

	if (strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0)
		end = text + 3;
	else if (*text == 'Z' || *text == 'z')
		end = text + 1;
	else if (*text == '+' || *text == '-')
		end = strptime(text, "%z", &typed);
	if (!end || labs(typed.tm_gmtoff) >= S_PER_DAY)
		return NULL;
	stamp->has_offset = true;
	stamp->offset_s = typed.tm_gmtoff;
	return end;
}

time_t timestamp_wall_s(const struct timestamp *stamp)
{
	struct tm wall = stamp->tm;

	return timegm(&wall);
}

int timestamp_join(time_t epoch_s, uint32_t fraction_ns, uint64_t *epoch_ns)
{
	if (epoch_s < 0 || (uint64_t)epoch_s >= UINT64_MAX / NS_PER_S)
		return -ERANGE;
	*epoch_ns = (uint64_t)epoch_s * NS_PER_S + fraction_ns;
	return 0;
}

int timestamp_parse(const char *text, uint64_t *epoch_ns)
{
	struct timestamp stamp = { 0 };

	text = timestamp_scan_date(text, &stamp);
	if (!text || !*text || !strchr("Tt ", *text))
		return -EINVAL;
	text = timestamp_scan_clock(text + 1, &stamp);
	if (text)
		text = timestamp_scan_offset(text, &stamp);
	if (!text || *text)
		return -EINVAL;
	return timestamp_join(timestamp_wall_s(&stamp) - stamp.offset_s, stamp.ns, epoch_ns);
}
