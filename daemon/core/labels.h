/* SPDX-License-Identifier: MIT */
/* Labels that a cgroup's path gives away: its unit, container, pod, VM or job. */
#pragma once

#include "common/error.h"

struct label {
	const char *name;  /* valid in Prometheus, and never the name of another field of a row */
	const char *value; /* printable UTF-8, never empty */
};

/* One allocation, strings included: release it with free(). Each name stands once. */
struct labels {
	size_t count;
	struct label items[];
};

struct label_rules;

/* The built-in rules. NULL if out of memory. */
struct label_rules *label_rules_new(void);
void label_rules_free(struct label_rules *rules);

/* `path` is as printed in snapshots. NULL if out of memory. */
struct labels *labels_from_path(const struct label_rules *rules, const char *path);
