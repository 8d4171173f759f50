/* SPDX-License-Identifier: MIT */
/* What the daemon says about itself, in /v1/status and /metrics. */
#pragma once

#include "model/event.h"

enum statistic_kind {
	STATISTIC_GAUGE,
	STATISTIC_COUNTER,
	STATISTIC_FRACTION, /* a gauge, whose value is in billionths */
};

/* In JSON it is `section.name`. A name ending in `_ns` becomes seconds for Prometheus. */
struct statistic {
	const char *section, *name, *help; /* string literals */
	enum statistic_kind kind;
	uint64_t value;
	/* Of the archive, or NULL. It begins the name in JSON, and is a label for Prometheus. */
	const char *level;
};

#define STATS_MAX 128

struct stats {
	size_t count;
	struct statistic items[STATS_MAX];
};

void stats_add(struct stats *stats, struct statistic statistic);

#define stats_gauge(stats, section, name, value, help) \
	stats_add((stats),                             \
		  (struct statistic){ (section), (name), (help), STATISTIC_GAUGE, (value), NULL })
#define stats_counter(stats, section, name, value, help)                                     \
	stats_add((stats), (struct statistic){ (section), (name), (help), STATISTIC_COUNTER, \
					       (value), NULL })
#define stats_fraction(stats, section, name, value, help)                                     \
	stats_add((stats), (struct statistic){ (section), (name), (help), STATISTIC_FRACTION, \
					       (uint64_t)((value)*1e9 + 0.5), NULL })

#define WARNINGS_MAX 20

/* The pointers are borrowed, and hold until the event loop runs again. */
struct status {
	const char *engine;
	const char *engine_reason; /* why this one, and why not each before it */
	const char *cgroup_root;
	unsigned cgroup_version;
	const char *history_limit;     /* the one that decides how far back the history reaches */
	const char *archive_directory; /* NULL if there is no archive */
	uint64_t seq; /* of the latest interval, unless there is a snapshot of that */
	const struct event_set *events;
	uint32_t
		read_ns[EVENTS_MAX]; /* how long each one's counter takes to read; 0 if not known */
	const char *warnings[WARNINGS_MAX]; /* what an operator should know now */
	size_t warning_count;
	struct stats stats;
};

/* NULL is no warning. */
void status_warn(struct status *status, const char *warning);
