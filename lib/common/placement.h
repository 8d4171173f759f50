/* SPDX-License-Identifier: MIT */
/* Where a row is on a screen. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct placement {
	uint32_t line;
	uint32_t hidden; /* descendants that have no line, and no nearer ancestor with one */
	bool last;	 /* no sibling has a line after it */
};
