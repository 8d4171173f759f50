/* SPDX-License-Identifier: MIT */
/* What it takes, beside the blocks, to answer as the daemon does. An archive keeps it as JSON. */
#pragma once

#include "labels/labels.h"
#include "metrics/metric.h"

#define SETTINGS_BYTES_MAX ((size_t)16 << 20)
#define DEFINITION_BYTES_MAX 4096

struct definition {
	bool is_metric; /* or else a label rule */
	const char *name, *text;
};

struct archive_settings {
	char *host, *engine, *cgroup_root;
	unsigned cgroup_version;
	uint64_t interval_ns, long_wait_ns;
	struct event_set *events; /* those counted now */

	struct label_rules *rules;
	struct metric_set *metrics;
};

/* The last two members are made by `definitions`, in order. NULL if out of memory. */
char *archive_settings_write(const struct archive_settings *known,
			     const struct definition *definitions, size_t count);

/* Start from zeros, and clear them even if this fails. The text is not trusted. */
int archive_settings_read(const char *json, struct archive_settings *known, struct error *error);
void archive_settings_clear_at(struct archive_settings *known);
