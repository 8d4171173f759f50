/* SPDX-License-Identifier: MIT */
/* Parsed events as short text, so that a table can say what is expected. */
#pragma once

#include "events/spec.h"

/*
 * Events are joined by " | ". Each is its key, "^N" if event N leads its group, its unit, "system",
 * and then "!REASON" or its parts. A part is TYPE:CONFIG[,CONFIG1,CONFIG2], "-" and the letters of
 * what it excludes, "+D" if pinned, and "@FIRST*COUNT" unless it opens on any CPU.
 * A failure gives "wrong: MESSAGE" for -EINVAL, and otherwise "failed: MESSAGE".
 * The text lasts until the next call.
 */
const char *events_as_text_on(const struct event_lookup *lookup, const char *list);

/* For a made-up machine. Its vendors' tables, if it has any, are in its folder "tables". */
const char *events_as_text(const char *sysfs, const char *list);
