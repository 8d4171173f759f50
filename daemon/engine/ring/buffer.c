/* SPDX-License-Identifier: MIT */
#include "engine/ring/buffer.h"

#include <sys/mman.h>

int buffer_map(struct buffer *buffer, int fd, size_t bytes, struct error *error)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), size = page + MAX(bytes, page);
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED && errno == EPERM)
		return error_set(
			error, -EPERM,
			"no locked memory is left for a ring of %zu KiB; lower ring_size, or "
			"raise kernel.perf_event_mlock_kb or the limit on locked memory",
			bytes >> 10);
	if (memory == MAP_FAILED)
		return error_set(error, -errno, "cannot map a ring of %zu KiB: %m", bytes >> 10);
	buffer->control = memory;
	buffer->mapped_bytes = size;
	return 0;
}

void buffer_unmap(struct buffer *buffer)
{
	sd_event_source_disable_unref(buffer->source);
	if (buffer->control)
		munmap(buffer->control, buffer->mapped_bytes);
	*buffer = (struct buffer){ 0 };
}

struct ring_cursor buffer_records(const struct buffer *buffer, uint64_t head, uint64_t *spare)
{
	const struct perf_event_mmap_page *control = buffer->control;

	return (struct ring_cursor){
		.ring = (const uint64_t *)control + control->data_offset / sizeof(uint64_t),
		.ring_bytes = control->data_size,
		.position = control->data_tail,
		.end = head,
		.spare = spare,
	};
}
