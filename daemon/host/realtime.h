/* SPDX-License-Identifier: MIT */
/*
 * Real-time tasks that can keep the kernel's own threads off a CPU. To attach a hook or close a
 * counter, the kernel waits for such threads, and no signal ends that wait.
 */
#pragma once

#include "common/error.h"

#define REALTIME_CURE                                                                         \
	"start and stop cgperfd while no real-time task spins, or leave ordinary tasks some " \
	"time on each CPU"

struct realtime {
	const char *unthrottled_by; /* the setting that lets them have a whole CPU, or NULL */
	pid_t spinner;		    /* then, a thread that does so now, or 0 */
	unsigned cpu;		    /* the spinner's */
};

/* `sysfs` and `proc` are normally "/sys" and "/proc". It watches a suspect for 100 ms. */
struct realtime realtime_examine(const char *sysfs, const char *proc);

/* -EBUSY, and what to say, if there is a spinner. */
int realtime_check(const struct realtime *realtime, struct error *error);
