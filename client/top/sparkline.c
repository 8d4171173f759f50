/* SPDX-License-Identifier: MIT */
#include "top/sparkline.h"

#include <math.h>

#include "util/terminal.h"

#define LEVELS 8

const char *spark(double value, double largest)
{
	static const char *const marks[2][LEVELS] = {
		{ "_", ".", ":", "-", "=", "+", "*", "#" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};
	double level = value > 0 ? fmin(ceil(value / largest * (LEVELS - 1)), LEVELS - 1) : 0;

	return isnan(value) ? " " : marks[locale_is_utf8()][(size_t)level];
}

const char *sparkline(const double *values, size_t count, char text[SPARKLINE_SIZE])
{
	double largest = 0;
	char *end = text;

	*end = '\0';
	for (size_t i = 0; i < count; i++)
		largest = fmax(largest, values[i]);
	for (size_t i = 0; i < count; i++)
		end = stpcpy(end, spark(values[i], largest));
	return text;
}
