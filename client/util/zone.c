/* SPDX-License-Identifier: MIT */
#include "util/zone.h"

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
