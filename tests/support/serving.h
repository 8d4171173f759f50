/* SPDX-License-Identifier: MIT */
/* The real server on real sockets, in one thread, with intervals that end when the test says. */
#pragma once

#include "sample.h"
#include "server/private.h"
#include "unit.h"

#define MAX_CLIENTS 16
#define KEPT 10

extern sd_event *loop;
extern struct sample *sample;
extern struct server *server;
extern struct text received;
extern size_t partial_count; /* how often the backend was asked for the interval in progress */

void serving_set_up(void);
void serving_tear_down(void);

/* Has the backend answer one of those calls. */
void finish(size_t call);

/* Runs the loop until it has nothing to do at once. It would not return if the server spun. */
void settle(void);

#define run_until(condition) \
	while (!(condition)) \
	ck_assert_int_ge(sd_event_run(loop, 1000), 0)

void tick(unsigned times);

/* Enough that one snapshot does not fit in a socket's buffer. */
void add_many_cgroups(void);

int connect_to(enum listener_kind kind);

/* HTTP/1.0, so that replies come without chunks and end with the connection. */
int ask(const char *target);

/* Returns what arrives until `awaited` has, or until the end of the file if that is NULL. */
const char *receive(int fd, const char *awaited);
const char *get(const char *target);

#define assert_has(reply, part) ck_assert_msg(strstr(reply, part), "%.2000s", received.data)
