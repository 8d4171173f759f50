/* SPDX-License-Identifier: MIT */
/* The main process's side of the privileged helper. */
#pragma once

#include "base/listener-kind.h"
#include "config/config.h"
#include "helper/protocol.h"

struct helper;

/* Takes the sockets, even on failure. */
struct helper *helper_new(pid_t pid, const int sockets[CHANNELS]);

/* Has it remove the sockets that it made, and waits for it to end. */
void helper_free(struct helper *helper);
DEFINE_CLEANUP(struct helper *, helper_free)

/* Hangs up when the helper has died, or has failed to answer in time. Not for reading. */
int helper_socket(const struct helper *helper);

/* Each is for one thread. The functions that take no channel use the serving thread's. */
struct helper_channel *helper_channel(struct helper *helper, enum channel channel);

/* These return a descriptor or a negative errno. The first two fit the two openers. */
int helper_open_counter(void *channel, const struct counter_request *request);
int helper_open_cgroup(void *channel, int directory, const char *name);
int helper_open_archive(struct helper_channel *channel, struct error *error);
int helper_open_socket(struct helper *helper, enum listener_kind kind, struct error *error);
int helper_start_reader(struct helper *helper);

/*
 * The config as the files have it now, and its events, which the caller frees even after a failure.
 * They can be opened until the config is settled as not taken.
 */
int helper_read_config(struct helper *helper, struct config **config, struct event_specs **specs,
		       struct error *error);
void helper_settle_config(struct helper *helper, bool taken);
