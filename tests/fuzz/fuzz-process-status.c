/* SPDX-License-Identifier: MIT */
#include <assert.h>

#include "../support/fuzz.h"
#include "host/process-status.h"

/* Where the reads happen to end makes no difference. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct status_parser whole = { 0 }, cut = { 0 };
	const char *text = (const char *)data;

	status_parser_feed(&whole, text, size);
	for (size_t done = 0, piece; done < size; done += piece) {
		piece = MIN(size - done, 1 + data[done] % 7U);
		status_parser_feed(&cut, text + done, piece);
	}
	assert(whole.done == cut.done && whole.zombie == cut.zombie);
	assert(whole.process.pid == cut.process.pid && whole.process.pid >= 0);
	assert(whole.process.ppid == cut.process.ppid && whole.process.ppid >= 0);
	assert(whole.process.threads == cut.process.threads);
	assert(streq(whole.process.comm, cut.process.comm));
	assert(strlen(whole.process.comm) < PROCESS_NAME_SIZE);
	return 0;
}
