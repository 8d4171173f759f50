/* SPDX-License-Identifier: MIT */
#include "top/sparkline.h"

#include <math.h>

#include "util/terminal.h"

#define LEVELS 8

const char *sparkline(const double *values, size_t count, char text[SPARKLINE_SIZE])
{
	static const char *const marks[2][LEVELS] = {
		{ "_", ".", ":", "-", "=", "+", "*", "#" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};
	bool utf8 = locale_is_utf8();
	double largest = 0;
	char *end = text;

	*end = '\0';
	for (size_t i = 0; i < count; i++)
		largest = fmax(largest, values[i]);
	for (size_t i = 0; i < count; i++) {
		double level = values[i] > 0 ? ceil(values[i] / largest * (LEVELS - 1)) : 0;

		end = stpcpy(end, isnan(values[i]) ? " " : marks[utf8][(size_t)level]);
	}
	return text;
}
