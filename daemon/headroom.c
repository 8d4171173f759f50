/* SPDX-License-Identifier: MIT */
#include "headroom.h"

#include <link.h>
#include <malloc.h>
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

/* The program itself is left alone, since this would undo a debugger's breakpoints. */
static int unmap_code(struct dl_phdr_info *library, UNUSED size_t size, UNUSED void *userdata)
{
	size_t page = (size_t)getpagesize();

	for (size_t i = 0; strchr(library->dlpi_name, '/') && i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		uintptr_t start = library->dlpi_addr + segment->p_vaddr;
		uintptr_t first = roundup(start, page), end = (start + segment->p_filesz) & -page;

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && first < end)
			madvise((void *)first, end - first, MADV_DONTNEED);
	}
	return 0;
}

/*
 * Loading the hooks took a copy of the kernel's BTF. And libraries such as GnuTLS, which comes with
 * libmicrohttpd, were linked and set up, and never run again. What does run is faulted back in.
 */
void headroom_shed_start(void)
{
	malloc_trim(0);
	dl_iterate_phdr(unmap_code, NULL);
}
