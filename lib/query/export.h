/* SPDX-License-Identifier: MIT */
/* Writes a line of /v1/export: some records as they are, in a frame of the archive's. */
#pragma once

#include "query/cursor.h"

/*
 * `place` is the cursor's next. `*last` is the block of the line before, with a reference, or NULL.
 */
int export_step(struct block **last, struct cursor *cursor, const struct place *place,
		struct replay *replay, struct text *text, int64_t *budget);
