/* SPDX-License-Identifier: MIT */
#include "engine/bpf/rest.h"

#include "engine/bpf/cpu.h"

/* What interrupts add to a resting CPU's hardware counters comes this late at most. */
#define HARDWARE_REST_MAX_NS (10 * NS_PER_S)

/* For cycles, that is a three-thousandth of a busy CPU's. */
#define QUIET_NS_PER_COUNT 1000

static bool has_hardware(const struct bpf_cpu *cpu)
{
	return cpu->plan.cheap_sources < cpu->plan.source_count;
}

bool rest_try(struct bpf_cpu *cpu, const struct flush_request *request)
{
	uint64_t checked_ns = now_ns(CLOCK_MONOTONIC);
	uint64_t idle_ns = now_ns(CLOCK_MONOTONIC_RAW) - cpu->rest.flushed_ns;
	struct cpu_state *state = cpu->state;

	if (!cpu->rest.is_quiet || cpu->replanned || state->by_process != request->by_process ||
	    (has_hardware(cpu) && idle_ns > HARDWARE_REST_MAX_NS) || idle_ns <= cpu->rest.ns ||
	    state->flushed_owner != ID_IDLE ||
	    __atomic_load_n(&state->switches, __ATOMIC_RELAXED) != state->flushed_switches ||
	    !program_finds_idle(cpu->program, cpu->number))
		return false;
	/* Its bank is empty, so it is far from spilling. */
	__atomic_store_n(&state->spill_table, request->spill_table, __ATOMIC_RELAXED);
	__atomic_store_n(&state->rested_ns, checked_ns, __ATOMIC_RELAXED);
	cpu->rest.due_ns = idle_ns - cpu->rest.ns;
	cpu->flushed = true;
	return true;
}

bool rest_enter(struct bpf_cpu *cpu, struct ledger *ledger)
{
	struct reading readings[EVENTS_MAX] = { 0 };
	uint64_t ns = cpu->rest.due_ns;

	if (ns == 0)
		return false;
	for (size_t i = 0; i < cpu->map.layout.event_count; i++)
		if (cpu->map.sources[i] != NO_SOURCE)
			readings[i] = (struct reading){ cpu->map.sources[i] == 0 ? ns : 0, ns, ns };
	ledger_count(ledger, cpu->number, (struct reading){ ns, ns, ns }, readings);
	ledger_charge(ledger, &(struct charge){ .cpu = cpu->number,
						.cgroup_id = OWNER_IDLE,
						.time_ns = ns,
						.readings = readings });
	cpu->rest.ns += ns;
	cpu->rest.due_ns = 0;
	return true;
}

/* A tracepoint may be in an interrupt handler, and whoever counts one wants it on time. */
static bool is_quiet(const struct event_spec *spec, const struct reading *reading, uint64_t lap_ns)
{
	return spec->is_wait || (spec->parts[0].attr.type != PERF_TYPE_TRACEPOINT &&
				 reading->running_ns == reading->enabled_ns &&
				 reading->count <= lap_ns / QUIET_NS_PER_COUNT);
}

void rest_end(struct bpf_cpu *cpu, const struct reading *readings, uint64_t lap_ns)
{
	cpu->rest.ns = 0;
	cpu->rest.is_quiet = true;
	for (size_t i = 0; i < cpu->map.layout.event_count; i++)
		if (cpu->map.sources[i] != NO_SOURCE && cpu->map.sources[i] != 0)
			cpu->rest.is_quiet &=
				is_quiet(&cpu->counters.specs->specs[i], &readings[i], lap_ns);
}
