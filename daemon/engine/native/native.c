/* SPDX-License-Identifier: MIT */
/* The native engine: the kernel's own counters, one for each event, CPU and cgroup. */
#include "discovery/watch.h"
#include "engine/native/cgroup-counters.h"
#include "engine/stopwatch.h"

#define HELD_UP_NS (500 * NS_PER_US) /* beyond twice `reading_ns` */
#define READ_TRIES 8

struct native_cpu {
	struct stopwatch clock;
	uint64_t reading_ns; /* how long the system's counters took to read at the last cut */
	bool fetched;	     /* every one of them could be read */
	bool dead;
};

struct native {
	struct engine engine;
	const struct engine_context *context;
	struct cgroup_watch *watch;
	struct cgroup_counters cgroups;
	struct native_cpu cpus[];
};

static struct native *native_of(struct engine *engine)
{
	return (struct native *)engine;
}

/*
 * Skew does not show while the counters are being read, so a reading in which the daemon was held
 * up is done again, unless it has enabled a counter. Returns when the last one began.
 */
static uint64_t read_system(struct native *native, unsigned number)
{
	struct native_cpu *cpu = &native->cpus[number];
	struct cpu_counters *system = &native->cgroups.system[number];
	const struct stopwatch before = cpu->clock;
	uint64_t limit_ns = 2 * cpu->reading_ns + HELD_UP_NS;

	for (unsigned tries = 1;; tries++) {
		uint64_t began_ns = now_ns(CLOCK_MONOTONIC);

		cpu->clock = before;
		stopwatch_lap(&cpu->clock);
		cpu->fetched = cpu_counters_fetch(system);
		cpu->dead = stopwatch_has_stopped(&cpu->clock, number);
		stopwatch_resume(&cpu->clock);
		cpu->reading_ns = now_ns(CLOCK_MONOTONIC) - began_ns;
		if (cpu->reading_ns < limit_ns || cpu->dead || system->off_pmu ||
		    tries == READ_TRIES)
			return began_ns;
	}
}

/* Returns when it was counted. */
static uint64_t count_system(struct native *native, unsigned number)
{
	struct native_cpu *cpu = &native->cpus[number];
	struct cpu_counters *system = &native->cgroups.system[number];
	struct reading readings[EVENTS_MAX];
	size_t count = system->set.specs->count;
	struct lap lap;
	uint64_t read_ns;

	for (size_t i = 0; i < count; i++)
		readings[i] = system->events[i].fetched;
	read_ns = read_system(native, number);
	for (size_t i = 0; i < count; i++) {
		readings[i] = reading_since(system->events[i].fetched, readings[i]);
		if (system->set.fds[i] >= 0 && readings[i].enabled_ns == 0)
			readings[i].enabled_ns = cpu->clock.lap.counted_ns;
	}
	lap = stopwatch_shown_lap(&cpu->clock, system->set.specs, readings);
	ledger_count(native->context->ledger, number, lap_result(lap, cpu->dead, readings, count),
		     readings);
	return read_ns;
}

/* The CPUs are read in turn. The cut is at the mean time, so that rates of the system are right. */
static void count_systems(struct native *native, struct cpu_list *dead)
{
	uint64_t began_ns = now_ns(CLOCK_MONOTONIC), late_ns = 0, cpus = 0;

	for (unsigned cpu = 0; cpu < native->cgroups.cpu_limit; cpu++) {
		uint64_t read_ns;

		if (!native->cgroups.system[cpu].events)
			continue;
		read_ns = count_system(native, cpu);
		if (native->cpus[cpu].dead) {
			cpu_list_put(dead, cpu, true);
		} else {
			late_ns += read_ns - began_ns;
			cpus++;
		}
	}
	native->engine.cut_ns = began_ns + late_ns / MAX(cpus, 1);
}

/* All or nothing, since a parent would keep what a child that was not read has counted. */
static bool fetch_cgroups(struct native *native, unsigned cpu)
{
	tree_for_each(node, tree_root(native->context->tree))
		if (cgroup_counters_find(node, cpu) &&
		    !cpu_counters_fetch(cgroup_counters_find(node, cpu)))
			return false;
	return true;
}

static void charge_cgroups(struct native *native, unsigned cpu)
{
	const struct engine_context *context = native->context;
	struct node *top = tree_root(context->tree);

	cpu_counters_enter(&native->cgroups.system[cpu], NULL);
	tree_for_each(node, top)
		if (cgroup_counters_find(node, cpu))
			cpu_counters_enter(cgroup_counters_find(node, cpu),
					   cgroup_counters_above(&native->cgroups, node, cpu));
	tree_for_each(node, top)
		if (cgroup_counters_find(node, cpu))
			cpu_counters_settle(cgroup_counters_find(node, cpu), context->ledger, cpu,
					    node->id);
	cpu_counters_settle(&native->cgroups.system[cpu], context->ledger, cpu,
			    top->id == TOP_CGROUP_ID ? top->id : OWNER_UNKNOWN);
}

static void native_collect(struct engine *engine, struct cpu_list *dead)
{
	struct native *native = native_of(engine);

	cgroup_watch_sync(native->watch, NULL);
	tree_cut(native->context->tree);
	/* The system's counters first, so that the interval ends at nearly one time on all CPUs. */
	count_systems(native, dead);
	for (unsigned cpu = 0; cpu < native->cgroups.cpu_limit; cpu++)
		if (native->cgroups.system[cpu].events && native->cpus[cpu].fetched &&
		    fetch_cgroups(native, cpu))
			charge_cgroups(native, cpu);
	cgroup_counters_make_room(&native->cgroups);
}

static int native_arm(struct engine *engine, unsigned cpu, const struct event_specs *specs,
		      struct error *error)
{
	struct native *native = native_of(engine);
	const struct engine_context *context = native->context;
	struct stopwatch *clock = &native->cpus[cpu].clock;
	int r = cpu_counters_update(&native->cgroups.system[cpu], specs, cpu, -1, &context->opener,
				    error);

	if (r == 0 && clock->fd < 0) {
		*clock = (struct stopwatch){ .fd = counter_ask_own(&context->opener, COUNTER_CLOCK,
								   cpu, 0, error) };
		r = MIN(clock->fd, 0);
	}
	stopwatch_resume(clock);
	if (r == 0)
		r = cgroup_counters_arm(&native->cgroups, cpu, specs, error);
	/* The first scan is here: only the events say how many cgroups there is room for. */
	return r < 0 ? r : cgroup_watch_sync(native->watch, error);
}

static void native_disarm(struct engine *engine, unsigned cpu)
{
	struct native *native = native_of(engine);

	cgroup_counters_disarm(&native->cgroups, cpu);
	cpu_counters_close(&native->cgroups.system[cpu]);
	close_at(&native->cpus[cpu].clock.fd);
}

static const char *native_report(struct engine *engine, struct stats *stats)
{
	const struct native *native = native_of(engine);
	const struct cgroup_counters *cgroups = &native->cgroups;
	const char *warning;

	stats_gauge(stats, "native", "cgroups", cgroups->count,
		    "Cgroups that have counters of their own.");
	stats_gauge(stats, "native", "cgroups_max", cgroups->most,
		    "How many the limit on descriptors allows.");
	stats_gauge(stats, "native", "descriptors_per_cgroup", cgroups->descriptors_each,
		    "Descriptors that each of them takes.");
	stats_gauge(stats, "native", "left_out", cgroups->left_out,
		    "Cgroups that are counted with an ancestor for want of descriptors.");
	stats_counter(stats, "native", "open_failures", cgroups->open_failures,
		      "Times that a cgroup's counters could not be opened.");
	warning = cgroup_watch_report(native->watch, "native", stats);
	if (cgroups->left_out > 0)
		return "there are not enough descriptors for every cgroup, so the deeper ones are "
		       "counted with an ancestor; raise the hard limit on open files, or count "
		       "fewer events";
	return warning;
}

static bool admit(void *userdata, struct node *node)
{
	struct native *native = userdata;

	return cgroup_counters_admit(&native->cgroups, node);
}

static void forget(void *userdata, struct node *node)
{
	struct native *native = userdata;

	cgroup_counters_release(&native->cgroups, node);
	cgroup_watch_forget(native->watch, node);
}

static void native_stop(struct engine *engine)
{
	struct native *native = native_of(engine);

	tree_for_each(node, tree_root(native->context->tree))
		cgroup_counters_release(&native->cgroups, node);
	tree_observe(native->context->tree, NULL);
	for (unsigned cpu = 0; native->cgroups.system && cpu < native->cgroups.cpu_limit; cpu++) {
		cpu_counters_close(&native->cgroups.system[cpu]);
		close_at(&native->cpus[cpu].clock.fd);
	}
	cgroup_watch_free(native->watch);
	free(native->cgroups.system);
	free(native);
}

static int native_start(const struct engine_context *context, struct engine **engine,
			struct error *error)
{
	unsigned cpu_limit = cpu_list_limit(&context->cpus);
	struct native *native;
	int r;

	if (context->root->no_perf_event)
		return error_set(error, -EOPNOTSUPP, "%s", context->root->no_perf_event);
	native = calloc(1, sizeof(*native) + cpu_limit * sizeof(struct native_cpu));
	if (!native)
		return error_no_memory(error);
	native->engine.ops = &native_engine;
	native->context = context;
	native->cgroups = (struct cgroup_counters){
		.context = context,
		.cpu_limit = cpu_limit,
		.system = calloc(cpu_limit, sizeof(struct cpu_counters)),
	};
	for (unsigned cpu = 0; cpu < cpu_limit; cpu++)
		native->cpus[cpu].clock.fd = -1;

	r = !native->cgroups.system
		    ? error_no_memory(error)
		    : cgroup_watch_new(context->loop, context->root, context->tree,
				       (struct cgroup_watch_hook){ 0 }, &native->watch, error);
	if (r < 0) {
		native_stop(&native->engine);
		return r;
	}
	tree_observe(context->tree, &(struct tree_observer){ admit, forget, native });
	*engine = &native->engine;
	return 0;
}

const struct engine_ops native_engine = {
	.name = "native",
	.start = native_start,
	.stop = native_stop,
	.arm = native_arm,
	.disarm = native_disarm,
	.collect = native_collect,
	.report = native_report,
};
