/* SPDX-License-Identifier: MIT */
#include "host/realtime.h"

#include <glob.h>
#include <sched.h>

#include "common/number.h"
#include "host/cpu-list.h"
#include "host/process-status.h"
#include "host/text-file.h"

#define WATCH_US 100000

struct suspect {
	pid_t tid;
	unsigned cpu;
	uint64_t sleeps;
};

static void glob_release_at(glob_t *found)
{
	globfree(found);
}

/* An offline CPU can have no server, and needs none. */
static bool lacks_a_server(const char *sysfs)
{
	struct cpu_list online;
	long runtime;

	if (cpu_list_read(&online, NULL, "%s/devices/system/cpu/online", sysfs) < 0)
		return false;
	cpu_list_for_each(cpu, &online)
		if (text_file_read_number(&runtime,
					  "%s/kernel/debug/sched/fair_server/cpu%u/runtime", sysfs,
					  cpu) == 0 &&
		    runtime == 0)
			return true;
	return false;
}

/* From Linux 6.12 a server on each CPU runs ordinary tasks, whatever the sysctl says. */
static const char *find_unthrottling(const char *sysfs, const char *proc)
{
	long runtime = 0, period = LONG_MAX;
	char release[128] = "";

	text_file_read(release, sizeof(release), "%s/sys/kernel/osrelease", proc);
	if (strverscmp(release, "6.12") < 0) {
		text_file_read_number(&runtime, "%s/sys/kernel/sched_rt_runtime_us", proc);
		text_file_read_number(&period, "%s/sys/kernel/sched_rt_period_us", proc);
		return runtime < 0 || runtime >= period ? "kernel.sched_rt_runtime_us" : NULL;
	}
	return lacks_a_server(sysfs) ? "a runtime of 0 in /sys/kernel/debug/sched/fair_server"
				     : NULL;
}

static uint64_t count_sleeps(const char *thread)
{
	auto_fclose FILE *file = text_file_open("%s/status", thread);
	char line[128];
	const char *digits;
	uint64_t sleeps = 0;

	while (file && fgets(line, sizeof(line), file))
		if ((digits = skip_prefix(line, "voluntary_ctxt_switches:\t")) &&
		    number_scan(&digits, 10, &sleeps) == 0)
			break;
	return sleeps;
}

/* Its `tid` is 0 unless the thread is real-time, and wants a CPU. */
static struct suspect look_at(const char *thread)
{
	struct thread_stat stat;
	char text[2048];

	if (text_file_read(text, sizeof(text), "%s/stat", thread) < 0 ||
	    thread_stat_parse(text, &stat) < 0 || !stat.is_runnable ||
	    (stat.policy != SCHED_FIFO && stat.policy != SCHED_RR))
		return (struct suspect){ 0 };
	return (struct suspect){ stat.tid, stat.cpu, count_sleeps(thread) };
}

static struct suspect find_spinner(const char *proc)
{
	CLEANUP(glob_release) glob_t threads = { 0 };
	auto_free struct suspect *before = NULL;
	char pattern[PATH_MAX];
	bool any = false;

	snprintf(pattern, sizeof(pattern), "%s/[0-9]*/task/[0-9]*", proc);
	glob(pattern, GLOB_NOSORT, NULL, &threads);
	before = calloc(threads.gl_pathc + 1, sizeof(*before));
	for (size_t i = 0; before && i < threads.gl_pathc; i++) {
		before[i] = look_at(threads.gl_pathv[i]);
		any |= before[i].tid != 0;
	}
	if (any)
		usleep(WATCH_US);
	for (size_t i = 0; any && i < threads.gl_pathc; i++) {
		struct suspect after = before[i].tid ? look_at(threads.gl_pathv[i]) : before[i];

		if (after.tid && after.sleeps == before[i].sleeps)
			return after;
	}
	return (struct suspect){ 0 };
}

struct realtime realtime_examine(const char *sysfs, const char *proc)
{
	const char *setting = find_unthrottling(sysfs, proc);
	struct suspect spinner = setting ? find_spinner(proc) : (struct suspect){ 0 };

	return (struct realtime){ setting, spinner.tid, spinner.cpu };
}

int realtime_check(const struct realtime *realtime, struct error *error)
{
	if (!realtime->spinner)
		return 0;
	return error_set(
		error, -EBUSY,
		"the real-time thread %d holds CPU %u, and throttling is off (%s): to start "
		"or stop counting can block in the kernel until it sleeps",
		realtime->spinner, realtime->cpu, realtime->unthrottled_by);
}
