/* SPDX-License-Identifier: MIT */
#include "run/run-cgroup.h"

#include <sys/random.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "common/escape.h"
#include "run/hierarchy.h"
#include "run/scope.h"
#include "run/version1.h"
#include "util/terminal.h"

#define NAME_PREFIX "cgperf-run-"
#define POLL_US 1000
#define REMOVAL_PATIENCE_NS (2 * NS_PER_S)

/* Random, as a pid alone can recur in another pid namespace. */
void run_choose_name(char name[RUN_NAME_SIZE], const char *suffix)
{
	uint32_t random;

	if (getrandom(&random, sizeof(random), GRND_NONBLOCK) != sizeof(random))
		random = (uint32_t)now_ns(CLOCK_MONOTONIC);
	snprintf(name, RUN_NAME_SIZE, NAME_PREFIX "%d-%08x%s", getpid(), random, suffix);
}

/* A scope would lie outside a daemon's smaller tree, and outside the count of an outer `run`. */
static bool wants_scope(const struct run_cgroup *cgroup)
{
	return sd_booted() > 0 && streq(cgroup->root, cgroup->mount) &&
	       !(cgroup->home && strstr(cgroup->home, "/" NAME_PREFIX));
}

static int make_scope(struct run_cgroup *cgroup, pid_t pid, unsigned timeout_ms,
		      struct error *error)
{
	uint64_t give_up_ns = now_ns(CLOCK_MONOTONIC) + timeout_ms * NS_PER_MS;
	char unit[RUN_NAME_SIZE];
	int r;

	run_choose_name(unit, ".scope");
	r = scope_start(unit, pid, timeout_ms, error);
	if (r < 0)
		return r;
	/* The reply means only that a job is queued. */
	cgroup->kind = RUN_CGROUP_SCOPE;
	do {
		auto_free char *directory = find_cgroup_of(cgroup->mount, pid);

		if (directory && streq(strrchr(directory, '/') + 1, unit)) {
			cgroup->directory = TAKE(directory);
			return 0;
		}
		usleep(POLL_US);
	} while (now_ns(CLOCK_MONOTONIC) < give_up_ns);
	return error_set(error, -ETIMEDOUT,
			 "systemd did not move the command to %s; see its journal", unit);
}

static int fill_directory(struct run_cgroup *cgroup, pid_t pid, struct error *error)
{
	int r;

	if (cgroup->kind == RUN_CGROUP_VERSION1)
		return version1_create(path_within(cgroup->directory, cgroup->mount), pid, error);
	r = mkdir(cgroup->directory, 0755) < 0 ? -errno : move_process(cgroup->directory, pid);
	return r < 0 ? error_set(error, r, "%s", strerror(-r)) : 0;
}

/* Below the caller's own cgroup, the command stays within the caller's limits. */
static int make_directory(struct run_cgroup *cgroup, pid_t pid, struct error *error)
{
	bool at_home = cgroup->home && path_within(cgroup->home, cgroup->root);
	const char *parent = at_home ? cgroup->home : cgroup->root;
	char name[RUN_NAME_SIZE];
	int r;

	run_choose_name(name, "");
	cgroup->directory = path_join(parent, name);
	if (!cgroup->directory)
		return error_no_memory(error);
	r = fill_directory(cgroup, pid, error);
	if (r < 0)
		error_prepend(error, "cannot run in a new cgroup in %s: ", parent);
	return r;
}

static int make(struct run_cgroup *cgroup, bool version1, pid_t pid, unsigned timeout_ms,
		struct error *error)
{
	struct error no_scope = { "" }, no_directory;

	if (version1 && version1_is_mounted_at(cgroup->mount))
		cgroup->kind = RUN_CGROUP_VERSION1;
	if (!version1 && wants_scope(cgroup) && make_scope(cgroup, pid, timeout_ms, &no_scope) == 0)
		return 0;
	if (cgroup->kind == RUN_CGROUP_SCOPE)
		return error_set(error, -EIO, "%s", no_scope.text);
	if (make_directory(cgroup, pid, &no_directory) == 0)
		return 0;
	return error_set(error, -EIO, "%s%s%s%s", no_scope.text, *no_scope.text ? "; " : "",
			 no_directory.text,
			 geteuid() ? " (run as root, or from a cgroup that is delegated to you)"
				   : "");
}

static int identify(struct run_cgroup *cgroup, struct error *error)
{
	const char *path = path_within(cgroup->directory, cgroup->root);
	struct stat status;

	if (stat(cgroup->directory, &status) < 0)
		return error_set(error, -EIO, "%s: %m", cgroup->directory);
	cgroup->id = status.st_ino;
	cgroup->path = malloc(ESCAPED_SIZE(strlen(path)));
	if (!cgroup->path)
		return error_no_memory(error);
	escape_name(path, cgroup->path);
	return 0;
}

int run_cgroup_make(struct run_cgroup *cgroup, const char *root, bool version1, pid_t pid,
		    unsigned timeout_ms, struct error *error)
{
	cgroup->root = realpath(root, NULL);
	if (!cgroup->root || !is_cgroup(cgroup->root))
		return error_set(error, -ENOENT,
				 "the daemon's cgroup tree, %s, is not mounted here", root);
	cgroup->mount = find_mount(cgroup->root);
	if (!cgroup->mount)
		return error_no_memory(error);
	cgroup->home = find_cgroup_of(cgroup->mount, getpid());
	return make(cgroup, version1, pid, timeout_ms, error) ?: identify(cgroup, error);
}

static int remove_empty(const struct run_cgroup *cgroup)
{
	if (cgroup->kind == RUN_CGROUP_VERSION1)
		version1_delete(path_within(cgroup->directory, cgroup->mount));
	if (access(cgroup->directory, F_OK) < 0)
		return 0;
	return rmdir(cgroup->directory) < 0 ? -errno : 0;
}

/* Survivors may fork as they are moved, and those that are exiting cannot be moved at all. */
static void remove_directory(const struct run_cgroup *cgroup)
{
	uint64_t give_up_ns = now_ns(CLOCK_MONOTONIC) + REMOVAL_PATIENCE_NS;
	int r;

	while ((r = remove_empty(cgroup)) == -EBUSY && now_ns(CLOCK_MONOTONIC) < give_up_ns) {
		move_all_processes(cgroup->directory, cgroup->home ?: cgroup->root);
		usleep(POLL_US);
	}
	if (r < 0)
		notice("cannot remove %s: %s", cgroup->directory, strerror(-r));
}

void run_cgroup_remove(struct run_cgroup *cgroup)
{
	if (cgroup->directory && cgroup->kind != RUN_CGROUP_SCOPE)
		remove_directory(cgroup);
	free(cgroup->root);
	free(cgroup->mount);
	free(cgroup->home);
	free(cgroup->directory);
	free(cgroup->path);
	*cgroup = (struct run_cgroup){ 0 };
}
