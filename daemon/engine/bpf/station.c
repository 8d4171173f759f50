/* SPDX-License-Identifier: MIT */
#include "engine/bpf/station.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "engine/stopwatch.h"

/* A clock that lags the system's by more than this may have stopped, and is looked at again. */
#define SUSPICIOUS_LAG_NS (20 * NS_PER_US)

struct station *station_new(const struct program *program, unsigned cpu)
{
	struct station *station = calloc(1, sizeof(*station));

	if (!station)
		return NULL;
	station->program = program;
	station->cpu = cpu;
	station->state = &program->cpus[cpu];
	station->clock_fd = -1;
	return station;
}

static int set_handle(const struct station *station, unsigned handle, int fd)
{
	__u32 index = station->cpu * HANDLES_PER_CPU + handle;
	int table = station->program->counters_fd;

	return fd < 0 ? bpf_map_delete_elem(table, &index)
		      : bpf_map_update_elem(table, &index, &fd, BPF_ANY);
}

/* The table holds its own reference to each counter, which keeps it on the PMU. */
static void release_handles(const struct station *station, const struct plan *kept)
{
	for (unsigned handle = 0; handle < HANDLES_PER_CPU; handle++)
		if (!plan_uses_handle(kept, handle) &&
		    (plan_uses_handle(&station->plan, handle) ||
		     plan_uses_handle(&station->state->next_plan, handle)))
			set_handle(station, handle, -1);
}

void station_free(struct station *station)
{
	static const struct plan none;

	if (!station)
		return;
	__atomic_store_n(&station->state->plan.source_count, 0, __ATOMIC_SEQ_CST);
	release_handles(station, &none);
	counter_set_close(&station->counters);
	close_at(&station->clock_fd);
	free(station);
}

static int install_counters(const struct station *station)
{
	const struct plan *plan = &station->state->next_plan;
	int r = station->plan.source_count
			? 0
			: set_handle(station, plan->sources[0].handle, station->clock_fd);

	for (size_t i = 0; r == 0 && i < station->counters.specs->count; i++) {
		int source = station->next_scheme.sources[i];

		if (source != NO_SOURCE && source > 0 &&
		    plan->sources[source].kept_from == NO_SOURCE)
			r = set_handle(station, plan->sources[source].handle,
				       station->counters.fds[i]);
	}
	return r;
}

static void remember(struct station *station, const struct system_reading *counted)
{
	memcpy(station->counted, counted, station->plan.source_count * sizeof(*counted));
	station->clock_enabled_ns = station->state->clock_enabled_ns;
	station->flush_ended_ns = station->state->flush_ended_ns;
	station->opening_lead_ns = station->lead_before_ns;
}

/* The clocks are read in such an order that a delay between two reads can only widen the bounds. */
static int run_flush(struct station *station, struct flush_request request)
{
	uint64_t first_ns = now_ns(CLOCK_MONOTONIC);
	int r;

	station->lead_before_ns = (int64_t)(first_ns - now_ns(CLOCK_MONOTONIC_RAW));
	r = program_flush(station->program, station->cpu, request);
	first_ns = now_ns(CLOCK_MONOTONIC_RAW);
	station->lead_after_ns = (int64_t)(now_ns(CLOCK_MONOTONIC) - first_ns);
	return r;
}

void station_settle(struct station *station)
{
	station->flushed = false;
	if (!station->replanned || station->dead)
		return;
	release_handles(station, &station->state->next_plan);
	station->plan = station->state->next_plan;
	station->scheme = station->next_scheme;
	station->replanned = false;
	remember(station, station->state->baseline);
}

static int start(struct station *station, struct flush_request request)
{
	struct cpu_state *state = station->state;
	int r;

	/* An earlier station's hooks may have run once more after its last collection. */
	for (unsigned bank = 0; bank < 2; bank++) {
		if (state->flush_ended_ns)
			memset(program_bank(station->program, station->cpu, bank), 0,
			       station->program->bank_bytes);
		state->used[bank] = state->spilled[bank] = 0;
	}
	request.flags = FLUSH_ADOPT_PLAN;
	r = run_flush(station, request);
	if (r == 0)
		station_settle(station);
	return r;
}

struct thrift {
	const struct station *station;
	const struct opener *opener;
};

/*
 * A counter of switches slows each one as much as the hook does. Where none is needed, the clock
 * holds its place.
 */
static int open_if_needed(void *userdata, const struct counter_request *request)
{
	const struct thrift *thrift = userdata;
	int fd;

	if (!thrift->station->program->reads_runqueue || !plan_takes_from_runqueue(request->spec))
		return thrift->opener->open(thrift->opener->userdata, request);
	fd = fcntl(thrift->station->clock_fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}

int station_arm(struct station *station, const struct event_specs *specs,
		const struct opener *opener, struct flush_request request, struct error *error)
{
	const struct opener thrifty = { open_if_needed, &(struct thrift){ station, opener } };
	bool counting = station->plan.source_count > 0;
	int kept_from[EVENTS_MAX], r;

	if (station->replanned)
		return error_set(error, -EBUSY, "CPU %u has not taken up its last events",
				 station->cpu);
	if (!counting)
		station->clock_fd = counter_open_clock(opener, station->cpu, error);
	if (station->clock_fd < 0)
		return station->clock_fd;
	r = counter_set_update(&station->counters, specs, station->cpu, -1, &thrifty, kept_from,
			       error);
	if (r < 0)
		return r;

	plan_make(&station->state->next_plan, &station->next_scheme, &station->counters, kept_from,
		  &station->plan, &station->scheme, station->program->reads_runqueue);
	scheme_follow(&station->scheme, kept_from, specs->count);
	station->replanned = true;
	r = install_counters(station);
	if (r == 0 && !counting)
		r = start(station, request);
	if (r < 0)
		return error_set(error, r, "cannot start the hooks on CPU %u: %s", station->cpu,
				 strerror(-r));
	return 0;
}

/* Counters die when their CPU goes offline, and stay dead when it is back. */
static bool clock_has_stopped(const struct station *station)
{
	const struct cpu_state *state = station->state;
	struct reading clock;

	if (state->clock_enabled_ns - station->clock_enabled_ns + SUSPICIOUS_LAG_NS >
	    state->flush_ended_ns - station->flush_ended_ns)
		return false;
	return counter_read(station->clock_fd, &clock) == 0 &&
	       clock.enabled_ns == state->clock_enabled_ns;
}

/* No flush can run on an offline CPU, and no hook does. Its last cut saw the final counts. */
static void read_offline(struct station *station)
{
	struct cpu_state *state = station->state;

	for (size_t i = 0; i < station->plan.source_count; i++)
		state->counted[i] = (struct system_reading){
			.value = state->plan.sources[i].last,
			.cut_at = state->plan.sources[i].last.counter,
		};
}

int station_flush(struct station *station, struct flush_request request)
{
	int r;

	request.flags = FLUSH_READ_SYSTEM | (station->replanned ? FLUSH_ADOPT_PLAN : 0);
	r = run_flush(station, request);
	if (r < 0 && r != -ENXIO)
		return r;
	if (r == -ENXIO)
		read_offline(station);
	station->dead = r == -ENXIO || clock_has_stopped(station);
	station->flushed = true;
	return 0;
}

static struct reading as_reading(struct bpf_perf_event_value value)
{
	return (struct reading){ value.counter, value.enabled, value.running };
}

/* Whether the counter could not be read at one end of the interval, or at both. */
static bool has_failed(const struct station *station, int source)
{
	return source != NO_SOURCE &&
	       (station->state->counted[source].failed || station->counted[source].failed);
}

static struct reading system_count(const struct station *station, size_t event, uint64_t time_ns)
{
	size_t leader = station->counters.specs->specs[event].leader;
	int source = station->scheme.sources[event];
	const struct system_reading *now = &station->state->counted[source];
	const struct system_reading *before = &station->counted[source];
	struct reading reading = reading_since(as_reading(now->value), as_reading(before->value));

	/* A tally runs on when its counter cannot. It is a true count, so then it stands alone. */
	if (station->dead || has_failed(station, source))
		reading.count = now->cut_at - before->cut_at;
	if (station->plan.sources[source].kind != SOURCE_TIMED)
		return (struct reading){ reading.count, time_ns, now->failed ? 0 : time_ns };
	/*
	 * A pinned group that has lost the PMU stays off, times and all, until it is enabled
	 * again.
	 */
	if (has_failed(station, station->scheme.sources[leader]))
		reading.enabled_ns = time_ns;
	if (now->failed && event == leader)
		ioctl(station->counters.fds[event], PERF_EVENT_IOC_ENABLE, 0);
	return reading;
}

/* The hooks have only CLOCK_MONOTONIC. NTP can make that run fast, but not cpu-clock. */
static uint64_t surely_passed_ns(const struct station *station)
{
	int64_t gained_ns = station->lead_after_ns - station->opening_lead_ns;

	return count_since(station->state->flush_began_ns,
			   station->flush_ended_ns + (uint64_t)MAX(gained_ns, 0));
}

void station_drain(struct station *station, unsigned bank, struct ledger *ledger)
{
	struct cpu_state *state = station->state;
	struct lap lap = {
		.counted_ns = count_since(state->counted[0].cut_at, station->counted[0].cut_at),
		.passed_ns = surely_passed_ns(station),
	};
	size_t count = station->scheme.layout.event_count;
	struct reading readings[EVENTS_MAX] = { 0 };

	for (size_t i = 0; i < count; i++)
		if (station->scheme.sources[i] != NO_SOURCE)
			readings[i] = system_count(station, i, lap.counted_ns);
	ledger_count(ledger, station->cpu, lap_result(lap, station->dead, readings, count),
		     readings);
	remember(station, state->counted);

	bank_drain(program_bank(station->program, station->cpu, bank), state->used[bank],
		   &station->scheme.layout, station->cpu, ledger);
	state->used[bank] = 0;
}
