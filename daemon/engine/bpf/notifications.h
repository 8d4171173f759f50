/* SPDX-License-Identifier: MIT */
/* Takes in what the hooks say of cgroups, moves and processes. */
#pragma once

#include "engine/bpf/program.h"

struct notification_reader {
	const struct engine_context *context;
	const struct program *program;
	struct ring_buffer *ring;
	uint64_t lost_seen;
	size_t bytes_read;
	struct cpu_list stale; /* CPUs running a task that has moved; the caller clears them */
};

int notification_reader_init(struct notification_reader *reader,
			     const struct engine_context *context, const struct program *program);
void notification_reader_release(struct notification_reader *reader);

/* Reads what is there, and no more than one ring's worth however fast it is refilled. */
void notifications_read(struct notification_reader *reader);
