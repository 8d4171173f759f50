/* SPDX-License-Identifier: MIT */
/*
 * What all replies share: their text, their events, and the memory of their typed form. That form
 * is a fraction of the size of jansson's tree, which is dropped once it has been read.
 */
#pragma once

#include <jansson.h>

#include "common/error.h"

/* Both are four times what the daemon allows. They bound the memory that one row can claim. */
#define REPLY_EVENTS_MAX 256
#define REPLY_METRICS_MAX 256

struct cgperf_event {
	const char *key, *name, *unit, *reason, *note, *status_name;
	enum cgperf_event_status status;
	double scale, running;
	bool system_only;
};

struct strings {
	const char **items;
	size_t count;
};

struct reply {
	const char *json;
	struct cgperf_event *events;
	size_t event_count;
	const char *metrics[REPLY_METRICS_MAX];
	size_t metric_count;

	struct block *blocks;
	bool out_of_memory; /* sticks, so that a reader checks once, at its end */
};

/* Fills in the object that starts with `reply`. */
typedef int (*reply_reader)(struct reply *reply, json_t *root, struct error *error);

/* Makes an object of `size` bytes that starts with a reply, and has `reader` complete it. */
int reply_parse(const char *json, size_t length, size_t size, reply_reader reader,
		struct reply **reply, struct error *error);
void reply_free(struct reply *reply);
DEFINE_CLEANUP(struct reply *, reply_free)

/* Zeroed memory that lives as long as the reply, or NULL. */
void *reply_alloc(struct reply *reply, size_t count, size_t size);
/* Never NULL: NULL, and a lack of memory, give "". */
const char *reply_copy(struct reply *reply, const char *text);
const char *reply_copy_bytes(struct reply *reply, const char *text, size_t length);
const char *reply_string(struct reply *reply, json_t *object, const char *key);
/* Those items of `array` that are strings. */
struct strings reply_strings(struct reply *reply, json_t *array);
const char *strings_at(const struct strings *strings, size_t index);

const struct cgperf_event *reply_event(const struct reply *reply, size_t index);
const struct cgperf_event *reply_find_event(const struct reply *reply, const char *key);

int object_load(const char *json, size_t length, json_t **root, struct error *error);
/* Counts stop at 2^63 - 1, as jansson's integers do. A cgroup's id may not, and is a string. */
bool value_to_u64(json_t *value, uint64_t *number);
/* 0 if it is missing. */
uint64_t object_u64(json_t *object, const char *key);

int events_read(struct reply *reply, json_t *events, struct error *error);
