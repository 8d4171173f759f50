/* SPDX-License-Identifier: MIT */
#include "counters/ring-attr.h"

#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

static struct perf_event_attr software_attr(uint64_t config, uint32_t argument)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.read_format = READ_TIMES,
		.watermark = true,
		.wakeup_watermark = argument & RING_WATERMARK_MAX,
	};
}

static int build_leader(const struct counter_request *request, struct perf_event_attr *attr)
{
	*attr = software_attr(PERF_COUNT_SW_CGROUP_SWITCHES, request->argument);
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_CGROUP;
	attr->read_format |= PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	attr->disabled = true;
	attr->pinned = !!(request->argument & RING_PINNED);
	attr->exclusive = !!(request->argument & RING_EXCLUSIVE);
	return 0;
}

static int build_probe(struct perf_event_attr *attr)
{
	*attr = software_attr(PERF_COUNT_SW_CPU_CLOCK, 0);
	attr->sample_period = RING_PROBE_NEVER_NS;
	attr->sample_type = PERF_SAMPLE_CGROUP;
	return 0;
}

static int build_names(const struct counter_request *request, struct perf_event_attr *attr)
{
	*attr = software_attr(PERF_COUNT_SW_DUMMY, request->argument);
	attr->cgroup = true;
	/*
	 * The kernel offers cgroup records only to events that ask for some other side-band record
	 * too. This flag passes for that, and selects nothing by itself.
	 */
	attr->comm_exec = true;
	return 0;
}

static int build_member(const struct counter_request *request, struct perf_event_attr *attr)
{
	if (!request->spec || request->part >= request->spec->part_count || request->group_fd < 0)
		return -EINVAL;
	*attr = request->spec->parts[request->part].attr;
	attr->size = sizeof(*attr);
	attr->read_format = READ_TIMES;
	/* Only a leader may have these. */
	attr->pinned = false;
	attr->exclusive = false;
	return 0;
}

int ring_attr_build(const struct counter_request *request, struct perf_event_attr *attr)
{
	if (request->cgroup_fd >= 0)
		return -EINVAL;
	if (request->role == COUNTER_RING_EVENT)
		return build_member(request, attr);
	if (request->group_fd >= 0)
		return -EINVAL;

	switch (request->role) {
	case COUNTER_RING_LEADER:
		return build_leader(request, attr);
	case COUNTER_RING_PROBE:
		return build_probe(attr);
	case COUNTER_RING_NAMES:
		return build_names(request, attr);
	default:
		return -EINVAL;
	}
}
