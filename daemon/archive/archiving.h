/* SPDX-License-Identifier: MIT */
/*
 * The serving thread's side of the archive. One thread writes it and another reads it, so nothing
 * here waits for the disk, but at the start and at the end.
 */
#pragma once

#include <systemd/sd-event.h>

#include "archive/reach.h"
#include "archive/walk.h"
#include "helper/helper.h"
#include "history/history.h"

struct archiving;

/* Locks the directory. It fails only if another daemon has that; other trouble may pass. */
int archiving_new(const char *path, struct helper *helper, struct archiving **archiving,
		  struct error *error);

/* `json` has the archive's settings, and is copied. */
int archiving_configure(struct archiving *archiving, const struct archive_limits *limits,
			uint64_t interval_ns, const char *json);

/* Starts the threads, which get the privileges of the caller's. It must be configured. */
int archiving_start(struct archiving *archiving, sd_event *loop, const struct history *history);

/* The history has a new interval. */
void archiving_tick(struct archiving *archiving, const struct author *author);

/* As fetcher_post(). */
void archiving_read(struct archiving *archiving, struct walk *walk,
		    void (*done)(void *request, struct walk *walk), void *request);

/* It lives as long as the archiving, and follows it. */
const struct reach *archiving_reach(const struct archiving *archiving);

void archiving_describe(struct archiving *archiving, struct status *status);

/* Writes what is left and ends the reads, unless the disk takes too long. Before the history goes.
 */
void archiving_stop(struct archiving *archiving);

void archiving_free(struct archiving *archiving);
DEFINE_CLEANUP(struct archiving *, archiving_free)
