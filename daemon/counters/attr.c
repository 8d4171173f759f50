/* SPDX-License-Identifier: MIT */
/*
 * The attributes for each role. They are built in the privileged helper, and let the daemon learn
 * counts, cgroup ids and cgroup paths: no address, register or process id.
 */
#include "counters/counter.h"

static void build_event(const struct counter_request *request, struct perf_event_attr *attr)
{
	*attr = request->spec->parts[request->part].attr;
	/* Only a leader may be pinned, or exclusive. */
	attr->pinned &= request->group_fd < 0;
	attr->exclusive &= request->group_fd < 0;
	attr->exclude_guest |= !!(request->argument & COUNTER_HOST_ONLY);
	attr->disabled = !!(request->argument & COUNTER_DISABLED);
	/* No exec enables a CPU's event, but Arm then checks that the whole group fits. */
	attr->enable_on_exec = attr->disabled;
}

static void build_own(const struct counter_request *request, struct perf_event_attr *attr)
{
	*attr = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.watermark = true,
		.wakeup_watermark = request->argument & RING_WATERMARK_MAX,
	};
	if (request->role == COUNTER_RING_LEADER) {
		attr->config = PERF_COUNT_SW_CGROUP_SWITCHES;
		attr->sample_period = 1;
		attr->sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_CGROUP;
		attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
		attr->disabled = true;
		attr->pinned = !!(request->argument & RING_PINNED);
		attr->exclusive = !!(request->argument & RING_EXCLUSIVE);
	} else if (request->role == COUNTER_RING_PROBE) {
		attr->sample_period = RING_PROBE_NEVER_NS;
		attr->sample_type = PERF_SAMPLE_CGROUP;
	} else if (request->role == COUNTER_RING_NAMES) {
		attr->config = PERF_COUNT_SW_DUMMY;
		attr->cgroup = true;
		/*
		 * The kernel offers cgroup records only to events that ask for some other side-band
		 * record too. This flag passes for that, and selects nothing by itself.
		 */
		attr->comm_exec = true;
	}
}

int counter_attr_build(const struct counter_request *request, struct perf_event_attr *attr)
{
	bool member = request->role == COUNTER_RING_EVENT;
	bool configured = member || request->role == COUNTER_EVENT;

	if (request->role >= COUNTER_ROLES || (configured && !request->spec))
		return -EINVAL;
	if (request->role != COUNTER_EVENT &&
	    (request->cgroup_fd >= 0 || member != (request->group_fd >= 0)))
		return -EINVAL;
	if (configured)
		build_event(request, attr);
	else
		build_own(request, attr);
	attr->size = sizeof(*attr);
	attr->read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return 0;
}
