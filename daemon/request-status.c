/* SPDX-License-Identifier: MIT */
/* The daemon's account of itself. */
#include <dirent.h>
#include <sys/resource.h>

#include "base/log.h"
#include "common/number.h"
#include "host/text-file.h"
#include "requests.h"

DEFINE_CLEANUP(DIR *, closedir)

static void add_resident_size(struct stats *stats)
{
	char text[256];
	const char *resident = text_file_read(text, sizeof(text), "/proc/self/statm") < 0
				       ? NULL
				       : strchr(text, ' ');

	if (resident)
		stats_gauge(stats, "daemon", "rss_bytes",
			    (uint64_t)number_leading(resident) * (uint64_t)getpagesize(),
			    "Resident memory of the main process.");
}

static void add_descriptors(struct stats *stats)
{
	CLEANUP(closedir) DIR *directory = opendir("/proc/self/fd");
	uint64_t entries = 0;

	while (directory && readdir(directory))
		entries++;
	/* Less ".", ".." and the one that reads them. */
	if (directory)
		stats_gauge(stats, "daemon", "descriptors", entries - 3,
			    "Open descriptors of the main process.");
}

static void add_limits(const struct config *config, struct stats *stats)
{
	struct rlimit descriptors = { 0 };

	getrlimit(RLIMIT_NOFILE, &descriptors);
	stats_gauge(stats, "limits", "max_cgroups", config->max_cgroups,
		    "The max_cgroups setting.");
	stats_gauge(stats, "limits", "history_ns", config->history_ns, "The history setting.");
	stats_gauge(stats, "limits", "history_bytes", config->history_bytes,
		    "The history_memory setting.");
	stats_gauge(stats, "limits", "descriptors", descriptors.rlim_cur,
		    "The limit on open descriptors.");
}

void request_status(void *userdata, struct status *status)
{
	const struct manager *manager = userdata;
	struct stats *stats = &status->stats;

	*status = manager->latest->status;
	status->engine = manager->engine->name;
	status->engine_reason = manager->engine_reason;
	status->cgroup_root = manager->root->path;
	status->cgroup_version = manager->root->version;
	status->events = manager->events;
	if (manager->engine->exact && history_equation_failures(manager->history) > 0)
		status_warn(status, "the parts of an interval did not add up to the whole; "
				    "that is a bug in cgperf, worth reporting");

	add_limits(manager->config, stats);
	history_stats(manager->history, stats);
	stats_counter(stats, "daemon", "cpu_ns", now_ns(CLOCK_PROCESS_CPUTIME_ID),
		      "CPU time of the main process, without what it adds to each switch.");
	add_resident_size(stats);
	add_descriptors(stats);
	stats_counter(stats, "daemon", "log_dropped", log_dropped(),
		      "Log messages held back by the rate limit, or lost to a full pipe.");
	stats_counter(stats, "daemon", "reloads", manager->reloads, "Reloads that took effect.");
	stats_counter(stats, "daemon", "failed_reloads", manager->failed_reloads,
		      "Reloads that left the running config in force.");
}
