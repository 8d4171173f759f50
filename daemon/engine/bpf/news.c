/* SPDX-License-Identifier: MIT */
#include "engine/bpf/news.h"

static void mark_stale_cpus(struct news_reader *reader, uint64_t tgid)
{
	for (unsigned cpu = 0; cpu < reader->program->cpu_limit; cpu++)
		if (__atomic_load_n(&reader->program->cpus[cpu].tgid, __ATOMIC_RELAXED) == tgid)
			cpu_list_put(&reader->stale, cpu, true);
}

static int take_message(void *userdata, void *data, size_t size)
{
	struct news_reader *reader = userdata;
	const struct news *news = data;
	const char *name = (const char *)(news + 1);

	switch (news->kind) {
	case NEWS_CGROUP:
		tree_add(reader->context->tree, news->id, news->parent, name);
		break;
	case NEWS_REMOVAL:
		tree_remove(reader->context->tree, news->id);
		break;
	case NEWS_MOVE:
		mark_stale_cpus(reader, news->id);
		break;
	default:
		process_counts_name(reader->context->process_counts, news->id, (pid_t)news->parent,
				    name);
		break;
	}
	reader->bytes_read += size;
	return reader->bytes_read < NEWS_RING_BYTES ? 0 : -EAGAIN;
}

void news_read(struct news_reader *reader)
{
	uint64_t lost = program_lost_cgroup_news(reader->program);

	reader->bytes_read = 0;
	ring_buffer__consume(reader->ring);
	if (lost != reader->lost_seen)
		tree_request_scan(reader->context->tree);
	reader->lost_seen = lost;
}

int news_reader_init(struct news_reader *reader, const struct engine_context *context,
		     const struct program *program)
{
	reader->context = context;
	reader->program = program;
	reader->ring = ring_buffer__new(program->news_fd, take_message, reader, NULL);
	return reader->ring ? 0 : -errno;
}

void news_reader_release(struct news_reader *reader)
{
	ring_buffer__free(reader->ring);
}
