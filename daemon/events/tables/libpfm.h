/* SPDX-License-Identifier: MIT */
/*
 * libpfm4, loaded only while a name needs it. Relocating its tables dirties 2 MiB, which a daemon
 * that was linked with it would hold for good. One thread may use it at a time.
 */
#pragma once

#include <perfmon/pfmlib.h>
#include <stdbool.h>

#define LIBPFM_SONAME "libpfm.so.4"

/* Valid from a successful load until the unload. */
extern struct libpfm {
	typeof(pfm_initialize) *initialize;
	typeof(pfm_terminate) *terminate;
	typeof(pfm_get_pmu_info) *get_pmu_info;
	typeof(pfm_get_event_next) *get_event_next;
	typeof(pfm_get_event_info) *get_event_info;
	typeof(pfm_get_event_attr_info) *get_event_attr_info;
	typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
} libpfm;

/* Either may be called again, to no effect. */
bool libpfm_load(void);
void libpfm_unload(void);
