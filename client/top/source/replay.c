/* SPDX-License-Identifier: MIT */
#include "top/source/replay.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>

#include "util/terminal.h"

/* A recording of long intervals plays faster than it was made. */
#define FRAME_NS_MAX (2 * NS_PER_S)

/* A recording does not say what the setting was, but that is a round number. */
static uint64_t round_length(uint64_t ns)
{
	uint64_t unit = NS_PER_MS;

	while (ns / unit >= 100)
		unit *= 10;
	return MAX((uint64_t)round((double)ns / (double)unit), 1) * unit;
}

static int show_line(struct source *source, uint64_t line, const struct choices *choices)
{
	struct cgperf_snapshot *snapshot;
	struct error error;
	uint64_t length_ns;

	if (recording_read(source->recording, line, &snapshot, &error) < 0 ||
	    source_show(source, snapshot, choices, &error) < 0)
		return error_set(&source->notice, -ENOENT, "cannot show line %zu: %s",
				 recording_line_in_file(source->recording, line), error.text);
	length_ns = MIN(cgperf_snapshot_interval_ns(source->shown), INT64_MAX);
	if (length_ns / 3 > source->interval_ns / 2 || length_ns < source->interval_ns / 2)
		source->interval_ns = round_length(length_ns);
	source->line = line;
	source->due_ns = boot_ns() + MIN(length_ns, FRAME_NS_MAX);
	return 0;
}

/* Goes to the nearest readable line from `line` on, in the given direction. */
static int show_nearest(struct source *source, uint64_t line, int direction,
			const struct choices *choices)
{
	uint64_t last = recording_lines(source->recording);
	struct error first_damage = { "" };
	int r = -ENOENT;

	for (; r < 0 && line >= 1 && line <= last; line += (uint64_t)direction) {
		r = show_line(source, line, choices);
		if (r < 0 && !*first_damage.text)
			first_damage = source->notice;
	}
	if (*first_damage.text)
		source->notice = first_damage;
	return r;
}

int replay_open(struct source *source, const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	int r;

	if (fd < 0 || fstat(fd, &status) < 0)
		return complain(-EIO, "cannot open %s: %m", path);
	if (!S_ISREG(status.st_mode))
		return complain(-EIO, "%s is not a regular file, which a replay needs to go back",
				path);
	r = recording_open(take_fd(&fd), &source->recording);
	if (r < 0)
		return complain(-EIO, "cannot read %s: %s", path, strerror(-r));
	source->whole = true;
	source->interval_ns = NS_PER_MS;
	if (show_nearest(source, 1, 1, &(struct choices){ 0 }) < 0)
		return complain(-EBADMSG,
				"%s has no whole snapshot from `cgperfctl watch --json`%s%s", path,
				*source->notice.text ? "; " : "", source->notice.text);
	return 0;
}

static void reach_end(struct source *source)
{
	source->paused = true;
	error_prepend(&source->notice, "end of the recording%s%s",
		      recording_is_cut_short(source->recording) ? ", which was cut short" : "",
		      *source->notice.text ? "; " : "");
}

/* If all is damaged from there to the end, it goes as near as it can. */
static void leap(struct source *source, uint64_t line, int direction, const struct choices *choices)
{
	if (show_nearest(source, line, direction, choices) < 0)
		show_nearest(source, line, -direction, choices);
}

static void take_steps(struct source *source, int64_t steps, const struct choices *choices)
{
	uint64_t line = source->line, ahead = recording_lines(source->recording) - line;

	if (steps < 0 && line == 1)
		error_format(&source->notice, "this is the oldest interval");
	else if (steps < 0)
		leap(source, line - MIN((uint64_t)-steps, line - 1), -1, choices);
	else if (ahead == 0)
		reach_end(source);
	else
		leap(source, line + MIN((uint64_t)steps, ahead), 1, choices);
}

int replay_update(struct source *source, const struct move *move, const struct choices *choices)
{
	if (move->kind == MOVE_STEPS)
		take_steps(source, move->steps, choices);
	if (move->kind == MOVE_ON && show_nearest(source, source->line + 1, 1, choices) < 0)
		reach_end(source);
	source->paused &= move->kind != MOVE_RESUME;
	if (move->kind == MOVE_RESUME && source->line == recording_lines(source->recording))
		show_nearest(source, 1, 1, choices);
	return 0;
}
