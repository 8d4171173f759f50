/* SPDX-License-Identifier: MIT */
/* Points in time as people type them. docs/client.md has the forms. */
#pragma once

#include "common/error.h"

#define WHEN_TEXT_SIZE 48

struct when {
	uint64_t epoch_ns;
	char text[WHEN_TEXT_SIZE]; /* for the daemon. A time ago stays one, to go by its clock. */
	bool is_time_of_day;	   /* it had no day */
	struct error remark;	   /* how a time that the clocks showed twice was taken, or "" */
};

/*
 * A time of day with no date is its first occurrence after `start`, or if that is NULL its latest
 * up to `present_ns`. Any failure is -EINVAL.
 */
int when_parse(const char *typed, uint64_t present_ns, const struct when *start, struct when *when,
	       struct error *error);
