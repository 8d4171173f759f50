/* SPDX-License-Identifier: MIT */
/* Each line is a time that was typed. The daemon must take it as the client does. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "common/timestamp.h"
#include "options/when.h"
#include "query/value.h"

/* A few hours after the clocks went back. */
#define PRESENT_NS (1792915200 * NS_PER_S)

static bool check(const char *text, const struct when *start, struct when *when)
{
	bool taken = when_parse(text, PRESENT_NS, start, when, NULL) == 0, relative;
	uint64_t ns;

	if (timestamp_parse(text, &ns) == 0 && strlen(text) < 64)
		assert(taken && when->epoch_ns == ns);
	if (!taken)
		return false;
	assert(value_time(when->text, &ns, &relative, NULL) == 0);
	assert(when->epoch_ns == (relative ? PRESENT_NS - MIN(ns, PRESENT_NS) : ns));
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *lines = strndup((const char *)data, size);
	struct when start = { 0 }, when;

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	for (char *rest = lines; rest;) {
		const char *text = strsep(&rest, "\n");

		check(text, &start, &when);
		if (check(text, NULL, &when))
			start = when;
	}
	return 0;
}
