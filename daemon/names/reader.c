/* SPDX-License-Identifier: MIT */
#include "names/reader.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/log.h"
#include "helper/child.h"
#include "helper/privilege.h"
#include "names/slow-paths.h"
#include "names/sweep.h"

/* The longest that it is silent during a sweep, unless it is stuck. */
#define SILENCE_NS (100 * NS_PER_MS)

_Static_assert(sizeof(struct slow_paths) <= CHILD_NOTES_SIZE, "the notes must fit");

struct reader {
	int socket;
	struct slow_paths *slow;
	uint64_t spoke_ns;
};

static void send_report(void *userdata, const struct name_report *report)
{
	struct reader *reader = userdata;

	if (send(reader->socket, report, sizeof(*report), MSG_NOSIGNAL) < 0)
		_exit(EXIT_SUCCESS);
	reader->spoke_ns = now_ns(CLOCK_MONOTONIC);
}

static bool may_touch(void *userdata, const char *path)
{
	struct reader *reader = userdata;
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	if (now - reader->spoke_ns > SILENCE_NS)
		send_report(reader, &(struct name_report){ .kind = REPORT_WORKING });
	return slow_paths_enter(reader->slow, path, now);
}

/* With that of the parsers that have ended. */
static uint64_t cpu_time_ns(void)
{
	struct rusage parsers = { 0 };

	getrusage(RUSAGE_CHILDREN, &parsers);
	return now_ns(CLOCK_PROCESS_CPUTIME_ID) +
	       (uint64_t)(parsers.ru_utime.tv_sec + parsers.ru_stime.tv_sec) * NS_PER_S +
	       (uint64_t)(parsers.ru_utime.tv_usec + parsers.ru_stime.tv_usec) * NS_PER_US;
}

static void answer(struct reader *reader, struct sweeper *sweeper)
{
	uint64_t told_ns = 0;
	uint8_t kind;

	while (TEMP_FAILURE_RETRY(recv(reader->socket, &kind, sizeof(kind), 0)) > 0) {
		struct name_report done = { .kind = REPORT_DONE };

		reader->spoke_ns = now_ns(CLOCK_MONOTONIC);
		sweeper_run(sweeper, kind, &done.summary);
		slow_paths_leave(reader->slow);
		done.summary.cpu_ns = cpu_time_ns() - told_ns;
		told_ns += done.summary.cpu_ns;
		send_report(reader, &done);
	}
}

void reader_serve(int socket, const struct config *config, void *notes)
{
	struct reader reader = { .socket = socket, .slow = notes };
	struct sweeper *sweeper;
	struct error error;

	if (privilege_keep_reading(config->user, &error) < 0) {
		log_error("cannot read names: %s", error.text);
		return;
	}
	child_end_with_parent();
	madvise(notes, CHILD_NOTES_SIZE, MADV_DONTFORK);
	slow_paths_take_over(reader.slow, now_ns(CLOCK_MONOTONIC));
	sweeper = sweeper_new(config->names_root,
			      &(struct sweep_client){ may_touch, send_report, &reader });
	if (sweeper)
		answer(&reader, sweeper);
}
