/* SPDX-License-Identifier: MIT */
/* Labels that a cgroup's path gives away: its unit, container, pod, VM or job. */
#pragma once

#include "common/error.h"
#include "labels/names.h"

#define LABEL_NAME_MAX 64
#define LABEL_NAMES_MAX 64
#define LABEL_RULES_MAX 512

struct label {
	const char *name;  /* valid in Prometheus, and never the name of another field of a row */
	const char *value; /* printable UTF-8, never empty */
};

/* One allocation, strings included: release it with free(). Each name stands once. */
struct labels {
	size_t count;
	struct label items[];
};

/* NULL if it is not among them. */
const char *labels_value(const struct labels *labels, const char *name);
size_t labels_size(const struct labels *labels);

/* Ends with an entry that has no name. */
extern const struct builtin_label_rule {
	const char *name, *text;
} builtin_label_rules[];

struct label_rules;

/* The built-in rules. NULL if out of memory. */
struct label_rules *label_rules_new(void);
void label_rules_free(struct label_rules *rules);
DEFINE_CLEANUP(struct label_rules *, label_rules_free)

/*
 * Adds the rule `PATTERN [NAME=VALUE]...` after all others, and removes an earlier one of the same
 * name. Empty text only removes. Fails with -EINVAL or -ENOMEM.
 */
int label_rules_define(struct label_rules *rules, const char *name, const char *text,
		       struct error *error);

/* `path` is as printed in snapshots. NULL if out of memory. */
struct labels *labels_from_path(const struct label_rules *rules, const char *path);

/* The label that each kind of name becomes. */
extern const char *const name_labels[NAME_KINDS];

/* These two also give NULL if out of memory. */
struct labels *labels_from_names(const struct names *names);

/* All of `labels`, and those of `more` whose names they lack. */
struct labels *labels_join(const struct labels *labels, const struct labels *more);

/* Fails with -EINVAL, and lists the labels, unless a rule or a runtime can give this one. */
int label_check_known(const struct label_rules *rules, const char *name, struct error *error);
