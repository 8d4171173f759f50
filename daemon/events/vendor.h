/* SPDX-License-Identifier: MIT */
/* The names in CPU vendors' manuals, through libpfm4. They come after perf's tables. */
#pragma once

#include "events/draft.h"

/* [MODEL::]EVENT[.UMASK…], in any case, with ":" or ".". One of another CPU is unsupported. */
int vendor_event_resolve(struct event_draft *draft, const char *name);

/* Encodes it for one PMU and adds no part, or marks it unsupported. It cannot fail. */
int vendor_event_encode(struct event_draft *draft, const char *name, const struct pmu *pmu,
			struct perf_event_attr *attr);

/* Lists this CPU's names, in lower case as perf does, with their descriptions. */
int vendor_event_each(name_visitor visit, void *userdata);
