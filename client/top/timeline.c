/* SPDX-License-Identifier: MIT */
#include "top/timeline.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "top/frames.h"
#include "util/terminal.h"

/* A recording of long intervals plays faster than it was made. */
#define FRAME_NS_MAX (2 * NS_PER_S)

void timeline_close(struct timeline *timeline)
{
	frames_clear(timeline);
	recording_free(TAKE(timeline->recording));
	cgperf_stream_free(TAKE(timeline->stream));
	cgperf_client_free(TAKE(timeline->client));
}

/* Goes to the nearest readable line from `line` on, in the given direction. */
static int move_in_recording(struct timeline *timeline, uint64_t line, int direction)
{
	struct error first_damage = { "" };
	int r = -ENOENT;

	for (; r < 0 && line >= 1 && line <= timeline->latest; line += (uint64_t)direction) {
		r = frames_move(timeline, line);
		if (r < 0 && !*first_damage.text)
			first_damage = timeline->notice;
	}
	if (*first_damage.text)
		timeline->notice = first_damage;
	if (r == 0)
		timeline->next_frame_ns =
			now_ns(CLOCK_MONOTONIC) +
			MIN(cgperf_snapshot_interval_ns(timeline->frames[0]), FRAME_NS_MAX);
	return r;
}

static int open_recording(struct timeline *timeline, const char *path)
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
	timeline->latest = recording_lines(timeline->recording);
	if (move_in_recording(timeline, 1, 1) < 0)
		return complain(-EBADMSG,
				"%s has no whole snapshot from `cgperfctl watch --json`%s%s", path,
				*timeline->notice.text ? "; " : "", timeline->notice.text);
	return 0;
}

static int open_daemon(struct timeline *timeline, const struct options *options)
{
	auto_query_list struct query_list query = { 0 };
	struct cgperf_snapshot *snapshot;
	struct error error;
	int r = options_client(options, &timeline->client);

	if (r < 0)
		return r;
	r = cgperf_get_snapshot(timeline->client, options_query(options), &snapshot, &error);
	if (r < 0)
		return complain(r, "%s", error.text);
	timeline->latest = cgperf_snapshot_seq(snapshot);
	frames_push(timeline, timeline->latest, snapshot);
	frames_move(timeline, timeline->latest); /* for the sparklines */

	query_since(&query, options, timeline->latest);
	if (query.out_of_memory || cgperf_open_stream(timeline->client, query_list_items(&query),
						      &timeline->stream, NULL) < 0)
		return complain_no_memory();
	return 0;
}

int timeline_open(struct timeline *timeline, const struct options *options)
{
	*timeline = (struct timeline){ .options = options, .first = 1 };
	if (options->value[FLAG_REPLAY])
		return open_recording(timeline, options->value[FLAG_REPLAY]);
	return open_daemon(timeline, options);
}

static void reach_end_of_recording(struct timeline *timeline)
{
	timeline->paused = true;
	error_prepend(&timeline->notice, "end of the recording%s%s",
		      recording_is_cut_short(timeline->recording) ? ", which was cut short" : "",
		      *timeline->notice.text ? "; " : "");
}

static bool advance_recording(struct timeline *timeline, int wait_ms)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	if (timeline->paused || now < timeline->next_frame_ns) {
		uint64_t left_ms = howmany(timeline->next_frame_ns - now, NS_PER_MS);

		poll(NULL, 0, timeline->paused ? wait_ms : (int)MIN(left_ms, (uint64_t)wait_ms));
		return false;
	}
	if (move_in_recording(timeline, timeline->position + 1, 1) < 0)
		reach_end_of_recording(timeline);
	return true;
}

static void take_snapshot(struct timeline *timeline, struct cgperf_snapshot *snapshot)
{
	if (!streq(cgperf_snapshot_instance(snapshot),
		   cgperf_snapshot_instance(timeline->frames[0]))) {
		frames_clear(timeline);
		timeline->first = 1;
		timeline->paused = false;
		error_format(&timeline->notice,
			     "cgperfd or its totals began again, as does the history");
	}
	timeline->trouble.text[0] = '\0';
	timeline->latest = cgperf_snapshot_seq(snapshot);
	if (timeline->paused)
		cgperf_snapshot_free(snapshot);
	else
		frames_push(timeline, timeline->latest, snapshot);
}

bool timeline_advance(struct timeline *timeline, int wait_ms)
{
	struct cgperf_snapshot *snapshot;
	struct error error;
	int r;

	if (timeline->recording)
		return advance_recording(timeline, wait_ms);
	r = cgperf_stream_next(timeline->stream, wait_ms, &snapshot, &error);
	if (r > 0)
		take_snapshot(timeline, snapshot);
	else if (r != -EAGAIN)
		error_format(&timeline->trouble, "%s", error.text);
	return r != -EAGAIN;
}

void timeline_step(struct timeline *timeline, int64_t steps)
{
	uint64_t behind = timeline->position - MIN(timeline->first, timeline->position);
	uint64_t ahead = timeline->latest - timeline->position;
	uint64_t target = steps < 0 ? timeline->position - MIN((uint64_t)-steps, behind)
				    : timeline->position + MIN((uint64_t)steps, ahead);

	timeline->paused = true;
	if (target == timeline->position && steps > 0 && timeline->recording)
		reach_end_of_recording(timeline);
	else if (target == timeline->position)
		error_format(&timeline->notice, "this is the %s interval",
			     steps < 0 ? "oldest" : "latest");
	else if (timeline->recording)
		move_in_recording(timeline, target, steps < 0 ? -1 : 1);
	else if (frames_move(timeline, target) < 0 && timeline->first > target &&
		 frames_move(timeline, timeline->first) == 0)
		error_format(&timeline->notice, "this is the oldest interval");
}

void timeline_resume(struct timeline *timeline)
{
	timeline->paused = false;
	if (!timeline->recording)
		frames_move(timeline, timeline->latest);
	else if (timeline->position == timeline->latest)
		move_in_recording(timeline, 1, 1);
}
