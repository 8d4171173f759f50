/* SPDX-License-Identifier: MIT */
#include "run/enclosure.h"

#include <sys/random.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "common/escape.h"
#include "output/text.h"
#include "run/hierarchy.h"
#include "run/scope.h"
#include "run/version1.h"

#define NAME_PREFIX "cgperf-run-"
#define NAME_SIZE 64
#define POLL_US 1000
#define REMOVAL_PATIENCE_NS (2 * NS_PER_S)

/* Random, as a pid alone can recur in another pid namespace. */
static void choose_name(char name[NAME_SIZE], const char *suffix)
{
	uint32_t random;

	if (getrandom(&random, sizeof(random), GRND_NONBLOCK) != sizeof(random))
		random = (uint32_t)now_ns(CLOCK_MONOTONIC);
	snprintf(name, NAME_SIZE, NAME_PREFIX "%d-%08x%s", getpid(), random, suffix);
}

/* A scope would lie outside a daemon's smaller tree, and outside the count of an outer `run`. */
static bool wants_scope(const struct enclosure *enclosure)
{
	return sd_booted() > 0 && streq(enclosure->root, enclosure->mount) &&
	       !(enclosure->home && strstr(enclosure->home, "/" NAME_PREFIX));
}

static int make_scope(struct enclosure *enclosure, pid_t pid, unsigned timeout_ms,
		      struct error *error)
{
	uint64_t give_up_ns = now_ns(CLOCK_MONOTONIC) + timeout_ms * NS_PER_MS;
	char unit[NAME_SIZE];
	int r;

	choose_name(unit, ".scope");
	r = scope_start(unit, pid, timeout_ms, error);
	if (r < 0)
		return r;
	/* The reply means only that a job is queued. */
	enclosure->kind = ENCLOSURE_SCOPE;
	do {
		auto_free char *directory = find_cgroup_of(enclosure->mount, pid);

		if (directory && streq(strrchr(directory, '/') + 1, unit)) {
			enclosure->directory = TAKE(directory);
			return 0;
		}
		usleep(POLL_US);
	} while (now_ns(CLOCK_MONOTONIC) < give_up_ns);
	return error_set(error, -ETIMEDOUT,
			 "systemd did not move the command to %s; see its journal", unit);
}

static int fill_directory(struct enclosure *enclosure, pid_t pid, struct error *error)
{
	int r;

	if (enclosure->kind == ENCLOSURE_VERSION1)
		return version1_create(path_within(enclosure->directory, enclosure->mount), pid,
				       error);
	r = mkdir(enclosure->directory, 0755) < 0 ? -errno
						  : move_process(enclosure->directory, pid);
	return r < 0 ? error_set(error, r, "%s", strerror(-r)) : 0;
}

/* Below the caller's own cgroup, the command stays within the caller's limits. */
static int make_directory(struct enclosure *enclosure, pid_t pid, struct error *error)
{
	bool at_home = enclosure->home && path_within(enclosure->home, enclosure->root);
	const char *parent = at_home ? enclosure->home : enclosure->root;
	char name[NAME_SIZE];
	int r;

	choose_name(name, "");
	enclosure->directory = path_join(parent, name);
	if (!enclosure->directory)
		return error_no_memory(error);
	r = fill_directory(enclosure, pid, error);
	if (r < 0)
		error_prepend(error, "cannot run in a new cgroup in %s: ", parent);
	return r;
}

static int make(struct enclosure *enclosure, bool version1, pid_t pid, unsigned timeout_ms)
{
	struct error no_scope = { "" }, error;

	if (version1 && version1_is_mounted_at(enclosure->mount))
		enclosure->kind = ENCLOSURE_VERSION1;
	if (!version1 && wants_scope(enclosure) &&
	    make_scope(enclosure, pid, timeout_ms, &no_scope) == 0)
		return 0;
	if (enclosure->kind == ENCLOSURE_SCOPE)
		return complain(-EIO, "%s", no_scope.text);
	if (make_directory(enclosure, pid, &error) == 0)
		return 0;
	if (*no_scope.text)
		notice("%s", no_scope.text);
	return complain(-EIO, "%s%s", error.text,
			geteuid() ? " (run as root, or from a cgroup that is delegated to you)"
				  : "");
}

static int identify(struct enclosure *enclosure)
{
	const char *path = path_within(enclosure->directory, enclosure->root);
	struct stat status;

	if (stat(enclosure->directory, &status) < 0)
		return complain(-EIO, "%s: %m", enclosure->directory);
	enclosure->id = status.st_ino;
	enclosure->path = malloc(ESCAPED_SIZE(strlen(path)));
	if (!enclosure->path)
		return complain_no_memory();
	escape_name(path, enclosure->path);
	return 0;
}

int enclosure_make(struct enclosure *enclosure, const char *root, bool version1, pid_t pid,
		   unsigned timeout_ms)
{
	int r;

	enclosure->root = realpath(root, NULL);
	if (!enclosure->root || !is_cgroup(enclosure->root))
		return complain(-ENOENT, "the daemon's cgroup tree, %s, is not mounted here", root);
	enclosure->mount = find_mount(enclosure->root);
	if (!enclosure->mount)
		return complain_no_memory();
	enclosure->home = find_cgroup_of(enclosure->mount, getpid());
	r = make(enclosure, version1, pid, timeout_ms);
	return r < 0 ? r : identify(enclosure);
}

static int remove_empty(const struct enclosure *enclosure)
{
	if (enclosure->kind == ENCLOSURE_VERSION1)
		version1_delete(path_within(enclosure->directory, enclosure->mount));
	if (access(enclosure->directory, F_OK) < 0)
		return 0;
	return rmdir(enclosure->directory) < 0 ? -errno : 0;
}

/* Survivors may fork as they are moved, and those that are exiting cannot be moved at all. */
static void remove_directory(const struct enclosure *enclosure)
{
	uint64_t give_up_ns = now_ns(CLOCK_MONOTONIC) + REMOVAL_PATIENCE_NS;
	int r;

	while ((r = remove_empty(enclosure)) == -EBUSY && now_ns(CLOCK_MONOTONIC) < give_up_ns) {
		vacate(enclosure->directory, enclosure->home ?: enclosure->root);
		usleep(POLL_US);
	}
	if (r < 0)
		notice("cannot remove %s: %s", enclosure->directory, strerror(-r));
}

void enclosure_remove(struct enclosure *enclosure)
{
	if (enclosure->directory && enclosure->kind != ENCLOSURE_SCOPE)
		remove_directory(enclosure);
	free(enclosure->root);
	free(enclosure->mount);
	free(enclosure->home);
	free(enclosure->directory);
	free(enclosure->path);
	*enclosure = (struct enclosure){ 0 };
}
