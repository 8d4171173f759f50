/* SPDX-License-Identifier: MIT */
#include "host/cgroup-root.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#ifdef HAVE_LIBCGROUP
#include <libcgroup.h>
#endif

#define USUAL_MOUNT "/sys/fs/cgroup"

/* The best so far of the mounts of one hierarchy. */
struct choice {
	char *path;
	uint64_t id;
	int rank;
};

/*
 * The whole tree beats a part, and then the usual place wins. Of two parts the older is taken,
 * which is the larger if one holds the other.
 */
static void consider_mount(struct choice *choice, const char *path, long magic)
{
	struct stat status;
	struct statfs fs;
	int rank;

	/* A later mount may hide it. */
	if (statfs(path, &fs) < 0 || fs.f_type != magic || stat(path, &status) < 0 ||
	    !S_ISDIR(status.st_mode))
		return;
	rank = 2 * (status.st_ino == TOP_CGROUP_ID) + streq(path, USUAL_MOUNT);
	if (choice->path &&
	    (rank < choice->rank || (rank == choice->rank && status.st_ino >= choice->id)))
		return;
	free(choice->path);
	*choice = (struct choice){ strdup(path), status.st_ino, rank };
}

/* libcgroup cannot see perf_event on version 2, so that mount comes from the mount table. */
static char *find_v2_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	struct choice choice = { 0 };

	while (mounts && (mount = getmntent(mounts)))
		if (streq(mount->mnt_type, "cgroup2"))
			consider_mount(&choice, mount->mnt_dir, CGROUP2_SUPER_MAGIC);
	if (mounts)
		endmntent(mounts);
	return choice.path;
}

#ifdef HAVE_LIBCGROUP
#define V1_IS_REFUSED "is in a cgroup v1 hierarchy other than that of perf_event"

static char *find_v1_mount(void)
{
	struct choice choice = { 0 };
	char path[FILENAME_MAX];
	void *handle = NULL;

	if (cgroup_init() != 0)
		return NULL;
	for (int r = cgroup_get_subsys_mount_point_begin("perf_event", &handle, path); r == 0;
	     r = cgroup_get_subsys_mount_point_next(&handle, path))
		consider_mount(&choice, path, CGROUP_SUPER_MAGIC);
	cgroup_get_subsys_mount_point_end(&handle);
	return choice.path;
}
#else
#define V1_IS_REFUSED "is in cgroup v1, and this cgperfd was built --without-libcgroup"

static char *find_v1_mount(void)
{
	return NULL;
}
#endif

struct controllers {
	bool has_perf_event, any_on_v1;
	unsigned perf_event_hierarchy;
};

/* Newer kernels list version 1's controllers only, so perf_event may be there though unlisted. */
static struct controllers read_controllers(void)
{
	struct controllers controllers = { .has_perf_event = true };
	auto_fclose FILE *file = fopen("/proc/cgroups", "re");
	char line[128], name[32];
	unsigned hierarchy, enabled;

	while (file && fgets(line, sizeof(line), file)) {
		/* NOLINTNEXTLINE(cert-err34-c): the kernel prints them from ints */
		if (sscanf(line, "%31s %u %*u %u", name, &hierarchy, &enabled) != 3)
			continue;
		controllers.any_on_v1 |= hierarchy != 0;
		if (!streq(name, "perf_event"))
			continue;
		controllers.has_perf_event = enabled;
		controllers.perf_event_hierarchy = hierarchy;
	}
	return controllers;
}

static bool lists_a_controller(int directory, const char *file)
{
	auto_close int fd = openat(directory, file, O_RDONLY | O_CLOEXEC);
	char first;

	return fd >= 0 && read(fd, &first, 1) == 1 && first != '\n';
}

/*
 * The kernel gives version 2's cgroups their perf_event state only once it has had a reason to
 * look at the top's controllers: one was enabled there, or was moved to version 1.
 */
static const char *why_no_perf_event(const struct cgroup_root *root, struct controllers controllers)
{
	if (!controllers.has_perf_event)
		return "the perf_event cgroup controller is disabled; boot without "
		       "cgroup_disable=perf_event";
	if (root->version == 1)
		return NULL;
	if (controllers.perf_event_hierarchy != 0)
		return "the perf_event controller is on cgroup v1, and does not follow this v2 "
		       "tree; set cgroup_root to its mount, or boot with cgroup_no_v1=perf_event";
	if (controllers.any_on_v1 ||
	    lists_a_controller(root->fd, root->id == TOP_CGROUP_ID ? "cgroup.subtree_control"
								   : "cgroup.controllers"))
		return NULL;
	return "the perf_event controller follows a v2 tree only once some controller is enabled "
	       "in it; write +pids to cgroup.subtree_control, from the top of the tree down";
}

/* Climbs to the top of the mount. If that is the top of the hierarchy, the path is global. */
static int find_global_path(struct cgroup_root *root, dev_t device)
{
	auto_free char *above = strdup(root->path);
	struct stat status;

	if (!above)
		return -ENOMEM;
	while (stat(above, &status) == 0 && status.st_dev == device) {
		if (status.st_ino == TOP_CGROUP_ID) {
			root->global_path = strdup(root->path + strlen(above));
			return root->global_path ? 0 : -ENOMEM;
		}
		*strrchr(above, '/') = '\0';
	}
	return 0;
}

static bool is_in_perf_event_mount(dev_t device)
{
	auto_free char *mount = find_v1_mount();
	struct stat status;

	return mount && stat(mount, &status) == 0 && status.st_dev == device;
}

static int inspect(struct cgroup_root *root, struct error *error)
{
	struct controllers controllers = read_controllers();
	struct stat status;
	struct statfs fs;

	if (fstat(root->fd, &status) < 0 || fstatfs(root->fd, &fs) < 0)
		return error_set(error, -errno, "cannot inspect %s: %m", root->path);
	if (fs.f_type != CGROUP2_SUPER_MAGIC && fs.f_type != CGROUP_SUPER_MAGIC)
		return error_set(error, -EINVAL, "%s is not a cgroup", root->path);
	if (fs.f_type == CGROUP_SUPER_MAGIC && !is_in_perf_event_mount(status.st_dev))
		return error_set(error, -EINVAL, "%s " V1_IS_REFUSED, root->path);

	root->id = status.st_ino;
	root->version = fs.f_type == CGROUP2_SUPER_MAGIC ? 2 : 1;
	root->hierarchy = root->version == 1 ? controllers.perf_event_hierarchy : 0;
	root->no_perf_event = why_no_perf_event(root, controllers);
	return find_global_path(root, status.st_dev) < 0 ? error_no_memory(error) : 0;
}

int cgroup_root_open(const char *path, struct cgroup_root **result, struct error *error)
{
	auto_free char *mount = path ? NULL : find_v2_mount() ?: find_v1_mount();
	CLEANUP(cgroup_root_free) struct cgroup_root *root = calloc(1, sizeof(*root));
	int r;

	if (!root)
		return error_no_memory(error);
	root->fd = -1;
	if (!path && !mount)
		return error_set(
			error, -ENOENT,
			"no cgroup tree is mounted; run: mount -t cgroup2 none /sys/fs/cgroup");
	root->path = realpath(path ?: mount, NULL);
	if (root->path)
		root->fd = open(root->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root->fd < 0)
		return error_set(error, errno == ENOENT || errno == ENOTDIR ? -EINVAL : -errno,
				 "cannot open the cgroup %s: %m", path ?: mount);
	r = inspect(root, error);
	if (r < 0)
		return r;
	root->is_confined = root->id != TOP_CGROUP_ID && (!path || streq(root->path, USUAL_MOUNT));
	*result = TAKE(root);
	return 0;
}

void cgroup_root_free(struct cgroup_root *root)
{
	if (!root)
		return;
	close_at(&root->fd);
	free(root->global_path);
	free(root->path);
	free(root);
}
