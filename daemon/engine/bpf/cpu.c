/* SPDX-License-Identifier: MIT */
#include "engine/bpf/cpu.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "engine/stopwatch.h"

/* A clock that lags the system's by more than this may have stopped, and is looked at again. */
#define SUSPICIOUS_LAG_NS (20 * NS_PER_US)

struct bpf_cpu *bpf_cpu_new(const struct program *program, unsigned number)
{
	struct bpf_cpu *cpu = calloc(1, sizeof(*cpu));

	if (!cpu)
		return NULL;
	cpu->program = program;
	cpu->number = number;
	cpu->state = &program->cpus[number];
	cpu->clock_fd = -1;
	return cpu;
}

static int set_handle(const struct bpf_cpu *cpu, unsigned handle, int fd)
{
	__u32 index = cpu->number * HANDLES_PER_CPU + handle;
	int table = cpu->program->counters_fd;

	return fd < 0 ? bpf_map_delete_elem(table, &index)
		      : bpf_map_update_elem(table, &index, &fd, BPF_ANY);
}

/* The table holds its own reference to each counter, which keeps it on the PMU. */
static void release_handles(const struct bpf_cpu *cpu, const struct plan *kept)
{
	for (unsigned handle = 0; handle < HANDLES_PER_CPU; handle++)
		if (!plan_uses_handle(kept, handle) &&
		    (plan_uses_handle(&cpu->plan, handle) ||
		     plan_uses_handle(&cpu->state->next_plan, handle)))
			set_handle(cpu, handle, -1);
}

void bpf_cpu_free(struct bpf_cpu *cpu)
{
	static const struct plan none;

	if (!cpu)
		return;
	__atomic_store_n(&cpu->state->plan.source_count, 0, __ATOMIC_SEQ_CST);
	release_handles(cpu, &none);
	counter_set_close(&cpu->counters);
	close_at(&cpu->clock_fd);
	free(cpu);
}

static int install_counters(const struct bpf_cpu *cpu)
{
	const struct plan *plan = &cpu->state->next_plan;
	int r = cpu->plan.source_count ? 0
				       : set_handle(cpu, plan->sources[0].handle, cpu->clock_fd);

	for (size_t i = 0; r == 0 && i < cpu->counters.specs->count; i++) {
		int source = cpu->next_map.sources[i];

		if (cpu->counters.fds[i] >= 0 && source > 0 &&
		    plan->sources[source].kept_from == NO_SOURCE)
			r = set_handle(cpu, plan->sources[source].handle, cpu->counters.fds[i]);
	}
	return r;
}

static void remember(struct bpf_cpu *cpu, const struct system_reading *counted)
{
	memcpy(cpu->counted, counted, cpu->plan.source_count * sizeof(*counted));
	cpu->clock_enabled_ns = cpu->state->clock_enabled_ns;
	cpu->flush_ended_ns = cpu->state->flush_ended_ns;
	cpu->opening_lead_ns = cpu->lead_before_ns;
}

/* The clocks are read in such an order that a delay between two reads can only widen the bounds. */
static int run_flush(struct bpf_cpu *cpu, struct flush_request request)
{
	uint64_t first_ns = now_ns(CLOCK_MONOTONIC);
	int r;

	cpu->lead_before_ns = (int64_t)(first_ns - now_ns(CLOCK_MONOTONIC_RAW));
	r = program_flush(cpu->program, cpu->number, request);
	first_ns = now_ns(CLOCK_MONOTONIC_RAW);
	cpu->lead_after_ns = (int64_t)(now_ns(CLOCK_MONOTONIC) - first_ns);
	if (r == 0)
		cpu->rest.flushed_ns = first_ns;
	return r;
}

void bpf_cpu_settle(struct bpf_cpu *cpu)
{
	cpu->flushed = false;
	if (!cpu->replanned || cpu->dead)
		return;
	release_handles(cpu, &cpu->state->next_plan);
	cpu->plan = cpu->state->next_plan;
	cpu->map = cpu->next_map;
	cpu->replanned = cpu->rest.is_quiet = false;
	remember(cpu, cpu->state->baseline);
}

static void drain_processes(const struct bpf_cpu *cpu, unsigned bank, struct ledger *ledger)
{
	const struct program *program = cpu->program;
	unsigned places = program->process_places;

	for (unsigned tier = 0; tier < TIERS; tier++)
		if (cpu->state->has_processes[bank] & 1 << tier)
			processes_drain(program->processes +
						tier_start(places, 2 * cpu->number + bank, tier),
					tier_places(places, tier), ledger);
	cpu->state->has_processes[bank] = 0;
}

static int start(struct bpf_cpu *cpu, struct flush_request request)
{
	struct cpu_state *state = cpu->state;
	int r;

	/* If it was armed before, its hooks may have run once more after the last collection. */
	for (unsigned bank = 0; bank < 2; bank++) {
		if (state->flush_ended_ns)
			memset(program_bank(cpu->program, cpu->number, bank), 0,
			       cpu->program->bank_bytes);
		if (state->has_pairs[bank])
			memset(state->pairs[bank], 0, sizeof(state->pairs[bank]));
		if (state->has_stand_ins[bank])
			memset(state->stand_ins[bank], 0, sizeof(state->stand_ins[bank]));
		drain_processes(cpu, bank, NULL);
		state->used[bank] = state->spilled[bank] = 0;
	}
	request.flags = FLUSH_ADOPT_PLAN;
	r = run_flush(cpu, request);
	if (r == 0)
		bpf_cpu_settle(cpu);
	return r;
}

struct opener_filter {
	const struct bpf_cpu *cpu;
	const struct opener *opener;
};

/*
 * A counter of switches slows each one as much as the hook does. Where none is needed, the clock
 * holds its place.
 */
static int open_if_needed(void *userdata, const struct counter_request *request)
{
	const struct opener_filter *filter = userdata;
	int fd;

	if (!filter->cpu->program->reads_runqueue || !plan_takes_from_runqueue(request->spec))
		return filter->opener->open(filter->opener->userdata, request);
	fd = fcntl(filter->cpu->clock_fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}

int bpf_cpu_arm(struct bpf_cpu *cpu, const struct event_specs *specs, const struct opener *opener,
		struct flush_request request, struct error *error)
{
	const struct opener filtered = { open_if_needed, &(struct opener_filter){ cpu, opener } };
	bool counting = cpu->plan.source_count > 0;
	const struct event_specs *old = cpu->counters.specs;
	int kept_from[EVENTS_MAX], r;

	if (cpu->replanned)
		return error_set(error, -EBUSY, "CPU %u has not taken up its last events",
				 cpu->number);
	if (!counting)
		cpu->clock_fd = counter_ask_own(opener, COUNTER_CLOCK, cpu->number, 0, error);
	if (cpu->clock_fd < 0)
		return cpu->clock_fd;
	r = counter_set_update(&cpu->counters, specs, cpu->number, -1, &filtered, kept_from, error);
	if (r < 0)
		return r;

	/* Waits have no counter to keep, but their tallies go on. */
	for (size_t i = 0; old && i < specs->count; i++)
		if (event_is_measured_wait(&specs->specs[i]))
			kept_from[i] = MAX(counter_successor(&specs->specs[i], old), -1);
	plan_make(&cpu->state->next_plan, &cpu->next_map, &cpu->counters, kept_from, &cpu->plan,
		  &cpu->map, cpu->program->reads_runqueue);
	plan_map_follow(&cpu->map, kept_from, specs->count);
	cpu->replanned = true;
	r = install_counters(cpu);
	if (r == 0 && !counting)
		r = start(cpu, request);
	if (r < 0)
		return error_set(error, r, "cannot start the hooks on CPU %u: %s", cpu->number,
				 strerror(-r));
	return 0;
}

/* Counters die when their CPU goes offline, and stay dead when it is back. */
static bool clock_has_stopped(const struct bpf_cpu *cpu)
{
	const struct cpu_state *state = cpu->state;
	struct reading clock;

	if (state->clock_enabled_ns - cpu->clock_enabled_ns + SUSPICIOUS_LAG_NS >
	    state->flush_ended_ns - cpu->flush_ended_ns)
		return false;
	return counter_read(cpu->clock_fd, &clock) == 0 &&
	       clock.enabled_ns == state->clock_enabled_ns;
}

/* No flush can run on an offline CPU, and no hook does. Its last cut saw the final counts. */
static void read_offline(struct bpf_cpu *cpu)
{
	struct cpu_state *state = cpu->state;

	for (size_t i = 0; i < cpu->plan.source_count; i++)
		state->counted[i] = (struct system_reading){
			.value = state->plan.sources[i].last,
			.cut_at = state->plan.sources[i].last.counter,
			.unread = state->tares[i].unread,
		};
	state->bank ^= 1;
}

int bpf_cpu_flush(struct bpf_cpu *cpu, struct flush_request request)
{
	int r;

	request.flags |= FLUSH_COLLECT | (cpu->replanned ? FLUSH_ADOPT_PLAN : 0);
	r = run_flush(cpu, request);
	if (r < 0 && r != -ENXIO)
		return r;
	if (r == -ENXIO)
		read_offline(cpu);
	cpu->dead = r == -ENXIO || clock_has_stopped(cpu);
	cpu->flushed = true;
	return 0;
}

static struct reading as_reading(struct bpf_perf_event_value value)
{
	return (struct reading){ value.counter, value.enabled, value.running };
}

/* Whether the counter could not be read at one end of the interval, or at both. */
static bool has_failed(const struct bpf_cpu *cpu, int source)
{
	return source != NO_SOURCE &&
	       (cpu->state->counted[source].failed || cpu->counted[source].failed);
}

static struct reading system_count(const struct bpf_cpu *cpu, size_t event, uint64_t time_ns)
{
	size_t leader = cpu->counters.specs->specs[event].leader;
	int source = cpu->map.sources[event];
	const struct system_reading *now = &cpu->state->counted[source];
	const struct system_reading *before = &cpu->counted[source];
	struct reading reading = reading_since(as_reading(now->value), as_reading(before->value));

	/* A tally runs on when its counter cannot. It is a true count, so then it stands alone. */
	if (cpu->dead || has_failed(cpu, source))
		reading.count = now->cut_at - before->cut_at;
	if (cpu->plan.sources[source].kind != SOURCE_TIMED)
		return (struct reading){ reading.count, time_ns, now->failed ? 0 : time_ns };
	/* A pinned group that has lost the PMU stays off, times and all, until enabled again. */
	if (has_failed(cpu, cpu->map.sources[leader]))
		reading.enabled_ns = time_ns;
	if (now->failed && event == leader)
		ioctl(cpu->counters.fds[event], PERF_EVENT_IOC_ENABLE, 0);
	return reading;
}

/* The hooks have only CLOCK_MONOTONIC. NTP can make that run fast, but not cpu-clock. */
static uint64_t surely_passed_ns(const struct bpf_cpu *cpu)
{
	int64_t gained_ns = cpu->lead_after_ns - cpu->opening_lead_ns;

	return count_since(cpu->state->flush_began_ns,
			   cpu->flush_ended_ns + (uint64_t)MAX(gained_ns, 0));
}

/* `rested_ns` of the time since the last flush is in the ledger already. */
static void enter_system(struct bpf_cpu *cpu, uint64_t rested_ns, struct ledger *ledger)
{
	const struct cpu_state *state = cpu->state;
	uint64_t whole_ns = count_since(state->counted[0].cut_at, cpu->counted[0].cut_at);
	struct lap lap = { count_since(whole_ns, rested_ns),
			   count_since(surely_passed_ns(cpu), cpu->rest.ns) };
	size_t count = cpu->map.layout.event_count;
	struct reading readings[EVENTS_MAX] = { 0 };
	uint64_t unread[EVENTS_MAX] = { 0 }, any_unread = 0;

	for (size_t i = 0; i < count; i++) {
		int source = cpu->map.sources[i];

		if (source == NO_SOURCE)
			continue;
		readings[i] = reading_since(
			system_count(cpu, i, whole_ns),
			(struct reading){ source == 0 ? rested_ns : 0, rested_ns, rested_ns });
		any_unread |= unread[i] = state->counted[source].unread;
	}
	ledger_count(ledger, cpu->number, lap_result(lap, cpu->dead, readings, count), readings);
	if (any_unread)
		ledger_charge_unread(ledger, cpu->number, unread);
	rest_end(cpu, readings, whole_ns);
}

size_t bpf_cpu_drain(struct bpf_cpu *cpu, struct ledger *ledger)
{
	struct cpu_state *state = cpu->state;
	unsigned bank = state->bank ^ 1;
	void *accounts = program_bank(cpu->program, cpu->number, bank);
	size_t spilled = state->spilled[bank];

	enter_system(
		cpu,
		bank_shorten_first(accounts, state->used[bank], &cpu->map.layout, cpu->rest.ns),
		ledger);
	remember(cpu, state->counted);

	bank_drain(accounts, state->used[bank], &cpu->map.layout, cpu->number, ledger);
	state->used[bank] = state->spilled[bank] = 0;
	if (state->has_pairs[bank])
		pairs_drain(state->pairs[bank], ledger);
	if (state->has_stand_ins[bank])
		stand_ins_drain(state->stand_ins[bank], ledger);
	state->has_pairs[bank] = state->has_stand_ins[bank] = false;
	drain_processes(cpu, bank, ledger);
	return spilled;
}
