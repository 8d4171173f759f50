/* SPDX-License-Identifier: MIT */
#include "util/zone.h"

#include "common/number.h"

#define DIGITS "0123456789"

static struct tm local_at(time_t epoch_s)
{
	struct tm local = { 0 };

	localtime_r(&epoch_s, &local);
	return local;
}

long zone_offset_s(time_t epoch_s)
{
	return local_at(epoch_s).tm_gmtoff;
}

const char *zone_format_offset(time_t epoch_s, char text[ZONE_OFFSET_SIZE])
{
	struct tm local = local_at(epoch_s);

	strftime(text, ZONE_OFFSET_SIZE, "%z", &local);
	return text;
}

/* mktime() would give one answer in every case, and not say that it had guessed. */
size_t zone_find(time_t wall_s, time_t found[2])
{
	long before = zone_offset_s(wall_s - S_PER_DAY), after = zone_offset_s(wall_s + S_PER_DAY);
	size_t count = 0;

	if (zone_offset_s(wall_s - before) == before)
		found[count++] = wall_s - before;
	if (after != before && zone_offset_s(wall_s - after) == after)
		found[count++] = wall_s - after;
	return count;
}

static bool is_epoch_time(const char *text)
{
	size_t whole = strlen("1798078200");

	return strspn(text, DIGITS) == whole && text[whole] == '.' &&
	       strspn(text + whole + 1, DIGITS) == strlen("000");
}

void zone_rewrite_times(struct error *error)
{
	for (char *at = error->text; (at = strchr(at, ' '));) {
		const char *rest = ++at;
		char wall[sizeof("2026-12-24 03:10:00")];
		struct error before = *error;
		uint64_t epoch_s;
		struct tm local;

		if (!is_epoch_time(at) || number_scan(&rest, 10, &epoch_s) < 0)
			continue;
		local = local_at((time_t)epoch_s);
		strftime(wall, sizeof(wall), "%F %T", &local);
		snprintf(at, (size_t)(error->text + sizeof(error->text) - at), "%s%s", wall,
			 before.text + (rest - error->text));
	}
}
