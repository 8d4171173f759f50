/* SPDX-License-Identifier: MIT */
/* The facts that only counting shows: the events, the engines, and the PMU. */
#include "collect/plausible.h"
#include "config/resolve.h"
#include "counters/countable.h"
#include "doctor/facts.h"
#include "doctor/trial.h"
#include "host/affinity.h"

#define SPIN_NS (20 * NS_PER_MS)
#define WATCH_NS (100 * NS_PER_MS)
#define RATE_MIN_NS (2 * NS_PER_MS) /* on the PMU, for a rate to mean something */

struct survey {
	struct config config; /* a copy, which borrows all that it points to */
	const struct cgroup_root *root;
	const struct pmu_list *pmus;
	struct cpu_list samples; /* a CPU of each kind */
	bool events_work;	 /* otherwise cpu-clock stands in, to try the engines */
	struct doctor_facts *facts;
};

static void note_events(const struct event_specs *specs, struct doctor_facts *facts)
{
	const char *previous = "";

	facts->events = facts->countable_events = (unsigned)specs->count;
	facts->uncountable.text[0] = '\0';
	/* Backwards, so that neighbours with one reason read "a, b: reason". */
	for (size_t i = specs->count; i-- > 0;) {
		const struct event *event = &specs->specs[i].event;

		if (!event->unsupported[0])
			continue;
		facts->countable_events--;
		if (streq(event->unsupported, previous))
			error_prepend(&facts->uncountable, "%s, ", event->name);
		else
			error_prepend(&facts->uncountable, "%s: %s%s", event->name,
				      event->unsupported, previous[0] ? "; " : "");
		previous = event->unsupported;
	}
}

static unsigned count_guest_events(const struct event_specs *specs, const struct pmu_list *pmus)
{
	unsigned count = 0;

	for (const struct event_spec *spec = specs->specs; spec < specs->specs + specs->count;
	     spec++)
		count += event_is_on_cores(spec, pmus) && !spec->event.unsupported[0] &&
			 !spec->host_only && !spec->parts[0].attr.exclude_guest;
	return count;
}

static int shortfall(struct counter_census census)
{
	return (int)census.needed - (int)census.free;
}

static void take_census(const struct survey *survey, const struct event_specs *specs)
{
	struct counter_census *worst = &survey->facts->counters;

	cpu_list_for_each(cpu, &survey->samples) {
		struct counter_census census = probe_counters(survey->pmus, specs, cpu);

		if (worst->total == 0 || shortfall(census) > shortfall(*worst))
			*worst = census;
	}
}

/* As far as that goes with no engine. A trial of the one that is chosen has the last word. */
static void try_events(struct survey *survey)
{
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	CLEANUP(trials_close) struct trials trials = { 0 };
	struct doctor_facts *facts = survey->facts;
	struct error error;

	if (config_resolve_events(&survey->config, &specs, &error) < 0)
		facts->events_error = error;
	if (specs) {
		survey->events_work =
			find_countable(specs, NULL, &facts->cpus, &opener_here, &trials, NULL) == 0;
		note_events(specs, facts);
		facts->guest_events = count_guest_events(specs, survey->pmus);
	}
	if (survey->pmus->core_count > 0)
		take_census(survey, specs);
}

static void note_rates(const struct trial *trial, const struct interval *interval, unsigned cpu,
		       struct rate_sample *sample)
{
	for (size_t i = 0; i < trial->specs->count; i++) {
		const struct event_spec *spec = &trial->specs->specs[i];
		struct amount amount = interval_amount(interval, SLOT_SYSTEM, cpu, i);
		/* What lies outside the spin may have been idle, and may be all that it ran in. */
		uint64_t busy_ns =
			count_since(amount.running_ns, count_since(amount.enabled_ns, SPIN_NS));
		bool plausible = rate_is_plausible(amount.raw, busy_ns, amount.running_ns);

		if (!event_has_known_rate(spec) || busy_ns < RATE_MIN_NS ||
		    (sample->event[0] && (plausible || !sample->plausible)))
			continue;
		*sample = (struct rate_sample){ "", cpu, amount.raw, amount.running_ns, plausible };
		memcpy(sample->event, spec->event.name, sizeof(sample->event));
	}
}

static void try_rates(const struct survey *survey, const struct trial *trial)
{
	struct cpu_list home;

	if (affinity_get(&home) < 0)
		return;
	cpu_list_for_each(cpu, &survey->samples) {
		CLEANUP(interval_unref) struct interval *interval = NULL;

		if (affinity_pin(cpu) < 0)
			continue;
		interval_unref(collector_close(trial->collector));
		spin_for(SPIN_NS);
		interval = collector_close(trial->collector);
		if (interval)
			note_rates(trial, interval, cpu, &survey->facts->rate);
	}
	affinity_set(&home);
}

static void note_reads(const struct trial *trial, struct overhead_sample *sample)
{
	struct status status = { 0 };

	collector_report(trial->collector, &status);
	for (size_t i = 0; i < trial->specs->count; i++) {
		const struct event_spec *spec = &trial->specs->specs[i];

		if (spec->software || status.read_ns[i] <= sample->slowest_read_ns)
			continue;
		sample->slowest_read_ns = status.read_ns[i];
		memcpy(sample->slowest_event, spec->event.name, sizeof(sample->slowest_event));
	}
	sample->slow_reads = trial_statistic(trial, "overhead", "slow_reads");
	sample->limit = (double)trial_statistic(trial, "overhead", "limit") / 1e9;
}

/* Not overhead.share, which would have the start and our own ticks in it. */
static void watch_overhead(const struct trial *trial, unsigned cpus, struct overhead_sample *sample)
{
	uint64_t began_ns = now_ns(CLOCK_MONOTONIC);
	uint64_t hooks_ns = trial_statistic(trial, "overhead", "hooks_ns");
	uint64_t switches = trial_statistic(trial, "overhead", "switches");

	trial_wait(trial, -1, WATCH_NS);
	sample->hooks_ns = count_since(trial_statistic(trial, "overhead", "hooks_ns"), hooks_ns);
	sample->switches = trial_statistic(trial, "overhead", "switches") - switches;
	sample->cpu_ns = cpus * (now_ns(CLOCK_MONOTONIC) - began_ns);
}

static void try_overhead(const struct trial *trial, struct doctor_facts *facts)
{
	if (!collector_engine(trial->collector)->report_overhead)
		return;
	/* A tick times the reads, and the next goes by the limit that follows from them. */
	for (int i = 0; i < 2; i++)
		interval_unref(collector_close(trial->collector));
	note_reads(trial, &facts->overhead);
	watch_overhead(trial, cpu_list_count(&facts->cpus), &facts->overhead);
}

static int try_engine(const struct survey *survey, const char *engine, bool chosen,
		      struct error *result)
{
	CLEANUP(trial_stop) struct trial trial = { 0 };
	struct config config = survey->config;
	struct event_specs *specs;
	struct error error;
	int r = survey->events_work
			? config_resolve_events(&config, &specs, &error)
			: event_specs_parse("cpu-clock", &(struct event_sources){ .sysfs = "/sys" },
					    &specs, &error);

	config.engine = (char *)engine;
	if (r >= 0)
		r = trial_start(&trial, &config, survey->root, specs, &error);
	if (r < 0) {
		/* The finding names the engine already. */
		const char *cause = strstr(error.text, " engine: ");

		return error_set(result, r, "%s", cause ? cause + strlen(" engine: ") : error.text);
	}
	if (chosen && survey->events_work) {
		note_events(trial.specs, survey->facts);
		try_rates(survey, &trial);
		try_overhead(&trial, survey->facts);
	}
	return 0;
}

/* The last two disturb the machine more, so they are tried only if the daemon would come to them.
 */
static void try_engines(const struct survey *survey)
{
	struct doctor_facts *facts = survey->facts;
	const char *wanted = survey->config.engine;
	bool automatic = streq(wanted, "auto");
	int r = try_engine(survey, "bpf", automatic || streq(wanted, "bpf"), &facts->bpf_error);

	facts->bpf_failure = r;
	if (automatic ? r < 0 : streq(wanted, "ring"))
		r = try_engine(survey, "ring", true, &facts->ring_error);
	if (automatic ? r < 0 : streq(wanted, "native"))
		try_engine(survey, "native", true, &facts->native_error);
}

void doctor_try_counting(const struct config *config, const struct cgroup_root *root,
			 struct doctor_facts *facts)
{
	CLEANUP(pmu_list_free) struct pmu_list *pmus = NULL;
	struct survey survey = { .config = *config, .root = root, .facts = facts };
	struct error error;

	if (pmu_list_load("/sys", &pmus, &error) < 0) {
		facts->events_error = error;
		return;
	}
	survey.pmus = pmus;
	if (facts->cpus_error.text[0])
		survey.config.cpus = NULL;
	probe_choose_cpus(pmus, &facts->cpus, &survey.samples);
	try_events(&survey);
	if (root && !facts->perf_failure)
		try_engines(&survey);
}
