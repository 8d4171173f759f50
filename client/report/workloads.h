/* SPDX-License-Identifier: MIT */
/* A workload is what the charts tell apart: a pod, a service, or a group of --group-by. */
#pragma once

#include "util/handles.h"

struct workloads {
	char **names; /* in the order of strcmp(). A workload is an index of this. */
	size_t count;
	struct workload_member *members;
	size_t member_count;
};

void workloads_clear(struct workloads *workloads);

/* Each cgroup is of its pod, or else its container, machine, job or unit, or else stands alone. */
int workloads_from_rows(struct workloads *workloads, const struct cgperf_snapshot *host);
/* For a snapshot that is grouped by "cgroup" too. The first `label_count` labels make the name. */
int workloads_from_groups(struct workloads *workloads, const struct cgperf_snapshot *host,
			  size_t label_count);

/* A cgroup that a summary has folded is of its ancestor's workload. -ENOENT if it has none. */
int workloads_find(const struct workloads *workloads, const char *path);
