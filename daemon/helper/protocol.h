/* SPDX-License-Identifier: MIT */
/* The messages between the main process and the privileged helper. */
#pragma once

#include <limits.h>

#include "counters/counter.h"

/*
 * Each of the main process's threads has a socket of its own, which a thread of its own answers.
 * So the counting thread never waits behind another, whatever that has asked for.
 */
enum channel {
	CHANNEL_SERVING,
	CHANNEL_COUNTING, /* for counters and cgroups only */
	CHANNEL_ARCHIVE,  /* for its directory only, which may take any time */
	CHANNELS,
};

enum helper_op {
	HELPER_OPEN_COUNTER,  /* with the group's descriptor and the cgroup's, each if flagged */
	HELPER_OPEN_CGROUP,   /* `name` in the cgroup whose descriptor comes along */
	HELPER_OPEN_SOCKET,   /* the configured one of the kind `argument` */
	HELPER_READ_CONFIG,   /* gives a file with the config and its events, then on offer */
	HELPER_SETTLE_CONFIG, /* the offer is taken if `argument` is 1, and otherwise withdrawn */
	HELPER_START_READER,  /* of names, in place of any earlier one; gives a socket to it */
	HELPER_OPEN_ARCHIVE,  /* the configured directory, which is made if need be */
	HELPER_QUIT,	      /* removes the sockets */
};

#define HELPER_FDS_MAX 2

#define HELPER_WITH_GROUP 1
#define HELPER_WITH_CGROUP 2

/* Sent only as far as the NUL that ends the name. */
struct helper_request {
	uint32_t op, flags;
	uint32_t role, part, cpu, argument;
	char name[PATH_MAX]; /* of the event, or in the cgroup */
};

/* Likewise. A descriptor comes along if the request was for one, and succeeded. */
struct helper_reply {
	int32_t result;
	struct error error;
};

struct helper_fds {
	int fds[HELPER_FDS_MAX];
	size_t count;
};

void helper_fds_close(struct helper_fds *fds);

int helper_send(int socket, const void *message, size_t size, const struct helper_fds *fds);

/*
 * Returns the message's size, or -EPIPE once the other side has gone. If descriptors were sent and
 * there was no room for them, `fds` is empty.
 */
ssize_t helper_receive(int socket, void *message, size_t size, struct helper_fds *fds);

/* The helper trusts nothing in a request until this has passed. */
bool helper_request_is_sound(const struct helper_request *request, size_t size, size_t fd_count);

/* Turns a sound request into one for a counter that `specs` allows. Fails with -EINVAL. */
int helper_request_counter(const struct helper_request *request, const struct helper_fds *fds,
			   const struct event_specs *specs, const struct cpu_list *cpus,
			   struct counter_request *counter);
