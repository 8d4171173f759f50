/* SPDX-License-Identifier: MIT */
#include "doctor/self-test/self-test.h"

#include "base/log.h"
#include "counters/probe.h"
#include "doctor/self-test/answers.h"
#include "doctor/self-test/machine.h"
#include "doctor/self-test/print.h"
#include "host/realtime.h"

/* Takes `members`. */
static int add_members(json_t *report, json_t *members, struct error *error)
{
	return json_object_update_new(report, members) < 0 ? error_no_memory(error) : 0;
}

static json_t *describe_counters(const struct pmu_list *pmus, const struct cpu_list *cpus)
{
	json_auto_t *list = json_array();

	cpu_list_for_each(cpu, cpus) {
		struct counter_census census = probe_counters(pmus, NULL, cpu);

		if (census.total > 0 &&
		    json_array_append_new(list, json_pack("{si si si}", "cpu", cpu, "total",
							  census.total, "free", census.free)) < 0)
			return NULL;
	}
	return json_pack("{sO}", "counters", list);
}

static json_t *describe_trial(const struct trial *trial, const struct cgroup_root *root)
{
	json_auto_t *warnings = json_array();
	struct status status = { 0 };

	collector_report(trial->collector, &status);
	for (size_t i = 0; i < status.warning_count; i++)
		if (json_array_append_new(warnings, json_string(status.warnings[i])) < 0)
			return NULL;
	return json_pack("{ss si sI sO}", "engine", collector_engine(trial->collector)->name,
			 "cgroup_version", root->version, "unseen_switches",
			 (json_int_t)trial_statistic(trial, "bpf", "unseen_switches"), "warnings",
			 warnings);
}

/* The scratch cgroup is all that the engine is shown, so no other's name can reach the report. */
static int run_tests(const struct config *given, const struct cgroup_root *parent,
		     const struct scratch *scratch, const struct cpu_list *cpus, json_t *report,
		     struct error *error)
{
	CLEANUP(cgroup_root_free) struct cgroup_root *root = NULL;
	CLEANUP(trial_stop) struct trial trial = { 0 };
	json_auto_t *tests = json_array();
	struct config config = *given;
	struct event_specs *specs;
	int r = cgroup_root_open(scratch->path, &root, error);

	if (r < 0)
		return r;
	/* It is one tree, though no controller need be enabled this far down to show it. */
	root->no_perf_event = parent->no_perf_event;
	config.max_cgroups = MAX(config.max_cgroups, 1 + SCRATCH_CGROUPS);
	config.max_overhead_ppm = 0; /* an estimate would blur a wrong answer */
	r = event_specs_parse(ANSWER_EVENTS, &(struct event_sources){ .sysfs = "/sys" }, &specs,
			      error);
	if (r >= 0)
		r = trial_start(&trial, &config, root, specs, error);
	if (r >= 0)
		r = check_answers(&trial, scratch, cpus, tests, error);
	if (r >= 0)
		r = add_members(report, describe_trial(&trial, root), error);
	return r < 0 ? r : add_members(report, json_pack("{sO}", "tests", tests), error);
}

static int fill_report(const struct config *config, json_t *report, struct error *error)
{
	CLEANUP(cgroup_root_free) struct cgroup_root *root = NULL;
	CLEANUP(pmu_list_free) struct pmu_list *pmus = NULL;
	CLEANUP(scratch_remove) struct scratch scratch = { 0 };
	struct cpu_list online, cpus;
	struct realtime realtime = realtime_examine("/sys", "/proc");
	int r = realtime_check(&realtime, error) ?: probe_cpus(config->cpus, &online, error);

	if (r >= 0)
		r = pmu_list_load("/sys", &pmus, error);
	if (r >= 0)
		r = cgroup_root_open(config->cgroup_root, &root, error);
	if (r < 0)
		return r;
	probe_choose_cpus(pmus, &online, &cpus);
	return scratch_make(&scratch, root->path, error)
		       ?: add_members(report, describe_machine(pmus), error)
		       ?: add_members(report, describe_counters(pmus, &cpus), error)
		       ?: run_tests(config, root, &scratch, &cpus, report, error)
		       ?: add_members(report,
				      json_pack("{sb}", "passed", count_tests(report, "fail") == 0),
				      error);
}

int self_test_run(const struct config *config)
{
	json_auto_t *report = json_pack("{ss}", "version", PACKAGE_VERSION);
	struct error error;

	if (fill_report(config, report, &error) < 0) {
		log_error("%s", error.text);
		return EXIT_FAILURE;
	}
	if (!config->json)
		print_report(report);
	else if (json_dumpf(report, stdout, JSON_COMPACT) == 0)
		putchar('\n');
	if (fflush(stdout) != 0 || ferror(stdout)) {
		log_error("cannot write the report: %m");
		return EXIT_FAILURE;
	}
	return count_tests(report, "fail") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
