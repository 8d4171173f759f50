/* SPDX-License-Identifier: MIT */
/* cgperfctl run: a command waits in a fresh cgroup until the daemon counts that, and then execs. */
#include "commands/commands.h"
#include "run/child.h"
#include "run/hierarchy.h"
#include "run/report.h"
#include "run/run-cgroup.h"
#include "util/terminal.h"

struct run {
	const struct options *options;
	FILE *file; /* for the report, if that is not to go to stderr */
	struct cgperf_client *client;
	struct child child;
	struct run_cgroup cgroup;
	struct run_counts counts;
};

static int enclose_child(struct run *run)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	const struct options *options = run->options;
	struct error error;
	uint64_t version = 0;
	const char *root;
	int r = cgperf_get_status(run->client, &status, &error);

	if (r < 0)
		return complain(r, "%s", error.text);
	root = cgperf_status_text(status, "cgroup_root");
	if (!root || cgperf_status_number(status, "cgroup_version", &version) < 0)
		return complain(-EBADMSG, "cgperfd does not say which cgroup tree it reports");
	r = child_start(&run->child, options->arguments, options->value[FLAG_WAIT]);
	if (r < 0)
		return r;
	return run_cgroup_make(&run->cgroup, root, version == 1, run->child.pid,
			       options->timeout_ms);
}

/* Whatever can fail is tried here, before the command has had any effect. */
static int prepare(struct run *run)
{
	const char *output = run->options->value[FLAG_OUTPUT];
	int r = options_client(run->options, &run->client);

	if (r < 0)
		return r;
	run->file = output ? fopen(output, "we") : NULL;
	if (output && !run->file)
		return complain(-EIO, "cannot write %s: %m", output);
	r = enclose_child(run);
	if (r < 0)
		return r;
	run->counts = (struct run_counts){
		.client = run->client,
		.timeout_ms = run->options->timeout_ms,
		.events = run->options->value[FLAG_EVENTS],
		.path = run->cgroup.path,
		.id = run->cgroup.id,
	};
	return run_counts_start(&run->counts);
}

static int count_command(struct run *run)
{
	struct report report = { .counts = &run->counts };
	uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
	int r = child_release(&run->child, run->options->arguments[0]);

	if (r != 0)
		return r;
	child_wait(&run->child, run->options->value[FLAG_WAIT]);
	report.elapsed_ns = now_ns(CLOCK_MONOTONIC) - start_ns;
	report.exit_status = child_exit_status(&run->child);
	r = run_counts_stop(&run->counts);
	report.left_running = count_processes(run->cgroup.directory);
	if (r >= 0)
		r = report_print(&report, run->options, run->file ?: stderr);
	return report.exit_status == 0 && r < 0 ? EXIT_FAILURE : report.exit_status;
}

int command_run(const struct options *options)
{
	struct run run = { .options = options, .child.channel = -1 };
	int r = prepare(&run);

	if (r >= 0)
		r = count_command(&run);
	run_counts_clear(&run.counts);
	child_abandon(&run.child);
	run_cgroup_remove(&run.cgroup);
	cgperf_client_free(run.client);
	if (run.file)
		fclose(run.file);
	child_imitate_interrupt(&run.child);
	return r;
}
