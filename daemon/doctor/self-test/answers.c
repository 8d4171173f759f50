/* SPDX-License-Identifier: MIT */
#include "doctor/self-test/answers.h"

/* In the order of ANSWER_EVENTS. */
enum {
	CLOCK,
	FAULTS,
	SWITCHES,
	WAIT,
	THROTTLED,
	CYCLES,
	INSTRUCTIONS,
	BRANCHES
};

/* An estimate from part of a short run is rough. With too little of the run it proves nothing. */
#define SCALED_SLACK 0.25
#define RUNNING_MIN 0.1

#define ATTEMPTS 4

struct quiz {
	const struct trial *trial;
	uint32_t slots[SCRATCH_CGROUPS];
	unsigned cpu;
	const struct job *job;
	struct run run;
	json_t *tests;
	uint64_t unbalanced, stray; /* in all runs */
	bool any_wrong, out_of_memory;
};

struct range {
	double least, most;
};

static struct range about(double answer, double slack)
{
	return (struct range){ answer * (1 - slack), answer * (1 + slack) };
}

static json_t *new_test(const char *name, const char *cgroup, unsigned cpu, const char *status)
{
	return json_pack("{ss ss* so* ss}", "name", name, "cgroup", cgroup, "cpu",
			 cpu == ANY_CPU ? NULL : json_integer(cpu), "status", status);
}

static void add_with(struct quiz *quiz, json_t *test, json_t *members)
{
	quiz->out_of_memory |= json_object_update_new(test, members) < 0;
	quiz->out_of_memory |= json_array_append_new(quiz->tests, test) < 0;
}

static void skip(struct quiz *quiz, const char *name, unsigned worker, const char *reason)
{
	add_with(quiz, new_test(name, scratch_names[worker], quiz->cpu, "skip"),
		 json_pack("{ss}", "reason", reason));
}

static void judge(struct quiz *quiz, const char *name, const char *cgroup, struct range range,
		  uint64_t measured, bool scaled)
{
	uint64_t least = (uint64_t)(range.least * (scaled ? 1 - SCALED_SLACK : 1) + 0.5);
	uint64_t most = (uint64_t)(range.most * (scaled ? 1 + SCALED_SLACK : 1) + 0.5);
	bool right = least <= measured && measured <= most;

	quiz->any_wrong |= !right;
	add_with(quiz, new_test(name, cgroup, quiz->cpu, right ? "pass" : "fail"),
		 json_pack("{sI sI sI sb}", "expected_min", (json_int_t)least, "expected_max",
			   (json_int_t)most, "measured", (json_int_t)measured, "scaled", scaled));
}

static struct amount counted(const struct quiz *quiz, unsigned cgroup, size_t event)
{
	return interval_amount(quiz->run.interval, quiz->slots[cgroup], ANY_CPU, event);
}

static const struct event *event_at(const struct quiz *quiz, size_t event)
{
	return &quiz->trial->specs->specs[event].event;
}

static void expect(struct quiz *quiz, unsigned worker, size_t index, struct range range)
{
	const struct event *event = event_at(quiz, index);
	struct amount amount = counted(quiz, worker, index);

	if (event->unsupported[0])
		skip(quiz, event->name, worker, event->unsupported);
	else if (range.most == 0)
		skip(quiz, event->name, worker, "no answer is known for this architecture");
	else if ((double)amount.running_ns < RUNNING_MIN * (double)amount.enabled_ns)
		skip(quiz, event->name, worker, "other programs held the counters");
	else
		judge(quiz, event->name, scratch_names[worker], range, amount.value,
		      amount.running_ns < amount.enabled_ns);
}

static double amount_of_work(const struct quiz *quiz, unsigned worker)
{
	return (double)quiz->job->turns * (double)quiz->job->amounts[worker];
}

static void check_faults(struct quiz *quiz, unsigned worker)
{
	double pages = amount_of_work(quiz, worker);

	/* After a fork, the code and the stack are faulted in anew. */
	expect(quiz, worker, FAULTS, (struct range){ pages, 1.01 * pages });
	expect(quiz, worker, SWITCHES, about((double)quiz->run.workers[worker].switches, 0.02));
}

static void check_loop(struct quiz *quiz, unsigned worker)
{
	const struct testimony *testimony = &quiz->run.workers[worker];
	double rounds = amount_of_work(quiz, worker);

	expect(quiz, worker, INSTRUCTIONS, about(loop_instructions * rounds, 0.01));
	expect(quiz, worker, BRANCHES, about(loop_branches * rounds, 0.01));
	/* From 100 MHz to 10 GHz. Its CPU time can leave out what a hypervisor did for it. */
	expect(quiz, worker, CYCLES,
	       (struct range){ 0.1 * (double)testimony->cpu_ns,
			       10 * (double)(quiz->run.closed_ns - testimony->ready_ns) });
}

/* The clock has what interrupts and a hypervisor took, which a task's own CPU time can lack. */
static void check_contest(struct quiz *quiz, unsigned worker)
{
	const struct testimony *own = &quiz->run.workers[worker];
	double span = (double)(quiz->run.closed_ns - own->ready_ns);
	double others = (double)quiz->run.workers[!worker].cpu_ns;
	const char *name = "cpu-clock + waits", *lack = event_at(quiz, WAIT)->unsupported;

	expect(quiz, worker, CLOCK,
	       (struct range){ 0.95 * (double)own->cpu_ns, 1.02 * span - 0.95 * others });
	if (lack[0]) {
		skip(quiz, name, worker, lack);
		return;
	}
	/* A task that never sleeps is always running or waiting. */
	judge(quiz, name, scratch_names[worker],
	      (struct range){ 0.98 * (double)(own->ended_ns - own->began_ns), 1.02 * span },
	      counted(quiz, worker, CLOCK).value + counted(quiz, worker, WAIT).value +
		      counted(quiz, worker, THROTTLED).value,
	      false);
}

static const struct workload {
	struct job job;
	void (*check)(struct quiz *quiz, unsigned worker);
} workloads[] = {
	/* So few turns fit in a ring of the default size, however late it is read. */
	{ { touch_pages, { 24, 12 }, 250, false }, check_faults },
	{ { run_loop, { 600000, 200000 }, 100, false }, check_loop },
	{ { spin_for, { 40 * NS_PER_MS, 20 * NS_PER_MS }, 1, true }, check_contest },
};

static uint64_t imbalance(const struct interval *interval, size_t event)
{
	uint64_t whole = 0, parts = interval->unread[event];
	struct share share;

	for (unsigned cpu = 0; cpu < interval->cpu_limit; cpu++)
		for (size_t at = 0;
		     shares_get(&interval->shares[cpu], &at, interval->events->count, &share);)
			*(share.slot == SLOT_SYSTEM ? &whole : &parts) +=
				share.readings[event].count;
	return MAX(whole, parts) - MIN(whole, parts);
}

/* The first interval tells the cgroups' slots. */
static int find_slots(struct quiz *quiz, struct error *error)
{
	CLEANUP(interval_unref) struct interval *first = collector_close(quiz->trial->collector);

	if (!first)
		return error_no_memory(error);
	for (unsigned cgroup = 0; cgroup < SCRATCH_CGROUPS; cgroup++) {
		for (size_t i = 0; i < first->change_count; i++)
			if (first->changes[i].kind == CHANGE_ADDED && first->changes[i].name &&
			    streq(first->changes[i].name, scratch_names[cgroup]))
				quiz->slots[cgroup] = first->changes[i].slot;
		if (quiz->slots[cgroup] == 0)
			return error_set(error, -ENOENT, "the engine did not find the cgroup %s",
					 scratch_names[cgroup]);
	}
	return 0;
}

/* Waits have no counter of the system's, so they add up by definition. */
static void note_strays(struct quiz *quiz)
{
	for (size_t event = 0; event < quiz->trial->specs->count; event++) {
		if (!quiz->trial->specs->specs[event].is_wait)
			quiz->unbalanced += imbalance(quiz->run.interval, event);
		quiz->stray += counted(quiz, CGROUP_EMPTY, event).raw;
	}
}

/* Of the tests from `first` on, only the wrong ones stay, and no longer count. */
static void set_aside(struct quiz *quiz, size_t first)
{
	for (size_t i = json_array_size(quiz->tests); i-- > first;) {
		json_t *status = json_object_get(json_array_get(quiz->tests, i), "status");

		if (streq(json_string_value(status), "fail"))
			quiz->out_of_memory |= json_string_set(status, "redo") < 0;
		else
			json_array_remove(quiz->tests, i);
	}
}

/*
 * A switch that the kernel hides gives a worker a stranger's slice, and not every engine can tell.
 * That seldom happens twice running, while a fault stays.
 */
static int try_workload(struct quiz *quiz, const struct workload *workload,
			const struct scratch *scratch, struct error *error)
{
	quiz->job = &workload->job;
	for (unsigned attempt = 1;; attempt++) {
		size_t first = json_array_size(quiz->tests);
		int r = run_job(quiz->trial, scratch, quiz->cpu, quiz->job, &quiz->run, error);

		if (r < 0)
			return r;
		note_strays(quiz);
		quiz->any_wrong = false;
		for (unsigned worker = 0; worker < WORKERS; worker++)
			workload->check(quiz, worker);
		if (!quiz->any_wrong || attempt == ATTEMPTS)
			return 0;
		set_aside(quiz, first);
	}
}

int check_answers(const struct trial *trial, const struct scratch *scratch,
		  const struct cpu_list *cpus, json_t *tests, struct error *error)
{
	struct quiz quiz = { .trial = trial, .tests = tests };
	int r = find_slots(&quiz, error);

	cpu_list_for_each(cpu, cpus) {
		quiz.cpu = cpu;
		for (size_t i = 0; r == 0 && i < ARRAY_SIZE(workloads); i++)
			r = try_workload(&quiz, &workloads[i], scratch, error);
	}
	interval_unref(quiz.run.interval);
	if (r < 0)
		return r;
	quiz.cpu = ANY_CPU;
	judge(&quiz, "every event", scratch_names[CGROUP_EMPTY], about(0, 0), quiz.stray, false);
	if (collector_engine(trial->collector)->exact)
		judge(&quiz, "system - parts", NULL, about(0, 0), quiz.unbalanced, false);
	return quiz.out_of_memory ? error_no_memory(error) : 0;
}
