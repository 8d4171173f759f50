/* SPDX-License-Identifier: MIT */
#include "top/replay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>

#include "util/terminal.h"

/* A recording of long intervals plays faster than it was made. */
#define FRAME_NS_MAX (2 * NS_PER_S)

static int show_line(struct timeline *timeline, uint64_t line)
{
	struct cgperf_snapshot **frames = timeline->frames, *snapshot;
	struct error error;

	if (recording_read(timeline->recording, line, &snapshot, &error) < 0)
		return error_set(&timeline->notice, -ENOENT, "cannot show line %" PRIu64 ": %s",
				 line, error.text);
	frames_move(frames, (int64_t)(line - timeline->line), snapshot);
	timeline->line = line;
	timeline->next_frame_ns =
		now_ns(CLOCK_MONOTONIC) + MIN(cgperf_snapshot_interval_ns(snapshot), FRAME_NS_MAX);
	for (size_t age = 1; age < MIN(frames_wanted(frames), line); age++)
		if (!frames[age])
			recording_read(timeline->recording, line - age, &frames[age], &error);
	return 0;
}

/* Goes to the nearest readable line from `line` on, in the given direction. */
static int show_nearest(struct timeline *timeline, uint64_t line, int direction)
{
	uint64_t last = recording_lines(timeline->recording);
	struct error first_damage = { "" };
	int r = -ENOENT;

	for (; r < 0 && line >= 1 && line <= last; line += (uint64_t)direction) {
		r = show_line(timeline, line);
		if (r < 0 && !*first_damage.text)
			first_damage = timeline->notice;
	}
	if (*first_damage.text)
		timeline->notice = first_damage;
	return r;
}

int replay_open(struct timeline *timeline, const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	int r;

	if (fd < 0 || fstat(fd, &status) < 0)
		return complain(-EIO, "cannot open %s: %m", path);
	if (!S_ISREG(status.st_mode))
		return complain(-EIO, "%s is not a regular file, which a replay needs to go back",
				path);
	r = recording_open(take_fd(&fd), &timeline->recording);
	if (r < 0)
		return complain(-EIO, "cannot read %s: %s", path, strerror(-r));
	if (show_nearest(timeline, 1, 1) < 0)
		return complain(-EBADMSG,
				"%s has no whole snapshot from `cgperfctl watch --json`%s%s", path,
				*timeline->notice.text ? "; " : "", timeline->notice.text);
	return 0;
}

static void reach_end(struct timeline *timeline)
{
	timeline->paused = true;
	error_prepend(&timeline->notice, "end of the recording%s%s",
		      recording_is_cut_short(timeline->recording) ? ", which was cut short" : "",
		      *timeline->notice.text ? "; " : "");
}

bool replay_advance(struct timeline *timeline, int wait_ms)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	if (timeline->paused || now < timeline->next_frame_ns) {
		uint64_t left_ms = howmany(timeline->next_frame_ns - now, NS_PER_MS);

		poll(NULL, 0, timeline->paused ? wait_ms : (int)MIN(left_ms, (uint64_t)wait_ms));
		return false;
	}
	if (show_nearest(timeline, timeline->line + 1, 1) < 0)
		reach_end(timeline);
	return true;
}

void replay_move(struct timeline *timeline, int64_t steps)
{
	uint64_t line = timeline->line, ahead = recording_lines(timeline->recording) - line;

	if (steps < 0 && line == 1)
		error_format(&timeline->notice, "this is the oldest interval");
	else if (steps < 0)
		show_nearest(timeline, line - MIN((uint64_t)-steps, line - 1), -1);
	else if (ahead == 0)
		reach_end(timeline);
	else
		show_nearest(timeline, line + MIN((uint64_t)steps, ahead), 1);
}

void replay_resume(struct timeline *timeline)
{
	timeline->paused = false;
	if (timeline->line == recording_lines(timeline->recording))
		show_nearest(timeline, 1, 1);
}
