/* SPDX-License-Identifier: MIT */
#include "headroom.h"

#include <sys/mman.h>

#include "base/log.h"
#include "server/bounds.h"

/* About what a scrape takes for each path, with its snapshot. */
#define HEADROOM_MIN_BYTES ((size_t)2 << 20)
#define HEADROOM_PATH_BYTES 1024

/* Asking the kernel covers every limit that fails an allocation: data, address space, commit. */
static bool can_grow(size_t bytes)
{
	void *probe = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

static bool heap_has(size_t bytes)
{
	void *volatile probe = malloc(bytes);
	bool has = probe != NULL;

	free(probe);
	return has;
}

static void make_way(struct history *history)
{
	history_shrink(history);
	log_warning("short of memory: old intervals make way; raise the daemon's limit, or lower "
		    "history_memory");
}

void headroom_keep(struct history *history)
{
	size_t bytes =
		HEADROOM_MIN_BYTES +
		HEADROOM_PATH_BYTES * (size_t)HASH_COUNT(history_source(history)->paths->by_text);

	if (!can_grow(bytes) && !heap_has(bytes))
		make_way(history);
}

/* With no limit in sight the failure was a passing one, and history is worth more. */
void headroom_recover(struct history *history)
{
	if (!can_grow(REPLY_MEMORY_MAX))
		make_way(history);
}
