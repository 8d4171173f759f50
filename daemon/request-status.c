/* SPDX-License-Identifier: MIT */
/* The daemon's account of itself. */
#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/log.h"
#include "common/duration.h"
#include "common/number.h"
#include "host/text-file.h"
#include "requests.h"

/* Listing descriptors takes at most one part in this many of the time. */
#define LISTING_BACKOFF 200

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

/* 0 if it cannot tell. */
static uint64_t list_descriptors(void)
{
	CLEANUP(closedir) DIR *directory = opendir("/proc/self/fd");
	uint64_t entries = 0;

	while (directory && readdir(directory))
		entries++;
	/* Less ".", ".." and the one that reads them. */
	return count_since(entries, 3);
}

/* Since Linux 6.2 the directory's size is their number. Before that, the answer may be stale. */
static void add_descriptors(struct manager *manager, struct stats *stats)
{
	uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
	struct stat directory;

	if (stat("/proc/self/fd", &directory) == 0 && directory.st_size > 0) {
		manager->descriptors = (uint64_t)directory.st_size;
	} else if (start_ns >= manager->next_listing_ns) {
		manager->descriptors = list_descriptors();
		manager->next_listing_ns =
			start_ns + LISTING_BACKOFF * (now_ns(CLOCK_MONOTONIC) - start_ns);
	}
	if (manager->descriptors)
		stats_gauge(stats, "daemon", "descriptors", manager->descriptors,
			    "Open descriptors of the main process.");
}

static void describe_history(struct manager *manager, struct status *status)
{
	static const char *const limits[] = {
		[HISTORY_LIMIT_NONE] = "none",
		[HISTORY_LIMIT_AGE] = "history",
		[HISTORY_LIMIT_BYTES] = "history_memory",
		[HISTORY_LIMIT_PROCESS] = "process_memory",
	};
	const struct history_state *state = history_state(manager->history);
	char kept[DURATION_TEXT_SIZE], wanted[DURATION_TEXT_SIZE];

	history_stats(manager->history, &status->stats);
	status->history_limit = limits[state->limit];
	if (state->limit < HISTORY_LIMIT_BYTES)
		return;
	snprintf(
		manager->history_warning, sizeof(manager->history_warning),
		"the history reaches back %s, not the %s asked for: %s",
		duration_format(state->kept_ns - state->kept_ns % NS_PER_S ?: state->kept_ns, kept),
		duration_format(manager->config->history_ns, wanted),
		state->limit == HISTORY_LIMIT_BYTES
			? "raise history_memory"
			: "the daemon is short of memory; raise its limit");
	status_warn(status, manager->history_warning);
}

static void add_limits(const struct config *config, struct stats *stats)
{
	struct rlimit descriptors = { 0 };

	getrlimit(RLIMIT_NOFILE, &descriptors);
	stats_gauge(stats, "limits", "max_cgroups", config->max_cgroups,
		    "The max_cgroups setting.");
	stats_gauge(stats, "limits", "long_wait_ns", config->long_wait_ns,
		    "The long_wait setting.");
	stats_gauge(stats, "limits", "process_history", config->process_history,
		    "The process_history setting.");
	stats_gauge(stats, "limits", "history_ns", config->history_ns, "The history setting.");
	stats_gauge(stats, "limits", "history_bytes", config->history_bytes,
		    "The history_memory setting.");
	stats_gauge(stats, "limits", "descriptors", descriptors.rlim_cur,
		    "The limit on open descriptors.");
}

void request_status(void *userdata, struct status *status)
{
	struct manager *manager = userdata;
	struct stats *stats = &status->stats;

	*status = manager->latest->status;
	status->engine = manager->engine->name;
	status->engine_reason = manager->engine_reason;
	status->cgroup_root = manager->root->path;
	status->cgroup_version = manager->root->version;
	if (status->events != manager->events)
		memset(status->read_ns, 0, sizeof(status->read_ns));
	status->events = manager->events;
	if (manager->root->is_confined)
		status_warn(status, CONFINED_ROOT_WARNING);
	if (manager->engine->exact && history_state(manager->history)->equation_failures > 0)
		status_warn(status, "the parts of an interval did not add up to the whole; "
				    "that is a bug in cgperf, worth reporting");

	add_limits(manager->config, stats);
	describe_history(manager, status);
	if (manager->archiving)
		archiving_describe(manager->archiving, status);
	naming_stats(manager->naming, stats);
	stats_counter(stats, "daemon", "cpu_ns", now_ns(CLOCK_PROCESS_CPUTIME_ID),
		      "CPU time of the main process, without what it adds to each switch.");
	add_resident_size(stats);
	add_descriptors(manager, stats);
	stats_counter(stats, "daemon", "log_dropped", log_dropped(),
		      "Log messages held back by the rate limit, or lost to a full pipe.");
	stats_counter(stats, "daemon", "reloads", manager->reloads, "Reloads that took effect.");
	stats_counter(stats, "daemon", "failed_reloads", manager->failed_reloads,
		      "Reloads that left the running config in force.");
}
