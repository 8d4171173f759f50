/* SPDX-License-Identifier: MIT */
/* The ring engine: reads the samples that the kernel takes at each cgroup switch. */
#include "engine/ring/cpu.h"

/* How long a tick waits to learn who runs on a CPU. Only a stalled one takes so long. */
#define SETTLE_WAIT_MAX_NS (100 * NS_PER_MS)

#define LOSS_WARNING_NS (60 * NS_PER_S)

struct ring {
	struct engine engine;
	struct ring_common common;
	struct cgroup_watch *watch;
	struct names names;
	struct sample_totals totals_at_cut;
	uint64_t warn_until_ns;
	unsigned cpu_limit;
	struct ring_cpu *cpus[]; /* NULL unless armed */
};

static struct ring *ring_of(struct engine *engine)
{
	return (struct ring *)engine;
}

static void each_cpu(struct ring *ring, void (*step)(struct ring_cpu *cpu))
{
	for (unsigned i = 0; i < ring->cpu_limit; i++)
		if (ring->cpus[i])
			step(ring->cpus[i]);
}

static void take_names(void *userdata)
{
	struct ring *ring = userdata;

	for (unsigned i = 0; i < ring->cpu_limit; i++)
		if (ring->cpus[i])
			ring_cpu_take_names(ring->cpus[i], &ring->names);
	names_enter(&ring->names);
}

static int on_filling(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
		      void *userdata)
{
	struct ring *ring = userdata;

	each_cpu(ring, ring_cpu_mark);
	cgroup_watch_sync(ring->watch, NULL);
	each_cpu(ring, ring_cpu_take_samples);
	return 0;
}

static bool settle_all(struct ring *ring, enum patience patience)
{
	bool settled = true;

	each_cpu(ring, ring_cpu_mark);
	take_names(ring);
	for (unsigned i = 0; i < ring->cpu_limit; i++)
		if (ring->cpus[i])
			settled &= ring_cpu_settle(ring->cpus[i], patience);
	return settled;
}

/* All CPUs are probed at once, so a tick waits for one probe however many there are. */
static void settle(struct ring *ring)
{
	enum patience patience = PATIENCE_FRESH;
	uint64_t waited_ns = 0;

	while (!settle_all(ring, patience)) {
		uint64_t pause_ns = MAX(PROBE_PERIOD_NS, waited_ns / 2);

		nanosleep(&(struct timespec){ .tv_nsec = (long)pause_ns }, NULL);
		waited_ns += pause_ns;
		if (waited_ns > PROBE_PERIOD_NS)
			patience = waited_ns < SETTLE_WAIT_MAX_NS ? PATIENCE_THIN : PATIENCE_OUT;
	}
}

static void ring_collect(struct engine *engine, struct cpu_list *dead)
{
	struct ring *ring = ring_of(engine);

	each_cpu(ring, ring_cpu_mark);
	cgroup_watch_sync(ring->watch, NULL);
	each_cpu(ring, ring_cpu_take_samples);
	tree_cut(ring->common.context->tree);
	engine->cut_ns = now_ns(CLOCK_MONOTONIC);
	each_cpu(ring, ring_cpu_cut);
	settle(ring);

	for (unsigned i = 0; i < ring->cpu_limit; i++)
		if (ring->cpus[i] && ring_cpu_is_dead(ring->cpus[i]))
			cpu_list_put(dead, i, true);
	if (ring->common.totals.spoilt_slices > ring->totals_at_cut.spoilt_slices)
		ring->warn_until_ns = now_ns(CLOCK_MONOTONIC) + LOSS_WARNING_NS;
	ring->totals_at_cut = ring->common.totals;
}

static int ring_arm(struct engine *engine, unsigned cpu, const struct event_specs *specs,
		    struct error *error)
{
	struct ring *ring = ring_of(engine);
	int r = ring->cpus[cpu] ? 0 : ring_cpu_new(&ring->common, cpu, &ring->cpus[cpu], error);

	return r < 0 ? r : ring_cpu_count(ring->cpus[cpu], specs, error);
}

static void ring_disarm(struct engine *engine, unsigned cpu)
{
	ring_cpu_free(TAKE(ring_of(engine)->cpus[cpu]));
}

static const char *ring_report(struct engine *engine, struct stats *stats)
{
	const struct ring *ring = ring_of(engine);
	const struct sample_totals *totals = &ring->totals_at_cut;
	const char *warning;

	stats_counter(stats, "ring", "switches", totals->switches,
		      "Cgroup switches, once for each group of counters that was there to see it.");
	stats_counter(stats, "ring", "samples", totals->samples,
		      "Samples of those switches that were read.");
	stats_counter(stats, "ring", "lost_samples", totals->lost,
		      "Samples that the kernel says it had no room for.");
	stats_counter(stats, "ring", "unsampled", totals->unsampled,
		      "Switches that the kernel counted, but neither sampled nor reported lost.");
	stats_counter(stats, "ring", "loss_records", totals->loss_records,
		      "Records in which the kernel reported lost samples.");
	stats_counter(stats, "ring", "other_records", totals->other_records,
		      "Records of any other kind among the samples.");
	stats_counter(stats, "ring", "probes", ring->common.probes,
		      "Timer samples, which show who runs on a CPU that does not switch.");
	stats_counter(stats, "ring", "blind_cuts", ring->common.blind_cuts,
		      "Times that an interval ended on a CPU with no telling who ran there.");
	stats_counter(stats, "ring", "names", ring->names.records,
		      "Records of new cgroups that were read.");
	stats_counter(stats, "ring", "lost_names", ring->names.lost,
		      "Records of new cgroups that there was no room for.");
	warning = cgroup_watch_report(ring->watch, "ring", stats);
	if (now_ns(CLOCK_MONOTONIC) < ring->warn_until_ns)
		return "a ring overflowed in the last minute, and what it lost is unattributed; "
		       "raise ring_size, or give the daemon more CPU time";
	return warning;
}

static void forget(void *userdata, struct node *node)
{
	const struct ring *ring = userdata;

	cgroup_watch_forget(ring->watch, node);
}

static void ring_stop(struct engine *engine)
{
	struct ring *ring = ring_of(engine);

	tree_observe(ring->common.context->tree, NULL);
	each_cpu(ring, ring_cpu_free);
	names_release(&ring->names);
	cgroup_watch_free(ring->watch);
	free(ring);
}

static int follow_cgroups(struct ring *ring, struct error *error)
{
	const struct engine_context *context = ring->common.context;
	int r = cgroup_watch_new(context->loop, context->root, context->tree,
				 (struct cgroup_watch_hook){ take_names, ring }, &ring->watch,
				 error);

	if (r < 0)
		return r;
	ring->names = (struct names){ .root = context->root,
				      .tree = context->tree,
				      .watch = ring->watch };
	tree_observe(context->tree, &(struct tree_observer){ .forget = forget, .userdata = ring });
	return cgroup_watch_sync(ring->watch, error);
}

static int ring_start(const struct engine_context *context, struct engine **engine,
		      struct error *error)
{
	unsigned cpu_limit = cpu_list_limit(&context->cpus);
	struct ring *ring;
	int r;

	if (context->root->no_perf_event)
		return error_set(error, -EOPNOTSUPP, "%s", context->root->no_perf_event);
	ring = calloc(1, sizeof(*ring) + cpu_limit * sizeof(struct ring_cpu *));
	if (!ring)
		return error_no_memory(error);
	ring->engine.ops = &ring_engine;
	ring->common.context = context;
	ring->common.on_filling = on_filling;
	ring->common.userdata = ring;
	ring->cpu_limit = cpu_limit;

	r = follow_cgroups(ring, error);
	if (r < 0)
		ring_stop(&ring->engine);
	else
		*engine = &ring->engine;
	return r;
}

const struct engine_ops ring_engine = {
	.name = "ring",
	.exact = true,
	.start = ring_start,
	.stop = ring_stop,
	.arm = ring_arm,
	.disarm = ring_disarm,
	.collect = ring_collect,
	.report = ring_report,
};
