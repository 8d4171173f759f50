/* SPDX-License-Identifier: MIT */
/*
 * The attributes of the ring engine's events. They are built in the privileged helper, and let the
 * daemon learn counts, cgroup ids and cgroup paths: no address, register or process id.
 *
 *   COUNTER_RING_LEADER  cgroup-switches, which samples its group and the outgoing cgroup at each
 *                        count. It starts disabled.
 *   COUNTER_RING_EVENT   a configured event, as a member of such a group.
 *   COUNTER_RING_PROBE   a timer that samples the running cgroup, once its period is shortened.
 *   COUNTER_RING_NAMES   reports the id and the path of each new cgroup.
 */
#pragma once

#include "counters/counter.h"

/* A request's `argument` is the number of bytes in the ring that wake its reader, and these. */
#define RING_PINNED (UINT32_C(1) << 31)
#define RING_EXCLUSIVE (UINT32_C(1) << 30)
#define RING_WATERMARK_MAX (RING_EXCLUSIVE - 1)

/* The probe's period while it is not wanted. */
#define RING_PROBE_NEVER_NS (UINT64_C(1) << 60)

/* -EINVAL for a request that the ring engine would not make. */
int ring_attr_build(const struct counter_request *request, struct perf_event_attr *attr);
