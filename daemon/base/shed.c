/* SPDX-License-Identifier: MIT */
#include "base/shed.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>

#include "common/util.h"

static bool was_patched(const struct dl_phdr_info *library)
{
	for (size_t i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		const ElfW(Dyn) *entry = (const void *)(library->dlpi_addr + segment->p_vaddr);

		for (; segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
			if (entry->d_tag == DT_TEXTREL)
				return true;
	}
	return false;
}

/* The program itself is left alone, since this would undo a debugger's breakpoints. */
static int unmap_code(struct dl_phdr_info *library, UNUSED size_t size, UNUSED void *userdata)
{
	size_t page = (size_t)getpagesize();

	if (!strchr(library->dlpi_name, '/') || was_patched(library))
		return 0;
	for (size_t i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		uintptr_t start = library->dlpi_addr + segment->p_vaddr;
		uintptr_t first = roundup(start, page), end = (start + segment->p_filesz) & -page;

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && first < end)
			madvise((void *)first, end - first, MADV_DONTNEED);
	}
	return 0;
}

void shed_start(void)
{
	malloc_trim(0);
	dl_iterate_phdr(unmap_code, NULL);
}
