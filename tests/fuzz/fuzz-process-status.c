/* SPDX-License-Identifier: MIT */
#include <assert.h>
#include <errno.h>

#include "../fixtures/fuzz.h"
#include "host/process-status.h"

/* Whatever a thread calls itself, the fields after its name are read rightly. */
static void check_stat(const char *name)
{
	auto_free char *text = malloc(strlen(name) + 256);
	char *end = text + sprintf(text, "7 (%s) R", name);
	struct thread_stat stat;
	int r = thread_stat_parse(name, &stat);

	assert(r == -EBADMSG || (r == 0 && stat.tid >= 0));
	for (int field = 4; field <= 52; field++)
		end += sprintf(end, " %d", field);
	r = thread_stat_parse(text, &stat);
	assert(r == 0 && stat.tid == 7 && stat.is_runnable && stat.cpu == 39 && stat.policy == 41);
}

/* Where the reads happen to end makes no difference. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct status_parser whole = { 0 }, cut = { 0 };
	const char *text = (const char *)data;
	auto_free char *string = strndup(text, size);

	check_stat(string);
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
