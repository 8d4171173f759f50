/* SPDX-License-Identifier: MIT */
/* How a process gives up its privilege: nearly all at once, and the rest when it can. */
#pragma once

#include <pwd.h>

#include "common/error.h"

/* The user of that name, or NULL; or the default for no name. The next call overwrites it. */
const struct passwd *privilege_user(const char *name);

/* While that is still allowed: the limits on descriptors and on locked memory. */
void privilege_raise_limits(void);

/*
 * Leaves root for `user`, or by default for cgperf or nobody, keeping only CAP_BPF and CAP_PERFMON
 * to load the hooks. Capabilities are per thread, so there must be only one.
 */
int privilege_drop_most(const char *user, struct error *error);

/* The same, keeping only CAP_DAC_READ_SEARCH. */
int privilege_keep_reading(const char *user, struct error *error);

/* Drops those too, but for CAP_BPF if `uses_bpf` and the kernel denies every bpf() without it. */
int privilege_drop_rest(bool uses_bpf, struct error *error);
