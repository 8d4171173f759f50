/* SPDX-License-Identifier: MIT */
/* The checks of the PMU and the CPUs. */
#include <inttypes.h>

#include "collect/plausible.h"
#include "doctor/exam.h"

#define HIGH_OVERHEAD 0.05

void check_pmu(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->core_pmus[0])
		ok(exam, "hardware events are counted by %s", facts->core_pmus);
	else
		warn(exam,
		     "in a virtual machine, turn on the virtual PMU (QEMU: -cpu host,pmu=on), or "
		     "choose an instance type that has one",
		     "no hardware PMU: software events and tracepoints work, cycles do not");
}

void check_pmu_counts(struct exam *exam, const struct doctor_facts *facts)
{
	const struct rate_sample *rate = &facts->rate;

	if (rate->event[0])
		exam_report(exam, rate->plausible ? FINDING_OK : FINDING_WARN,
			    rate->plausible ? NULL : IMPLAUSIBLE_PMU_CURE,
			    "%" PRIu64 " %s in %" PRIu64 " ms on a busy CPU %u: %s", rate->count,
			    rate->event, rate->ns / NS_PER_MS, rate->cpu,
			    rate->plausible ? "plausible"
					    : "implausible, so trust no hardware event");
}

void check_counters(struct exam *exam, const struct doctor_facts *facts)
{
	const struct counter_census *census = &facts->counters;

	if (!facts->core_pmus[0] || facts->realtime.spinner)
		return;
	if (facts->perf_failure)
		warn(exam, "run as root", "the free counters could not be counted");
	else if (census->free >= census->needed)
		ok(exam, "%u of %u general counters are free, and the events need %u", census->free,
		   census->total, census->needed);
	else if (census->free == 0)
		warn(exam, "stop the programs that pin counters; the firmware may hold some too",
		     "0 of %u general counters are free: hardware events will be starved",
		     census->total);
	else
		warn(exam, "for exact counts, name fewer hardware events or free some counters",
		     "%u of %u general counters are free, and the events need %u: counts will be "
		     "scaled",
		     census->free, census->total, census->needed);
}

void check_nmi_watchdog(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->nmi_watchdog <= 0)
		ok(exam, "off");
	else if (facts->core_pmus[0] && facts->counters.free < facts->counters.needed)
		warn(exam, "sysctl kernel.nmi_watchdog=0",
		     "on: it holds a counter on each CPU, which the events could use");
	else
		ok(exam, "on, and the events do not need the counter that it holds");
}

#define READ_TAKES "a read of %s takes %u ns"

void check_reads(struct exam *exam, const struct doctor_facts *facts)
{
	const struct overhead_sample *sample = &facts->overhead;

	if (!sample->slowest_event[0])
		return;
	if (!sample->slow_reads)
		ok(exam, READ_TAKES ", and no hardware event is slower", sample->slowest_event,
		   sample->slowest_read_ns);
	else if (sample->limit > 0)
		warn(exam,
		     "name fewer hardware events, or raise max_overhead to pay for exact counts",
		     READ_TAKES ", as on a virtual PMU: past %g%% of a CPU, the cgroups' hardware "
				"counts will be scaled",
		     sample->slowest_event, sample->slowest_read_ns, 100 * sample->limit);
	else
		warn(exam, "name fewer hardware events, or set max_overhead",
		     READ_TAKES
		     ", as on a virtual PMU, and nothing limits what switches pay for it",
		     sample->slowest_event, sample->slowest_read_ns);
}

void check_overhead(struct exam *exam, const struct doctor_facts *facts)
{
	const struct overhead_sample *sample = &facts->overhead;
	double share;

	if (sample->cpu_ns == 0)
		return;
	if (sample->hooks_ns == 0) {
		ok(exam, "the host is too quiet for the hooks to be timed");
		return;
	}
	share = (double)sample->hooks_ns / (double)sample->cpu_ns;
	exam_report(
		exam, share > HIGH_OVERHEAD ? FINDING_WARN : FINDING_OK,
		share > HIGH_OVERHEAD
			? "name fewer events; for hardware ones, a lower max_overhead helps too"
			: NULL,
		"the hooks take about %.2g%% of the CPUs' time, at %.0f switches a second on each",
		100 * share, 1e9 * (double)sample->switches / (double)sample->cpu_ns);
}

void check_mediated_pmu(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->mediated_pmu && facts->guest_events > 0)
		warn(exam,
		     "give each hardware event the modifier H, as in cycles:H, or load KVM with "
		     "enable_mediated_pmu=0",
		     "KVM's mediated PMU is on: while %u of the events count inside guests, no "
		     "guest that has a PMU can be created",
		     facts->guest_events);
	else if (facts->mediated_pmu)
		ok(exam, "KVM's mediated PMU is on, and no hardware event counts inside guests");
}

void check_isolated_cpus(struct exam *exam, const struct doctor_facts *facts)
{
	struct cpu_list disturbed = facts->cpus, others = facts->cpus;
	char text[2][CPU_LIST_TEXT_SIZE];

	cpu_list_intersect(&disturbed, &facts->isolated);
	cpu_list_subtract(&others, &facts->isolated);
	if (cpu_list_count(&disturbed) > 0)
		warn(exam,
		     "if their latency matters more than their counts, leave them out of cpus",
		     "CPUs %s are isolated or nohz_full, and counting interrupts them at each "
		     "tick; "
		     "the others are %s",
		     cpu_list_format(&disturbed, text[0]),
		     cpu_list_count(&others) ? cpu_list_format(&others, text[1]) : "left out");
	else if (cpu_list_count(&facts->isolated) > 0)
		ok(exam, "CPUs %s are isolated or nohz_full, and are left alone",
		   cpu_list_format(&facts->isolated, text[0]));
}

void check_realtime(struct exam *exam, const struct doctor_facts *facts)
{
	struct error error;

	if (realtime_check(&facts->realtime, &error) < 0)
		warn(exam, REALTIME_CURE, "%s", error.text);
	else if (facts->realtime.unthrottled_by)
		warn(exam, REALTIME_CURE,
		     "throttling is off (%s): a real-time task that never sleeps would block the "
		     "daemon's start and stop, though none is in sight",
		     facts->realtime.unthrottled_by);
}
