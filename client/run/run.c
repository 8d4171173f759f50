/* SPDX-License-Identifier: MIT */
/* cgperfctl run: a command waits in a fresh cgroup until a daemon counts that, and then execs. */
#include <inttypes.h>
#include <math.h>

#include "commands/commands.h"
#include "model/waits.h"
#include "run/child.h"
#include "run/print.h"
#include "run/run-cgroup.h"
#include "run/run-daemon.h"
#include "run/run-waits.h"
#include "run/signals.h"
#include "util/terminal.h"

/* The command, once. */
struct run {
	struct child child;
	struct run_cgroup cgroup;
	struct run_counts counts;
	struct run_waits waits;
};

/* All the runs. */
struct session {
	const struct options *options;
	struct run_daemon daemon;
	struct run_series series;
	int exit_status; /* of the last run that failed */
	int interrupt;	 /* the signal that ended it early, or 0 */
};

static void run_clear_at(struct run *run)
{
	run_holders_clear(&run->waits.holders);
	run_counts_clear(&run->counts);
	child_abandon(&run->child);
	run_cgroup_remove(&run->cgroup);
}

static int enclose_child(struct run *run, const struct run_daemon *daemon, struct error *error)
{
	const char *root = cgperf_status_text(daemon->status, "cgroup_root");
	unsigned timeout_ms = daemon->options->timeout_ms;
	uint64_t version = 0;
	int r;

	if (!root || cgperf_status_number(daemon->status, "cgroup_version", &version) < 0)
		return error_set(error, -EBADMSG,
				 "cgperfd does not say which cgroup tree it reports");
	r = run_cgroup_make(&run->cgroup, root, version == 1, run->child.pid, timeout_ms, error);
	if (r < 0)
		return r;
	run->counts = (struct run_counts){ .client = daemon->client,
					   .timeout_ms = timeout_ms,
					   .path = run->cgroup.path,
					   .id = run->cgroup.id };
	return run_counts_start(&run->counts, error);
}

/* Whatever can fail is tried here, before the command has had any effect. */
static int prepare(struct session *session, struct run *run)
{
	const struct options *options = session->options;
	struct error error;
	int r;

	while ((r = child_start(&run->child, options->arguments, options->value[FLAG_WAIT])) == 0) {
		r = enclose_child(run, &session->daemon, &error);
		session->interrupt = signals_interrupt();
		if (r == 0 || session->interrupt)
			return session->interrupt ? -EINTR : 0;
		if (session->daemon.own)
			return run_daemon_complain(&session->daemon, "", r, &error);
		run_clear_at(run);
		r = run_daemon_go_private(&session->daemon, &error);
		if (r < 0)
			break;
	}
	return r;
}

/* Returns 126 or 127 if the command cannot be run. */
static int execute(struct session *session, struct run *run, struct outcome *outcome)
{
	const struct options *options = session->options;
	uint64_t start_ns;
	int r;

	run_waits_start(&run->waits, &run->counts, session->daemon.status);
	start_ns = now_ns(CLOCK_MONOTONIC);
	r = child_release(&run->child, options->arguments[0]);
	if (r == 0)
		child_wait(&run->child, options->value[FLAG_WAIT] ? run->cgroup.directory : NULL,
			   session->daemon.own ? private_daemon_pid(session->daemon.own) : 0);
	outcome->ns[TIME_ELAPSED] = (double)(now_ns(CLOCK_MONOTONIC) - start_ns);
	run_waits_stop(&run->waits);

	outcome->exit_status = r ?: child_exit_status(&run->child);
	session->exit_status = outcome->exit_status ?: session->exit_status;
	if (child_died_of_interrupt(&run->child))
		session->interrupt = SIGINT;
	else if (options->repeat)
		session->interrupt = signals_interrupt();
	outcome->interrupted = session->interrupt || signals_interrupt();
	return r;
}

static int read_totals(const struct run *run, const struct run_events *events,
		       struct outcome *outcome)
{
	outcome->totals = calloc(events->count + 1, sizeof(*outcome->totals));
	if (!outcome->totals)
		return -ENOMEM;
	for (size_t i = 0; i < events->count; i++) {
		const struct cgperf_event *event = events->items[i];
		struct run_total *total = &outcome->totals[outcome->total_count++];
		const char *why = run_counts_read(&run->counts, cgperf_event_name(event),
						  &total->count, &total->estimated);

		if (why && cgperf_event_status(event) == CGPERF_UNSUPPORTED)
			why = cgperf_event_reason(event);
		if (why && !(total->missing = strdup(why)))
			return -ENOMEM;
	}
	return 0;
}

/* Returns NULL, or why it was not measured. */
static const char *read_time(const struct run *run, const char *event, double *ns)
{
	bool estimated = false;
	uint64_t count = 0;
	const char *why = run_counts_read(&run->counts, event, &count, &estimated);

	*ns = why ? NAN : (double)count;
	return why;
}

static int read_waits(struct run *run, struct outcome *outcome)
{
	double *ns = outcome->ns, recorded_ns;
	const char *why = read_time(run, CPU_WAIT_EVENT, &ns[TIME_WAITED]);

	read_time(run, THROTTLED_EVENT, &ns[TIME_THROTTLED]);
	read_time(run, BLOCKED_EVENT, &ns[TIME_BLOCKED]);
	if (why) {
		ns[TIME_UNRECORDED] = NAN;
		outcome->why_no_waits = strdup(why);
		return outcome->why_no_waits ? 0 : -ENOMEM;
	}
	run_waits_finish(&run->waits);
	SWAP(outcome->holders, run->waits.holders);
	/* They are read after the counts, so they have more if something still runs. */
	recorded_ns = run_holders_sum(&outcome->holders);
	ns[TIME_WAITED] = MAX(ns[TIME_WAITED], recorded_ns);
	ns[TIME_UNRECORDED] = ns[TIME_WAITED] - recorded_ns;
	return run_holders_finish(&outcome->holders);
}

static int measure(struct session *session, struct run *run, struct outcome *outcome)
{
	struct cpu_times times;
	struct error error;
	int r = run_counts_stop(&run->counts, &error);

	if (r < 0)
		return run_daemon_complain(&session->daemon, "the counts are lost: ", r, &error);
	if (!read_cpu_times(run->cgroup.directory, &times))
		times = child_cpu_times(&run->child);
	outcome->ns[TIME_USER] = (double)(times.user_us * NS_PER_US);
	outcome->ns[TIME_SYSTEM] = (double)(times.system_us * NS_PER_US);
	outcome->left_running = count_processes(run->cgroup.directory);
	outcome->cgroup = strdup(run->cgroup.path);
	if (!outcome->cgroup || read_totals(run, &session->daemon.events, outcome) < 0 ||
	    read_waits(run, outcome) < 0)
		return complain_no_memory();
	return 0;
}

/* Anything but 0 ends the series. */
static int run_once(struct session *session)
{
	CLEANUP(run_clear) struct run run = { .child.channel = -1 };
	CLEANUP(outcome_clear) struct outcome outcome = { 0 };
	struct run_series *series = &session->series;
	int r = prepare(session, &run)
			?: execute(session, &run, &outcome) ?: measure(session, &run, &outcome);

	if (r != 0)
		return r;
	if (!GROW(series->runs, series->capacity, series->count + 1))
		return complain_no_memory();
	series->runs[series->count++] = outcome;
	outcome = (struct outcome){ 0 };
	return 0;
}

static int print_report(struct session *session, FILE *out)
{
	const struct options *options = session->options;
	const struct run_report report = {
		.events = &session->daemon.events,
		.series = &session->series,
		.repeat = options->repeat,
		.why_private = session->daemon.own ? session->daemon.why_private.text : NULL,
	};
	int r;

	if (run_series_finish(&session->series) < 0)
		return complain_no_memory();
	if (options->value[FLAG_JSON])
		r = run_print_json(&report, out);
	else if (options->value[FLAG_CSV])
		r = run_print_csv(&report, out);
	else
		r = run_print_table(&report, out);
	return r < 0 ? r : flush_output(out);
}

/* The runs so far are reported, whatever ended the series. */
static int run_all(struct session *session, FILE *out)
{
	int r = run_daemon_choose(&session->daemon, session->options), printed = 0;

	while (r == 0 && !session->interrupt &&
	       session->series.count < MAX(session->options->repeat, 1))
		r = run_once(session);
	if (session->series.count > 0)
		printed = print_report(session, out);
	if (session->interrupt)
		return EXIT_SIGNAL_BASE + session->interrupt;
	return session->exit_status ?: r ?: printed;
}

int command_run(const struct options *options)
{
	const char *output = options->value[FLAG_OUTPUT];
	struct session session = { .options = options };
	FILE *out;
	int r;

	if (options->repeat > REPEAT_MAX)
		return complain(-EINVAL, "--repeat is at most %d, not %" PRIu64, REPEAT_MAX,
				options->repeat);
	out = output ? fopen(output, "we") : stderr;
	if (!out)
		return complain(-EIO, "cannot write %s: %m", output);
	signals_expect_children();
	r = run_all(&session, out);
	if (output)
		fclose(out);
	run_series_clear(&session.series);
	run_daemon_clear(&session.daemon);
	if (session.interrupt == SIGINT)
		signals_die_of_interrupt();
	return r;
}
