/* SPDX-License-Identifier: MIT */
/* The requests that `why` makes. */
#pragma once

#include "options/options.h"
#include "why/findings.h"

/* Clear `replies` even if it fails. */
int ask_daemon(struct cgperf_client *client, const struct options *options, struct replies *replies,
	       struct error *error);

/* About a cgroup, a group, or with neither the whole host. */
struct question {
	const char *cgroup;
	const struct query_list *labels; /* "label=NAME=VALUE", for each of `group_by` */
	const char *group_by;
	const char *name;		    /* to call it by */
	const struct cgperf_snapshot *span; /* a short one is made longer, at its start */
};

/*
 * The same from only the largest waits and the worst-hit rows. For a cgroup there is no `host`, so
 * the names must come from the waits.
 */
int ask_briefly(struct cgperf_client *client, const struct question *question,
		struct replies *replies, struct error *error);

/* The largest waits of the cgroup or group as a whole: its own, or with `holders` those behind it.
 */
int ask_for_pairs(struct cgperf_client *client, const struct question *question,
		  const struct replies *replies, bool holders, struct cgperf_waits **waits,
		  struct error *error);
