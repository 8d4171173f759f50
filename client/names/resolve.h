/* SPDX-License-Identifier: MIT */
/* Lets every command take a name, such as "redis.service", for a cgroup. */
#pragma once

#include "names/name-index.h"
#include "options/options.h"

/* Adds what chooses, as one span, the intervals that a command is about. */
int choose_whole_time(struct query_list *query, struct cgperf_client *client,
		      const struct options *options, struct error *error);

/* Adds the rows that `query` chooses. */
int fetch_names(struct cgperf_client *client, const struct query_list *query,
		struct name_index *names, struct error *error);

bool query_has_names(const struct query_list *query);
/* Finishes `names`, and puts its path in place of each name, quoted if it will be read as a glob.
 */
int query_resolve(struct query_list *query, struct name_index *names, bool as_glob,
		  struct error *error);

/* Resolves the options' query, among the cgroups of the command's time. Complains if it fails. */
int resolve_cgroups(struct options *options, struct cgperf_client *client);
