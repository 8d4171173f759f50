/* SPDX-License-Identifier: MIT */
/* Between an upgrade and its restart, the daemon is older than its client. */
#pragma once

#include "util/handles.h"

/* Such a daemon refuses the parameters that came later, such as `own` and `layout`. */
static inline bool is_first_release(const struct cgperf_status *status)
{
	return skip_prefix(cgperf_status_text(status, "version") ?: "", "0.1.");
}
