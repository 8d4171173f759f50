/* SPDX-License-Identifier: MIT */
/* The ring that the kernel writes an event's records into. */
#pragma once

#include <systemd/sd-event.h>

#include "common/error.h"
#include "engine/ring/record.h"

/* Start from zeros. */
struct buffer {
	struct perf_event_mmap_page *control;
	size_t mapped_bytes;
	sd_event_source *source; /* for whoever waits on it to set */
};

/* `bytes` is a power of two; less than a page is a page. `fd` stays the caller's. */
int buffer_map(struct buffer *buffer, int fd, size_t bytes, struct error *error);

/* Before the descriptor is closed. */
void buffer_unmap(struct buffer *buffer);

/* The position up to which the kernel has written. */
static inline uint64_t buffer_head(const struct buffer *buffer)
{
	return __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE);
}

/* The records that have not been released, up to `head`. */
struct ring_cursor buffer_records(const struct buffer *buffer, uint64_t head, uint64_t *spare);

/* Lets the kernel overwrite what lies before `position`. */
static inline void buffer_release(struct buffer *buffer, uint64_t position)
{
	__atomic_store_n(&buffer->control->data_tail, position, __ATOMIC_RELEASE);
}
