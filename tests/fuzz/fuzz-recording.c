/* SPDX-License-Identifier: MIT */
/* A file for top --replay. Each line is also taken as a daemon's reply with a layout. */
#include <assert.h>
#include <sys/mman.h>

#include "../support/fuzz.h"
#include "top/source/earlier.h"

static void check_frame(const struct cgperf_snapshot *snapshot, bool laid_out)
{
	const struct choices choices = { .sort = { { "cpu_clock" }, 1 },
					 .layout = {
						 .tree = true, .skip = 1, .lines = 4, .fit = 3 } };
	CLEANUP(frame_clear) struct frame frame = { 0 };
	char branch[BRANCH_SIZE];
	int r = frame_make(&frame, snapshot, laid_out, &choices, NULL);

	assert(r == 0 || laid_out);
	for (size_t i = 0; i < frame.count; i++)
		entry_branch(frame_line(&frame, frame.first + i)->entry, 8, branch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(recording_free) struct recording *recording = NULL;
	int fd = memfd_create("recording", MFD_CLOEXEC);

	if (write(fd, data, size) != (ssize_t)size || recording_open(fd, &recording) < 0)
		abort();
	for (size_t line = 1; line <= recording_lines(recording); line++) {
		CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
		struct marks marks;

		assert(recording_line_in_file(recording, line) >= line);
		if (recording_read(recording, line, &snapshot, NULL) < 0)
			continue;
		marks = marks_of(snapshot, NS_PER_MS);
		assert(marks.first <= marks.last);
		check_frame(snapshot, false);
		check_frame(snapshot, true);
	}
	return 0;
}
