/* SPDX-License-Identifier: MIT */
#include "collect/cpus.h"

#include "base/log.h"

static void disarm(struct armed_cpus *cpus, unsigned cpu, uint64_t covered_ns)
{
	cpus->engine->ops->disarm(cpus->engine, cpu);
	cpu_list_put(&cpus->armed, cpu, false);
	cpus->covered_ns[cpu] = covered_ns;
}

static int arm(struct armed_cpus *cpus, unsigned cpu, const struct event_specs *specs,
	       struct error *error)
{
	int r = cpus->engine->ops->arm(cpus->engine, cpu, specs, error);

	if (r < 0)
		disarm(cpus, cpu, now_ns(CLOCK_MONOTONIC));
	else
		cpu_list_put(&cpus->armed, cpu, true);
	return r;
}

/* The CPU is on its way down, or not quite up. */
static bool is_in_transit(int failure)
{
	return failure == -ENODEV || failure == -ENXIO;
}

int armed_cpus_start(struct armed_cpus *cpus, struct engine *engine, const struct cpu_list *allowed,
		     const struct event_specs *specs, struct error *error)
{
	struct cpu_list online;
	int r = cpus_online(allowed, &online, error);

	*cpus = (struct armed_cpus){ .engine = engine, .allowed = allowed };
	if (r < 0)
		return r;
	cpus->covered_ns = calloc(cpu_list_limit(allowed), sizeof(uint64_t));
	if (!cpus->covered_ns)
		return error_no_memory(error);
	r = error_set(error, -ENODEV, "none of the chosen CPUs is online");
	cpu_list_for_each(cpu, allowed) {
		cpus->covered_ns[cpu] = now_ns(CLOCK_MONOTONIC);
		if (cpu_list_has(&online, cpu))
			r = arm(cpus, cpu, specs, error);
		if (r < 0 && !is_in_transit(r))
			return r;
	}
	return cpu_list_count(&cpus->armed) > 0 ? 0 : r;
}

void armed_cpus_release(struct armed_cpus *cpus)
{
	cpu_list_for_each(cpu, &cpus->armed)
		disarm(cpus, cpu, 0);
	free(TAKE(cpus->covered_ns));
}

void armed_cpus_drop_dead(struct armed_cpus *cpus, const struct cpu_list *dead, uint64_t since_ns)
{
	cpu_list_for_each(cpu, dead) {
		log_info("CPU %u went offline", cpu);
		disarm(cpus, cpu, since_ns);
	}
}

static void arm_again(struct armed_cpus *cpus, unsigned cpu, const struct event_specs *specs)
{
	uint64_t since_ns = cpus->covered_ns[cpu];
	struct error error;
	int r = arm(cpus, cpu, specs, &error);

	cpus->gap_ns += now_ns(CLOCK_MONOTONIC) - since_ns;
	if (r >= 0) {
		log_info("counting on CPU %u", cpu);
		cpus->reopened++;
	} else if (!is_in_transit(r)) {
		log_error("%s", error.text);
		cpus->any_failing = true;
	}
}

bool armed_cpus_update(struct armed_cpus *cpus, const struct event_specs *specs)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);
	struct cpu_list online;

	cpus->any_failing = false;
	if (memcmp(&cpus->armed, cpus->allowed, sizeof(cpus->armed)) == 0)
		return false;
	if (cpus_online(cpus->allowed, &online, NULL) < 0)
		return true;
	cpu_list_for_each(cpu, cpus->allowed) {
		if (!cpu_list_has(&online, cpu))
			cpus->covered_ns[cpu] = now;
		else if (!cpu_list_has(&cpus->armed, cpu))
			arm_again(cpus, cpu, specs);
	}
	return true;
}

void armed_cpus_rearm(struct armed_cpus *cpus, const struct event_specs *specs)
{
	struct error error;

	cpu_list_for_each(cpu, &cpus->armed) {
		int r = arm(cpus, cpu, specs, &error);

		if (r < 0 && !is_in_transit(r))
			log_error("%s", error.text);
	}
}
