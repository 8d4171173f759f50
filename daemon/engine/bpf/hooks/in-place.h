/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Reads a software event's count where the kernel keeps it, in a twentieth of the time that the
 * helper takes. This needs Linux 6.2, whose verifier lets an address be given a type.
 */
#pragma once

#include "tables.h"

const volatile bool reads_in_place;
/* The loader finds these. libbpf would refuse the whole program if the kernel had one twice. */
const volatile __u32 bpf_array_id, bpf_event_entry_id;

/* The verifier turns it into no call at all. */
static void *(*const rdonly_cast)(const void *object, __u32 type) = (void *)CAST_PLACEHOLDER;

#define CAST(type, address) ((struct type *)rdonly_cast(address, type##_id))

/* The caller checks `index`. An empty place gives 0, as any load from a null pointer does. */
static __always_inline __u64 count_in_place(void *table, __u32 index)
{
	void **places = (void **)&CAST(bpf_array, table)->ptrs;
	/* Any type that begins with a pointer serves to load one. */
	void *entry = CAST(bpf_event_entry, places + index)->event;

	return *(__u64 *)&CAST(bpf_event_entry, entry)->event->count;
}
