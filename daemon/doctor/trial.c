/* SPDX-License-Identifier: MIT */
#include "doctor/trial.h"

#include <poll.h>
#include <sys/capability.h>

#include "collect/settings.h"
#include "config/resolve.h"

/* The daemon maps its rings without this, and so is held to the limit on locked memory. */
static void give_up_locking_memory(void)
{
	cap_t own = cap_get_proc();

	if (own &&
	    cap_set_flag(own, CAP_EFFECTIVE, 1, &(cap_value_t){ CAP_IPC_LOCK }, CAP_CLEAR) == 0)
		cap_set_proc(own);
	cap_free(own);
}

int trial_start(struct trial *trial, const struct config *config, const struct cgroup_root *root,
		struct event_specs *taken, struct error *error)
{
	CLEANUP(event_specs_free) struct event_specs *specs = taken;
	struct collector_settings collecting;
	struct cpu_list cpus;
	int r = config_resolve_cpus(config, &cpus, error);

	if (r < 0)
		return r;
	r = sd_event_new(&trial->loop);
	if (r < 0)
		return error_set(error, r, "cannot make an event loop: %s", strerror(-r));
	give_up_locking_memory();
	collecting = collector_settings_of(config, root, &cpus);
	collecting.opener = opener_here;
	trial->specs = specs;
	r = collector_new(trial->loop, &collecting, TAKE(specs), &trial->collector, error);
	if (r < 0)
		trial_stop_at(trial);
	return r;
}

void trial_stop_at(struct trial *trial)
{
	collector_free(trial->collector);
	sd_event_unref(trial->loop);
	*trial = (struct trial){ 0 };
}

bool trial_wait(const struct trial *trial, int fd, uint64_t ns)
{
	struct pollfd watched[] = { { fd, POLLIN, 0 },
				    { sd_event_get_fd(trial->loop), POLLIN, 0 } };
	uint64_t end_ns = now_ns(CLOCK_MONOTONIC) + ns, left_ns;

	while ((left_ns = count_since(end_ns, now_ns(CLOCK_MONOTONIC))) > 0) {
		/* This also sets the loop's timers, so that its descriptor tells of them. */
		int timeout_ms =
			sd_event_run(trial->loop, 0) > 0 ? 0 : (int)(left_ns / NS_PER_MS) + 1;

		if (poll(watched, ARRAY_SIZE(watched), timeout_ms) > 0 && watched[0].revents)
			return true;
	}
	return false;
}

uint64_t trial_statistic(const struct trial *trial, const char *section, const char *name)
{
	struct status status = { 0 };

	collector_report(trial->collector, &status);
	for (size_t i = 0; i < status.stats.count; i++) {
		const struct statistic *statistic = &status.stats.items[i];

		if (streq(statistic->section, section) && streq(statistic->name, name))
			return statistic->value;
	}
	return 0;
}

struct amount interval_amount(const struct interval *interval, uint32_t slot, uint32_t cpu,
			      size_t event)
{
	struct estimate estimate = { 0 };
	struct share share;

	for (unsigned each = 0; each < interval->cpu_limit; each++) {
		if (cpu != ANY_CPU && cpu != each)
			continue;
		for (size_t at = 0;
		     shares_read(&interval->shares[each], &at, interval->events->count, &share);)
			if (share.slot == slot)
				estimate_add(&estimate, &share.readings[event]);
	}
	return estimate_finish(&estimate);
}

void spin_for(uint64_t ns)
{
	uint64_t end_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		for (volatile int i = 0; i < 10000; i++)
			continue;
}
