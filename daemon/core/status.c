/* SPDX-License-Identifier: MIT */
#include "core/status.h"

#include <assert.h>

void figures_add(struct figures *figures, struct figure figure)
{
	assert(figures->count < FIGURES_MAX);
	figures->items[figures->count++] = figure;
}
