/* SPDX-License-Identifier: MIT */
#include "engine/bpf/overhead.h"

/* A CPU reads its own counter in a fifth of this, and no hypervisor is as quick. */
#define SLOW_READ_NS 500
#define QUICK_READ_NS 400 /* between the two, the verdict stays as it is */

#define SLOW_READS_PPM 10000
#define MARK_NS (5 * NS_PER_S)

void overhead_init(struct overhead *overhead, const struct program *program, uint64_t setting_ppm)
{
	overhead->setting_ppm = setting_ppm;
	overhead->call = program_time_calls(program);
	overhead->marks[0].time_ns = overhead->marks[1].time_ns = now_ns(CLOCK_MONOTONIC);
}

void overhead_forget_reads(struct overhead *overhead)
{
	memset(overhead->read_ns, 0, sizeof(overhead->read_ns));
}

void overhead_note_reads(struct overhead *overhead, const struct bpf_cpu *cpu)
{
	const struct event_specs *specs = cpu->counters.specs;
	uint32_t slowest_ns = 0;

	for (size_t i = 0; i < specs->count; i++) {
		int source = cpu->map.sources[i];
		uint32_t *known_ns = &overhead->read_ns[i];

		if (source != NO_SOURCE && cpu->state->read_ns[source]) {
			uint32_t ns =
				count_since(cpu->state->read_ns[source], overhead->call.clock_ns)
					?: 1;

			*known_ns = *known_ns ? (3 * *known_ns + ns + 2) / 4 : ns;
		}
		if (!specs->specs[i].software)
			slowest_ns = MAX(slowest_ns, *known_ns);
	}
	overhead->reads_are_slow =
		slowest_ns >= (overhead->reads_are_slow ? QUICK_READ_NS : SLOW_READ_NS);
}

uint32_t overhead_limit_ppm(const struct overhead *overhead)
{
	if (overhead->setting_ppm == MAX_OVERHEAD_AUTO)
		return overhead->reads_are_slow ? SLOW_READS_PPM : 0;
	return (uint32_t)overhead->setting_ppm;
}

/* A timed run has one reading of the clock in it, and lacks the kernel's call. */
static uint64_t time_in_hooks(const struct overhead *overhead, const struct program *program)
{
	uint64_t ns = 0, runs = 0;

	for (unsigned cpu = 0; cpu < program->cpu_limit; cpu++) {
		runs += __atomic_load_n(&program->cpus[cpu].timing.runs, __ATOMIC_RELAXED);
		ns += __atomic_load_n(&program->cpus[cpu].timing.ns, __ATOMIC_RELAXED);
	}
	return overhead->flush_ns +
	       count_since(ns + runs * overhead->call.call_ns, runs * overhead->call.clock_ns);
}

static double recent_share(struct overhead *overhead, struct overhead_mark now, unsigned cpus)
{
	struct overhead_mark *marks = overhead->marks;

	if (now.time_ns - marks[1].time_ns >= MARK_NS) {
		marks[0] = marks[1];
		marks[1] = now;
	}
	return (double)count_since(now.hooks_ns, marks[0].hooks_ns) /
	       (double)(now.time_ns - marks[0].time_ns) / MAX(cpus, 1);
}

void overhead_report(struct overhead *overhead, const struct program *program, unsigned cpus,
		     struct status *status)
{
	struct overhead_mark now = { now_ns(CLOCK_MONOTONIC), time_in_hooks(overhead, program) };
	struct stats *stats = &status->stats;
	uint64_t switches = 0;

	for (unsigned cpu = 0; cpu < program->cpu_limit; cpu++)
		switches += __atomic_load_n(&program->cpus[cpu].switches, __ATOMIC_RELAXED);
	stats_fraction(stats, "overhead", "share", recent_share(overhead, now, cpus),
		       "The part of the counted CPUs' time that the hooks have taken lately.");
	stats_counter(stats, "overhead", "hooks_ns", now.hooks_ns,
		      "The time that the hooks have taken, estimated from a sample of their runs.");
	stats_counter(stats, "overhead", "switches", switches,
		      "Context switches that the hooks have seen.");
	stats_gauge(
		stats, "overhead", "slow_reads", overhead->reads_are_slow,
		"1 if a hardware counter is as slow to read as one that a hypervisor emulates.");
	stats_fraction(stats, "overhead", "limit", overhead_limit_ppm(overhead) / 1e6,
		       "The part of a CPU that hardware reads at switches may take; 0 for any.");
	memcpy(status->read_ns, overhead->read_ns, sizeof(status->read_ns));
}
