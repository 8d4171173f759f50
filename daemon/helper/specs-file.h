/* SPDX-License-Identifier: MIT */
/*
 * The events of a reload, on their way from the helper to the main process. That may be unable to
 * read tracefs or the vendors' tables, and so resolves nothing itself. The two are one program, so
 * structs pass as they are.
 */
#pragma once

#include "events/spec.h"

/* A failure shows in ferror(). */
void specs_file_write(FILE *out, const struct event_specs *specs);

/* NULL if it is cut short, or if memory is. */
struct event_specs *specs_file_read(FILE *in);
