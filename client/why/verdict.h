/* SPDX-License-Identifier: MIT */
/* The decision: what held a cgroup up. docs/why.md explains each threshold. */
#pragma once

#include "why/facts.h"

/* It was held up if its delay is this much of the time that it ran, and of the window. */
#define DELAY_OF_RUN_MIN 0.10
#define DELAY_OF_WINDOW_MIN 0.02
/* Of stalls, which are throttling, I/O and long waits, a smaller part of the window is enough. */
#define STALLS_OF_WINDOW_MIN 0.005
/* A cause beside the largest is mentioned if it has this share of the delay. */
#define ALSO_SHARE_MIN 0.20
/* Against the time before, these count as a fall, if it used enough CPU to tell. */
#define CPUS_FELL_TO 0.70
#define IPC_FELL_TO 0.80
#define COMPARED_CPUS_MIN 0.01

enum cause {
	CAUSE_NEIGHBOUR,
	CAUSE_LIMIT,
	CAUSE_ITSELF,
	CAUSE_IO,
	CAUSE_UNNAMED, /* waits behind "other" and "unknown" */
	CAUSE_NONE,
	CAUSE_UNMEASURED, /* none was found, but not all could be looked for */
};

#define DELAY_CAUSES CAUSE_NONE

struct verdict {
	enum cause cause;
	double by_cause_ns[DELAY_CAUSES], delay_ns; /* the parts of the delay, and their sum */
	bool also[DELAY_CAUSES];
	bool cpus_fell, ipc_fell;
};

struct verdict verdict_judge(const struct facts *facts);

static inline bool verdict_is_held_up(const struct verdict *verdict)
{
	return verdict->cause < DELAY_CAUSES;
}
