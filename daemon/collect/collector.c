/* SPDX-License-Identifier: MIT */
#include "collect/collector.h"

#include <systemd/sd-device.h>

#include "base/crew.h"
#include "base/log.h"
#include "base/timer.h"
#include "collect/cpus.h"
#include "collect/plausible.h"
#include "collect/uncore.h"
#include "counters/countable.h"
#include "host/pid-namespace.h"

/* Where there is no udev, this is how a CPU that comes online is noticed between ticks. */
#define CPU_POLL_NS (250 * NS_PER_MS)

#define SKEW_WARNING_NS (60 * NS_PER_S)

static const struct engine_ops *const engines[] = {
#ifdef HAVE_BPF
	&bpf_engine,
#endif
	&ring_engine,
	&native_engine,
};

struct collector {
	struct engine_context context;
	struct cgroup_root root; /* a copy, with this thread's fallback */
	struct engine *engine;
	char reason[2 * sizeof(struct error)];
	struct process_counts process_counts;

	struct event_specs *specs;
	struct event_set *events;
	struct armed_cpus cpus;
	struct uncore uncore;
	struct pmu_judge judge;
	sd_device_monitor *hotplug;
	sd_event_source *cpu_poll;

	uint64_t opened_ns, collected_ns; /* CLOCK_MONOTONIC */
	uint64_t gap_told_ns, skew_ns, skew_warning_ends_ns;
	bool reloaded; /* in this interval; opening a counter stops the CPU's others for a moment */
};

static void update_cpus(struct collector *collector)
{
	if (armed_cpus_update(&collector->cpus, collector->specs))
		timer_set(collector->cpu_poll, now_ns(CLOCK_MONOTONIC) + CPU_POLL_NS);
}

static void collect(struct collector *collector)
{
	struct engine *engine = collector->engine;
	struct cpu_list dead = { 0 };

	engine->cut_ns = now_ns(CLOCK_MONOTONIC);
	engine->ops->collect(engine, &dead);
	uncore_collect(&collector->uncore, collector->context.ledger,
		       engine->cut_ns - collector->collected_ns);
	uncore_follow_hotplug(&collector->uncore, &collector->context.cpus,
			      &collector->context.opener, collector->context.ledger,
			      engine->cut_ns - collector->collected_ns);
	armed_cpus_drop_dead(&collector->cpus, &dead, collector->collected_ns);
	collector->collected_ns = engine->cut_ns;
	update_cpus(collector);
}

static struct interval *stamp(const struct collector *collector, struct interval *interval)
{
	if (!interval)
		return NULL;
	interval->time_ns =
		now_ns(CLOCK_REALTIME) - (now_ns(CLOCK_MONOTONIC) - collector->collected_ns);
	interval->length_ns = collector->collected_ns - collector->opened_ns;
	interval->cpus = cpu_list_count(&collector->cpus.armed);
	interval->gap_ns = collector->cpus.gap_ns - collector->gap_told_ns;
	return interval;
}

static void note_skew(struct collector *collector, const struct interval *interval)
{
	double skew = skew_fraction(interval->elapsed_ns, interval->counted_ns);

	if (skew == 0)
		return;
	collector->skew_ns += interval->elapsed_ns - interval->counted_ns;
	if (collector->reloaded)
		return;
	if (collector->collected_ns >= collector->skew_warning_ends_ns)
		log_warning("the counters were off for %.1f%% of an interval, while the kernel "
			    "switched per-cgroup events",
			    100 * skew);
	collector->skew_warning_ends_ns = collector->collected_ns + SKEW_WARNING_NS;
}

struct interval *collector_close(struct collector *collector)
{
	struct interval *interval;

	collect(collector);
	interval = stamp(collector, ledger_close(collector->context.ledger));
	if (!interval)
		return NULL;
	collector->opened_ns = collector->collected_ns;
	collector->gap_told_ns = collector->cpus.gap_ns;
	note_skew(collector, interval);
	collector->reloaded = false;
	pmu_judge_look(&collector->judge, collector->specs, interval,
		       collector->engine->ops->tells_idle, collector->collected_ns);
	return interval;
}

struct interval *collector_close_last(struct collector *collector)
{
	collector->engine->is_ending = true;
	return collector_close(collector);
}

struct interval *collector_partial(struct collector *collector)
{
	collect(collector);
	return stamp(collector, ledger_partial(collector->context.ledger));
}

static void log_unsupported(const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->events[i].unsupported[0])
			log_warning("cannot count %s: %s", events->events[i].name,
				    events->events[i].unsupported);
		else if (events->events[i].note[0])
			log_info("%s: %s", events->events[i].name, events->events[i].note);
}

/* Only the engine can say whether the events of waiting are measured. */
static int finish_events(struct engine *engine, struct event_specs *specs,
			 struct event_set **events, struct error *error)
{
	const char *lack = engine->ops->lacks_waits ? engine->ops->lacks_waits(engine)
						    : "waits are measured by the bpf engine only";

	event_specs_set_wait_lack(specs, lack);
	event_set_unref(*events);
	*events = events_of(specs);
	return *events ? check_any_countable(specs, error) : error_no_memory(error);
}

/* Tries the events, and opens those that need no engine. */
static int prepare_events(const struct collector *collector, struct event_specs *specs,
			  struct trials *trials, struct uncore *uncore, struct event_set **events,
			  struct error *error)
{
	const struct engine_context *context = &collector->context;
	const struct event_specs *running = collector->engine ? collector->specs : NULL;
	struct cpu_list online;
	int r = cpus_online(&context->cpus, &online, error);

	if (r >= 0)
		r = find_countable(specs, running, &online, &context->opener, trials, error);
	if (r >= 0)
		r = uncore_open(uncore, &collector->uncore, specs, &online, &context->opener,
				error);
	if (r < 0)
		return r;
	if (collector->engine)
		return finish_events(collector->engine, specs, events, error);
	*events = events_of(specs);
	return *events ? 0 : error_no_memory(error);
}

int collector_set_events(struct collector *collector, struct event_specs *taken,
			 struct interval **closed, struct error *error)
{
	CLEANUP(event_specs_free) struct event_specs *specs = taken;
	CLEANUP(event_set_unref) struct event_set *events = NULL;
	CLEANUP(uncore_close) struct uncore uncore = { 0 };
	CLEANUP(trials_close) struct trials trials = { 0 };
	int r = prepare_events(collector, specs, &trials, &uncore, &events, error);

	collector->reloaded = true;
	if (r < 0 || same_events(specs, collector->specs))
		return r;
	*closed = collector_close(collector);
	if (!*closed || ledger_set_events(collector->context.ledger, events) < 0)
		return error_no_memory(error);

	log_unsupported(events);
	uncore_inherit(&uncore, &collector->uncore);
	SWAP(uncore, collector->uncore);
	SWAP(specs, collector->specs);
	SWAP(events, collector->events);
	armed_cpus_rearm(&collector->cpus, collector->specs);
	collector->reloaded = true;
	collect(collector);
	return 0;
}

static void count_processes(struct collector *collector, bool on)
{
	collector->engine->ops->count_processes(collector->engine, on);
	collect(collector);
}

int collector_begin_process_count(struct collector *collector, const char *path,
				  struct process_count **process_count, struct error *error)
{
	int r;

	if (!collector->engine->ops->count_processes)
		return error_set(error, -EOPNOTSUPP,
				 "the %s engine cannot count by process; that takes the bpf engine",
				 collector->engine->ops->name);
	count_processes(collector, true);
	r = process_count_begin(&collector->process_counts, collector->context.tree, path,
				collector->events, process_count);
	if (r == 0)
		return 0;
	count_processes(collector, collector->process_counts.count > 0);
	return r == -ENOENT ? error_set(error, r, "no cgroup %s", path) : error_no_memory(error);
}

int collector_end_process_count(struct collector *collector, struct process_count *process_count,
				struct process_table **table, struct error *error)
{
	int r;

	count_processes(collector, collector->process_counts.count > 1);
	r = process_count_end(&collector->process_counts, process_count, table);
	if (r == -E2BIG)
		return error_set(error, r, "more than %d processes ran; ask for a shorter duration",
				 COUNTED_PROCESSES_MAX);
	return r < 0 ? error_no_memory(error) : 0;
}

void collector_report(struct collector *collector, struct status *status)
{
	const struct armed_cpus *cpus = &collector->cpus;
	struct stats *stats = &status->stats;

	tree_stats(collector->context.tree, stats);
	stats_gauge(stats, "cpus", "counted", cpu_list_count(&cpus->armed), "CPUs being counted.");
	stats_counter(stats, "cpus", "reopened", cpus->reopened,
		      "Times that a CPU came online and got new counters.");
	stats_counter(stats, "cpus", "gap_ns", cpus->gap_ns,
		      "The most time that CPUs can have been online without counters.");
	stats_counter(stats, "cpus", "skew_ns", collector->skew_ns,
		      "CPU time that the counters missed while per-cgroup events were switched.");
	stats_counter(stats, "cpus", "implausible", collector->judge.verdicts,
		      "Times that a CPU's cycles or instructions could not be right.");

	status_warn(status, collector->engine->ops->report(collector->engine, stats));
	status_warn(status, pmu_judge_warning(&collector->judge, collector->collected_ns));
	status->events = collector->events;
	if (collector->engine->ops->report_overhead)
		collector->engine->ops->report_overhead(collector->engine,
							cpu_list_count(&cpus->armed), status);
	else if (collector->context.max_overhead_ppm &&
		 collector->context.max_overhead_ppm != MAX_OVERHEAD_AUTO)
		status_warn(status, "max_overhead is not kept to: that takes the bpf engine");
	if (tree_folded(collector->context.tree) > 0)
		status_warn(status, "some cgroups have no row, and are charged to an ancestor; "
				    "see max_cgroups, and \"folded\" in snapshots");
	if (cpus->any_failing)
		status_warn(status, "a CPU is online and is not being counted; the log says why");
	if (collector->collected_ns < collector->skew_warning_ends_ns)
		status_warn(status,
			    "counts are skewed: per-cgroup perf events, of the native engine or of "
			    "another program, stop all counters at each cgroup switch");
}

static int on_cpu_poll(UNUSED sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	update_cpus(userdata);
	return 0;
}

static int on_hotplug(UNUSED sd_device_monitor *monitor, UNUSED sd_device *device, void *userdata)
{
	collect(userdata);
	return 0;
}

/* A shortcut only: ticks and polling find the same, later. */
static void watch_hotplug(struct collector *collector)
{
	if (sd_device_monitor_new(&collector->hotplug) < 0 ||
	    sd_device_monitor_filter_add_match_subsystem_devtype(collector->hotplug, "cpu", NULL) <
		    0 ||
	    sd_device_monitor_attach_event(collector->hotplug, collector->context.loop) < 0 ||
	    sd_device_monitor_start(collector->hotplug, on_hotplug, collector) < 0)
		collector->hotplug = sd_device_monitor_unref(collector->hotplug);
}

static void stop_engine(struct collector *collector)
{
	struct engine *engine = TAKE(collector->engine);

	armed_cpus_release(&collector->cpus);
	if (engine)
		engine->ops->stop(engine);
	ledger_free(TAKE(collector->context.ledger));
	tree_free(TAKE(collector->context.tree));
}

static int start_engine(struct collector *collector, const struct engine_ops *ops,
			struct error *error)
{
	struct engine_context *context = &collector->context;
	int r;

	context->tree = tree_new(context->root->id, context->max_cgroups);
	context->ledger = context->tree ? ledger_new(context->tree, collector->events) : NULL;
	if (!context->ledger)
		return error_no_memory(error);
	ledger_set_observer(context->ledger, process_counts_observer, &collector->process_counts);
	ledger_keep_processes(context->ledger, ops->count_processes ? context->process_history : 0);
	r = ops->start(context, &collector->engine, error);
	if (r >= 0)
		r = finish_events(collector->engine, collector->specs, &collector->events, error);
	if (r < 0)
		return r;
	if (ledger_set_events(context->ledger, collector->events) < 0)
		return error_no_memory(error);
	collector->collected_ns = now_ns(CLOCK_MONOTONIC);
	return armed_cpus_start(&collector->cpus, collector->engine, &context->cpus,
				collector->specs, error);
}

static void add_reason(struct collector *collector, const char *engine, const char *why)
{
	size_t length = strlen(collector->reason);

	snprintf(collector->reason + length, sizeof(collector->reason) - length, "; not %s: %.600s",
		 engine, why);
}

static int choose_engine(struct collector *collector, const char *wanted, struct error *error)
{
	bool automatic = streq(wanted, "auto");
	int r = -ENODEV;

	snprintf(collector->reason, sizeof(collector->reason), "%s",
		 automatic ? "the first that starts" : "chosen by the engine setting");
	error_format(error, "cgperfd was built without it");
	if (automatic && !streq(engines[0]->name, "bpf"))
		add_reason(collector, "bpf", error->text);
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		if (!automatic && !streq(wanted, engines[i]->name))
			continue;
		r = start_engine(collector, engines[i], error);
		if (r >= 0)
			return 0;
		stop_engine(collector);
		add_reason(collector, engines[i]->name, error->text);
		if (automatic)
			log_warning("cannot use the %s engine: %s", engines[i]->name, error->text);
	}
	if (automatic)
		return error_set(error, -ENODEV,
				 "no engine can start; \"cgperfctl doctor\" says what to do");
	error_prepend(error, "cannot use the %s engine: ", wanted);
	return r == -EINVAL ? -ENODEV : r; /* it is no mistake in the config */
}

int collector_new(sd_event *loop, const struct collector_settings *settings,
		  struct event_specs *specs, struct collector **result, struct error *error)
{
	CLEANUP(collector_free) struct collector *collector = calloc(1, sizeof(*collector));
	CLEANUP(trials_close) struct trials trials = { 0 };
	int r;

	if (!collector || timer_new(loop, &collector->cpu_poll, on_cpu_poll, collector) < 0) {
		event_specs_free(specs);
		return error_no_memory(error);
	}
	collector->specs = specs;
	collector->root = *settings->root;
	collector->root.fallback = settings->cgroup_opener;
	collector->context = (struct engine_context){
		.loop = loop,
		.process_counts = &collector->process_counts,
		.root = &collector->root,
		.opener = settings->opener,
		.cpus = settings->cpus,
		.max_cgroups = settings->max_cgroups,
		.ring_bytes = settings->ring_bytes,
		/* The hooks see the host's pids. */
		.process_history = in_pid_namespace("/proc") ? 0 : settings->process_history,
		.long_wait_ns = settings->long_wait_ns,
		.max_overhead_ppm = settings->max_overhead_ppm,
	};
	r = prepare_events(collector, specs, &trials, &collector->uncore, &collector->events,
			   error);
	if (r < 0)
		return r;
	watch_hotplug(collector);
	r = choose_engine(collector, settings->engine, error);
	if (r < 0)
		return r;

	log_unsupported(collector->events);

	/* The CPUs were armed one by one. The first interval starts on all of them at once. */
	collect(collector);
	ledger_discard(collector->context.ledger);
	collector->opened_ns = collector->collected_ns;
	*result = TAKE(collector);
	return 0;
}

void collector_allow_threads(struct collector *collector)
{
	collector->context.crew = crew_new("cgperfd-flush");
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	stop_engine(collector);
	crew_free(collector->context.crew);
	uncore_close_at(&collector->uncore);
	pmu_judge_release(&collector->judge);
	sd_device_monitor_unref(collector->hotplug);
	sd_event_source_disable_unref(collector->cpu_poll);
	event_set_unref(collector->events);
	event_specs_free(collector->specs);
	free(collector);
}

const struct engine_ops *collector_engine(const struct collector *collector)
{
	return collector->engine->ops;
}

const char *collector_engine_reason(const struct collector *collector)
{
	return collector->reason;
}

struct event_set *collector_events(const struct collector *collector)
{
	return collector->events;
}
