/* SPDX-License-Identifier: MIT */
#include "report/axis.h"

#include <math.h>

#include "util/zone.h"

#define TICKS_WANTED 8
#define LABEL_SHARE 0.22 /* of the width of a chart on a phone */
#define MS_PER_DAY (INT64_C(1000) * S_PER_DAY)

static int64_t choose_spacing_ms(double extent_s)
{
	static const double lengths_s[] = { 0.01, 0.02, 0.05, 0.1,  0.25,  0.5,	  1,	2,
					    5,	  10,	15,   30,   60,	   120,	  300,	600,
					    900,  1800, 3600, 7200, 10800, 21600, 43200 };
	double least_s = 0.999 * extent_s / TICKS_WANTED;

	for (size_t i = 0; i < ARRAY_SIZE(lengths_s); i++)
		if (lengths_s[i] >= least_s)
			return llround(1000 * lengths_s[i]);
	return (int64_t)ceil(least_s / S_PER_DAY) * MS_PER_DAY;
}

static void label(struct tick *tick, int64_t wall_ms, int64_t spacing_ms)
{
	time_t wall_s = wall_ms / 1000;
	struct tm wall = { 0 };

	gmtime_r(&wall_s, &wall);
	if (spacing_ms < 1000)
		snprintf(tick->label, sizeof(tick->label), "%02d:%05.2f", wall.tm_min,
			 (double)(wall_ms % 60000) / 1000);
	else if (spacing_ms < 60000)
		strftime(tick->label, sizeof(tick->label), "%T", &wall);
	else if (wall_ms % MS_PER_DAY)
		strftime(tick->label, sizeof(tick->label), "%R", &wall);
	else
		strftime(tick->label, sizeof(tick->label), "%b %e", &wall);
}

/* It goes by the clocks on the wall, which skip some times and show others twice. */
size_t axis_of_time(double start, double end, struct tick ticks[TICKS_MAX])
{
	long before = zone_offset_s((time_t)start), after = zone_offset_s((time_t)end);
	int64_t spacing_ms = choose_spacing_ms(end - start);
	int64_t first = (int64_t)(1000 * (start + (double)MIN(before, after))) / spacing_ms;
	int64_t last = (int64_t)(1000 * (end + (double)MAX(before, after))) / spacing_ms;
	double slack = (end - start) / 1000;
	bool is_crowded = (double)spacing_ms / 1000 < LABEL_SHARE * (end - start);
	size_t count = 0;

	for (int64_t i = first; i <= last; i++) {
		time_t found[2];
		size_t times = zone_find(i * spacing_ms / 1000, found);

		for (size_t j = 0; j < times && count < TICKS_MAX; j++) {
			double time = (double)found[j] + (double)(i * spacing_ms % 1000) / 1000;

			if (time < start - slack || time > end + slack)
				continue;
			ticks[count] =
				(struct tick){ .time = time, .is_minor = is_crowded && i % 2 };
			label(&ticks[count++], i * spacing_ms, spacing_ms);
		}
	}
	return count;
}

double axis_spacing(double peak)
{
	double least = peak / 5, power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}
