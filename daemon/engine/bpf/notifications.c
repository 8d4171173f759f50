/* SPDX-License-Identifier: MIT */
#include "engine/bpf/notifications.h"

static void mark_stale_cpus(struct notification_reader *reader, uint64_t tgid)
{
	for (unsigned cpu = 0; cpu < reader->program->cpu_limit; cpu++)
		if (__atomic_load_n(&reader->program->cpus[cpu].tgid, __ATOMIC_RELAXED) == tgid)
			cpu_list_put(&reader->stale, cpu, true);
}

static int take_message(void *userdata, void *data, size_t size)
{
	struct notification_reader *reader = userdata;
	const struct notification *header = data;
	const char *name = (const char *)(header + 1);

	switch (header->kind) {
	case NOTIFY_CGROUP:
		tree_add(reader->context->tree, header->id, header->parent, name);
		break;
	case NOTIFY_REMOVAL:
		tree_remove(reader->context->tree, header->id);
		break;
	case NOTIFY_MOVE:
		mark_stale_cpus(reader, header->id);
		break;
	default:
		process_counts_name(reader->context->process_counts, header->id,
				    (pid_t)header->parent, name);
		break;
	}
	reader->bytes_read += size;
	return reader->bytes_read < NOTIFY_RING_BYTES ? 0 : -EAGAIN;
}

void notifications_read(struct notification_reader *reader)
{
	uint64_t lost = *reader->program->lost_cgroups;

	reader->bytes_read = 0;
	ring_buffer__consume(reader->ring);
	if (lost != reader->lost_seen)
		tree_request_scan(reader->context->tree);
	reader->lost_seen = lost;
}

int notification_reader_init(struct notification_reader *reader,
			     const struct engine_context *context, const struct program *program)
{
	reader->context = context;
	reader->program = program;
	reader->ring = ring_buffer__new(program->notify_fd, take_message, reader, NULL);
	return reader->ring ? 0 : -errno;
}

void notification_reader_release(struct notification_reader *reader)
{
	ring_buffer__free(reader->ring);
}
