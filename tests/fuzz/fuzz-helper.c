/* SPDX-License-Identifier: MIT */
/* Whatever the main process sends, the helper grants only what the config allows. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "counters/counter.h"
#include "helper/protocol.h"

static const struct event_specs *allowed_events(void)
{
	static const struct event_sources sources = { .sysfs = "/sys" };
	static struct event_specs *specs;

	if (!specs && event_specs_parse("cs,{faults,migrations}", &sources, &specs, NULL) < 0)
		abort();
	return specs;
}

static void check_counter(const struct counter_request *counter, const struct cpu_list *cpus)
{
	const struct event_specs *specs = allowed_events();
	struct perf_event_attr attr;

	assert(cpu_list_has(cpus, counter->cpu));
	assert(!counter->spec ||
	       (counter->spec >= specs->specs && counter->spec < specs->specs + specs->count &&
		counter->part < counter->spec->part_count));
	if (counter->role == COUNTER_EVENT || counter_attr_build(counter, &attr) < 0)
		return;
	assert(attr.type == PERF_TYPE_SOFTWARE && !attr.inherit && !attr.mmap && !attr.comm &&
	       !attr.task);
	assert(!(attr.sample_type &
		 (PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
		  PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)));
}

/* The first byte gives the number of descriptors that come along. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct cpu_list cpus = { { 0x5 } };
	struct helper_fds fds = { { 100, 101 }, size ? data[0] % (HELPER_FDS_MAX + 1) : 0 };
	struct counter_request counter;
	struct helper_request request;

	if (size == 0 || size - 1 > sizeof(request))
		return 0;
	memset(&request, 'x', sizeof(request));
	memcpy(&request, data + 1, size - 1);
	if (!helper_request_is_sound(&request, size - 1, fds.count))
		return 0;
	assert(strlen(request.name) < size);
	assert(request.op != HELPER_OPEN_CGROUP || (fds.count == 1 && !strchr(request.name, '/')));
	if (request.op == HELPER_OPEN_COUNTER &&
	    helper_request_counter(&request, &fds, allowed_events(), &cpus, &counter) == 0)
		check_counter(&counter, &cpus);
	return 0;
}
