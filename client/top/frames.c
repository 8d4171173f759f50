/* SPDX-License-Identifier: MIT */
#include "top/frames.h"

#include "util/span.h"

/* On a host with very many cgroups, sparklines get shorter and top does not get larger. */
#define FRAMES_JSON_BYTES_MAX ((size_t)32 << 20)

void frames_clear(struct cgperf_snapshot **frames)
{
	for (size_t i = 0; i < TIMELINE_FRAMES; i++)
		cgperf_snapshot_free(TAKE(frames[i]));
}

size_t frames_wanted(struct cgperf_snapshot *const *frames)
{
	size_t fitting = FRAMES_JSON_BYTES_MAX / strlen(cgperf_snapshot_json(frames[0]));

	return MAX(MIN(fitting, TIMELINE_FRAMES), 1);
}

void frames_move(struct cgperf_snapshot **frames, int64_t steps, struct cgperf_snapshot *snapshot)
{
	struct cgperf_snapshot *moved[TIMELINE_FRAMES] = { snapshot };
	int64_t wanted = (int64_t)frames_wanted(moved);

	for (int64_t age = MAX(steps, 1); age < wanted && age - steps < TIMELINE_FRAMES; age++)
		moved[age] = TAKE(frames[age - steps]);
	frames_clear(frames);
	memcpy(frames, moved, sizeof(moved));
}

void frames_push(struct cgperf_snapshot **frames, struct cgperf_snapshot *snapshot)
{
	if (frames[0] && !span_adjoins(frames[0], snapshot))
		frames_clear(frames);
	frames_move(frames, 1, snapshot);
}
