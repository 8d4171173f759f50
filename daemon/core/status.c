/* SPDX-License-Identifier: MIT */
#include "core/status.h"

#include <assert.h>

void figures_add(struct figures *figures, struct figure figure)
{
	assert(figures->count < FIGURES_MAX);
	figures->items[figures->count++] = figure;
}

void status_warn(struct status *status, const char *warning)
{
	assert(status->warning_count < WARNINGS_MAX);
	if (warning)
		status->warnings[status->warning_count++] = warning;
}
