/* SPDX-License-Identifier: MIT */
/* The events being counted, as readers see them. events/spec.h says how to open them. */
#pragma once

#include <stdatomic.h>

#include "common/util.h"

#define EVENTS_MAX 64
#define EVENT_NAME_SIZE 256
#define EVENT_REASON_SIZE 256

struct event {
	char name[EVENT_NAME_SIZE]; /* as the user spelt it */
	char key[EVENT_NAME_SIZE];
	char unit[32];			     /* "ns", a PMU's own such as "Joules", or empty */
	double scale;			     /* count times scale is in `unit`; 1 for most */
	bool system_only;		     /* no cgroup can own it */
	char unsupported[EVENT_REASON_SIZE]; /* why it cannot be counted; empty if it can */
	char note[128];			     /* for the status: what it means on this machine */
};

/* Never changes once it is shared, so any thread may hold a reference. */
struct event_set {
	atomic_uint references;
	size_t count;
	struct event events[];
};

struct event_set *event_set_new(size_t count);
struct event_set *event_set_ref(struct event_set *set);
void event_set_unref(struct event_set *set);
DEFINE_CLEANUP(struct event_set *, event_set_unref)

/* For one from a file. Keys are written into JSON as they are, and a name stands for one event. */
bool event_set_is_sound(const struct event_set *set);

bool event_set_equals(const struct event_set *a, const struct event_set *b);

/* The index of the event with that key, or -ENOENT. */
int event_set_find(const struct event_set *set, const char *key);

/* The same for a name. `set` may be NULL. */
int event_set_find_name(const struct event_set *set, const char *name);

/* Lower case, with each run of other characters than letters and digits as one inner `_`. */
void event_key_from_name(const char *name, char key[EVENT_NAME_SIZE]);
