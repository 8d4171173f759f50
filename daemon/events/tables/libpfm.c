/* SPDX-License-Identifier: MIT */
#include "events/tables/libpfm.h"

#include <dlfcn.h>

struct libpfm libpfm;

static void *library;

#define FIND(function) (libpfm.function = dlsym(library, "pfm_" #function))

bool libpfm_load(void)
{
	if (library)
		return true;
	library = dlopen(LIBPFM_SONAME, RTLD_NOW);
	if (!library)
		return false;
	if (FIND(initialize) && FIND(terminate) && FIND(get_pmu_info) && FIND(get_event_next) &&
	    FIND(get_event_info) && FIND(get_event_attr_info) && FIND(get_os_event_encoding)) {
		/* After a failure every later call fails too, and so no name is found. */
		libpfm.initialize();
		return true;
	}
	dlclose(library);
	library = NULL;
	return false;
}

void libpfm_unload(void)
{
	if (!library)
		return;
	libpfm.terminate();
	dlclose(library);
	library = NULL;
}
