/* SPDX-License-Identifier: MIT */
/* What the daemon says about itself, in /v1/status and /metrics. */
#pragma once

#include "core/event.h"

enum figure_kind {
	FIGURE_GAUGE,
	FIGURE_COUNTER,
};

/* In JSON it is `section.name`. A name ending in `_ns` becomes seconds for Prometheus. */
struct figure {
	const char *section, *name, *help; /* string literals */
	enum figure_kind kind;
	uint64_t value;
};

#define FIGURES_MAX 96

struct figures {
	size_t count;
	struct figure items[FIGURES_MAX];
};

void figures_add(struct figures *figures, struct figure figure);

#define figures_gauge(figures, section, name, value, help) \
	figures_add((figures), (struct figure){ (section), (name), (help), FIGURE_GAUGE, (value) })
#define figures_counter(figures, section, name, value, help) \
	figures_add((figures),                               \
		    (struct figure){ (section), (name), (help), FIGURE_COUNTER, (value) })

#define WARNINGS_MAX 8

/* The pointers are borrowed, and hold until the event loop runs again. */
struct status {
	const char *engine;
	const char *engine_reason; /* why this one, and why not each before it */
	const char *cgroup_root;
	unsigned cgroup_version;
	const struct event_set *events;
	const char *warnings[WARNINGS_MAX]; /* what an operator should know now */
	size_t warning_count;
	struct figures figures;
};

/* NULL is no warning. */
void status_warn(struct status *status, const char *warning);
