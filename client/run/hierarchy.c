/* SPDX-License-Identifier: MIT */
#include "run/hierarchy.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "common/number.h"

DEFINE_CLEANUP(FTS *, fts_close)

char *path_join(const char *directory, const char *name)
{
	char *path;

	name += *name == '/';
	return asprintf(&path, "%s%s%s", directory, *name ? "/" : "", name) < 0 ? NULL : path;
}

const char *path_within(const char *directory, const char *top)
{
	const char *rest = skip_prefix(directory, top);

	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

bool is_cgroup(const char *directory)
{
	struct statfs status;

	return statfs(directory, &status) == 0 &&
	       (status.f_type == CGROUP2_SUPER_MAGIC || status.f_type == CGROUP_SUPER_MAGIC);
}

char *find_mount(const char *directory)
{
	auto_free char *mount = strdup(directory);
	struct stat inside, above;
	char *slash;

	if (!mount || stat(mount, &inside) < 0)
		return NULL;
	while ((slash = strrchr(mount, '/')) && slash != mount) {
		*slash = '\0';
		if (stat(mount, &above) < 0 || above.st_dev != inside.st_dev) {
			*slash = '/';
			break;
		}
	}
	return TAKE(mount);
}

static FILE *open_members(const char *directory)
{
	auto_free char *path = path_join(directory, "cgroup.procs");

	return path ? fopen(path, "re") : NULL;
}

/* -1 at the end. A process of another pid namespace is listed as 0. */
static pid_t next_member(FILE *members)
{
	char line[32];

	return members && fgets(line, sizeof(line), members) ? number_leading(line) : -1;
}

static bool has_member(const char *directory, pid_t pid)
{
	auto_fclose FILE *members = open_members(directory);
	pid_t member;

	while ((member = next_member(members)) >= 0)
		if (member == pid)
			return true;
	return false;
}

char *find_cgroup_of(const char *mount, pid_t pid)
{
	auto_free char *line = NULL;
	auto_fclose FILE *file = NULL;
	char name[sizeof("/proc/2147483647/cgroup")];
	size_t size = 0;

	snprintf(name, sizeof(name), "/proc/%d/cgroup", pid);
	file = fopen(name, "re");
	/* There is a line for each hierarchy, and only the right path lists the process. */
	while (file && getline(&line, &size, file) > 0) {
		char *path = strstr(line, ":/");
		auto_free char *directory = NULL;

		if (!path)
			continue;
		*strchrnul(path, '\n') = '\0';
		directory = strstr(path, "/../") ? NULL : path_join(mount, path + 1);
		if (directory && has_member(directory, pid))
			return TAKE(directory);
	}
	return NULL;
}

int move_process(const char *directory, pid_t pid)
{
	auto_free char *path = path_join(directory, "cgroup.procs");
	auto_close int fd = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;

	return fd < 0 || dprintf(fd, "%d", pid) < 0 ? -errno : 0;
}

bool read_cpu_times(const char *directory, struct cpu_times *times)
{
	auto_free char *path = path_join(directory, "cpu.stat");
	auto_fclose FILE *file = path ? fopen(path, "re") : NULL;
	const char *value;
	char line[128];
	int found = 0;

	while (file && fgets(line, sizeof(line), file)) {
		if ((value = skip_prefix(line, "user_usec ")))
			found += number_scan(&value, 10, &times->user_us) == 0;
		else if ((value = skip_prefix(line, "system_usec ")))
			found += number_scan(&value, 10, &times->system_us) == 0;
	}
	return found == 2;
}

static FTS *start_walk(const char *directory)
{
	char *roots[] = { (char *)directory, NULL };

	return fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
}

/* Children before their parents. */
static const FTSENT *next_cgroup(FTS *walk)
{
	const FTSENT *entry = NULL;

	while (walk && (entry = fts_read(walk)) && entry->fts_info != FTS_DP)
		continue;
	return entry;
}

size_t count_processes(const char *directory)
{
	CLEANUP(fts_close) FTS *walk = start_walk(directory);
	const FTSENT *cgroup;
	size_t count = 0;

	while ((cgroup = next_cgroup(walk))) {
		auto_fclose FILE *members = open_members(cgroup->fts_path);

		while (next_member(members) >= 0)
			count++;
	}
	return count;
}

void move_all_processes(const char *directory, const char *destination)
{
	CLEANUP(fts_close) FTS *walk = start_walk(directory);
	const FTSENT *cgroup;

	while ((cgroup = next_cgroup(walk))) {
		auto_fclose FILE *members = open_members(cgroup->fts_path);
		pid_t member;

		while ((member = next_member(members)) >= 0)
			if (member > 0)
				move_process(destination, member);
		if (cgroup->fts_level > FTS_ROOTLEVEL)
			rmdir(cgroup->fts_path);
	}
}
