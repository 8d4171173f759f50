/* SPDX-License-Identifier: MIT */
/*
 * The counting thread: it ticks, and runs commands for the serving thread. It shares nothing with
 * that thread but messages, so no client can hold it up.
 */
#pragma once

#include <stdatomic.h>

#include "base/mailbox.h"
#include "collect/collector.h"

/* An interval, whole or partial, with the counting thread's part of the status at that time. */
struct tick_result {
	struct message message;
	struct counting *counting;
	struct interval *interval;
	struct status status;
	struct tick_result *prev, *next;
};

void tick_result_free(struct tick_result *result);

enum command_kind {
	COMMAND_PARTIAL,	 /* sends the interval so far, as a tick result */
	COMMAND_COUNT_PROCESSES, /* `path` and `duration_ns` give `table` */
	COMMAND_RECONFIGURE,	 /* takes `specs` and `interval_ns`, and gives `events` */
};

/* It is the counting thread's from counting_send() until `done`, which follows its tick result. */
struct command {
	struct message message;
	enum command_kind kind;
	void (*done)(struct command *command);

	const char *path;
	const atomic_bool *abandoned; /* ends a process count early */
	uint64_t duration_ns, interval_ns;
	struct event_specs *specs;

	int result;
	struct error error;
	struct process_table *table;
	struct event_set *events;

	struct counting *counting;
	struct process_count *process_count;
	sd_event_source *timer;
	uint64_t began_ns;
	struct command *prev, *next;
};

/* The serving thread, in whose loop the two functions are called. */
struct counting_client {
	sd_event *loop;
	void (*take_result)(void *userdata, struct tick_result *result);
	void (*out_of_memory)(void *userdata); /* a tick has no result */
	void *userdata;
};

struct counting;

/* Takes `specs`, even on failure. Counts from now on, but does not tick until it is started. */
int counting_new(const struct collector_settings *settings, struct event_specs *specs,
		 const struct counting_client *client, struct counting **counting,
		 struct error *error);

/* These two are only for before counting_start(). */
struct collector *counting_collector(struct counting *counting);
void counting_describe(struct counting *counting, struct status *status);

int counting_start(struct counting *counting, uint64_t interval_ns);

/* Ends the interval and the thread, and finishes every command. Later ones fail at once. */
void counting_stop(struct counting *counting);
void counting_free(struct counting *counting);

void counting_send(struct counting *counting, struct command *command);
