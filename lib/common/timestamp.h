/* SPDX-License-Identifier: MIT */
/* Points in time as RFC 3339 writes them, whole or part by part. */
#pragma once

#include "common/util.h"

#define S_PER_DAY 86400

struct timestamp {
	struct tm tm; /* what a clock on the wall shows; its zone's members are unused */
	uint32_t ns;
	bool has_offset;
	long offset_s; /* east of UTC */
};

/* Each reads its part from the start of `text`. It returns what follows, or NULL. */

/* "2026-12-24", which must be in the calendar. */
const char *timestamp_scan_date(const char *text, struct timestamp *stamp);
/* "3:10", "03:10:05" or "03:10:05.123". */
const char *timestamp_scan_clock(const char *text, struct timestamp *stamp);
/* "Z", "UTC", "GMT", "+01", "+0100" or "+01:00". */
const char *timestamp_scan_offset(const char *text, struct timestamp *stamp);

/* The seconds since the epoch that `stamp` would be in UTC. */
time_t timestamp_wall_s(const struct timestamp *stamp);

/* Returns -ERANGE before 1970, and past 64 bits. */
int timestamp_join(time_t epoch_s, uint32_t fraction_ns, uint64_t *epoch_ns);

/* Reads "2026-12-24T03:10:05+01:00". Returns -EINVAL, or -ERANGE as above. */
int timestamp_parse(const char *text, uint64_t *epoch_ns);
