/* SPDX-License-Identifier: MIT */
/*
 * What all replies share: their text, their events, and the memory of their typed form. The nodes
 * that this is read from are then dropped.
 */
#pragma once

#include "cgperf/nodes.h"

/* Both are four times what the daemon allows. They bound the memory that one row can claim. */
#define REPLY_EVENTS_MAX 256
#define REPLY_METRICS_MAX 256

/* The typed form may take this many times the size of its text, and a little more. */
#define REPLY_GROWTH_MAX 32

struct cgperf_event {
	const char *key, *name, *unit, *reason, *note, *status_name;
	enum cgperf_event_status status;
	double scale, running;
	bool system_only;
	size_t key_length;
};

struct strings {
	const char **items;
	size_t count;
};

struct metric_name {
	const char *text;
	size_t length;
};

struct reply {
	char *json;
	struct cgperf_event *events;
	size_t event_count;
	struct metric_name metrics[REPLY_METRICS_MAX];
	size_t metric_count;

	struct block *blocks;
	size_t allowance; /* for more of them */
	int failure; /* -ENOMEM or -EMSGSIZE. It sticks, so that it is checked once, at the end */
};

/* Fills in the object that starts with `reply`. */
typedef int (*reply_reader)(struct reply *reply, const struct node *root, struct error *error);

/* Makes an object of `size` bytes that starts with a reply, and has `reader` complete it. */
int reply_parse(const char *json, size_t length, bool hollow, size_t size, reply_reader reader,
		struct reply **reply, struct error *error);
void reply_free(struct reply *reply);
DEFINE_CLEANUP(struct reply *, reply_free)

/* Zeroed memory that lives as long as the reply, or NULL. */
void *reply_alloc(struct reply *reply, size_t count, size_t size);
/* Never NULL: what is no string, and a lack of memory, give "". */
const char *reply_copy(struct reply *reply, const char *text, size_t length);
const char *reply_text(struct reply *reply, const struct node *node);
const char *reply_key(struct reply *reply, const struct node *member);
const char *reply_string(struct reply *reply, const struct node *object, const char *key);
/* Those items of `array` that are strings. */
struct strings reply_strings(struct reply *reply, const struct node *array);
const char *strings_at(const struct strings *strings, size_t index);

const struct cgperf_event *reply_event(const struct reply *reply, size_t index);
const struct cgperf_event *reply_find_event(const struct reply *reply, const char *key);

int events_read(struct reply *reply, const struct node *events, struct error *error);
