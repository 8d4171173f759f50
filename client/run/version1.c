/* SPDX-License-Identifier: MIT */
#include "run/version1.h"

#include <errno.h>

#ifdef HAVE_LIBCGROUP
#include <libcgroup.h>

#define CONTROLLER "perf_event"

static void release(struct cgroup *group)
{
	cgroup_free(&group);
}

DEFINE_CLEANUP(struct cgroup *, release)

bool version1_is_mounted_at(const char *mount)
{
	auto_free char *found = NULL;

	return cgroup_init() == 0 && cgroup_get_subsys_mount_point(CONTROLLER, &found) == 0 &&
	       streq(found, mount);
}

/* Without a controller, libcgroup would do nothing and report success. */
static struct cgroup *describe(const char *path)
{
	CLEANUP(release) struct cgroup *group = cgroup_new_cgroup(path + (*path == '/'));

	return group && cgroup_add_controller(group, CONTROLLER) ? TAKE(group) : NULL;
}

int version1_create(const char *path, pid_t pid, struct error *error)
{
	CLEANUP(release) struct cgroup *group = describe(path);
	int code;

	if (!group)
		return error_no_memory(error);
	code = cgroup_create_cgroup(group, true);
	if (code == 0)
		code = cgroup_attach_task_pid(group, pid);
	return code == 0 ? 0 : error_set(error, -EIO, "%s", cgroup_strerror(code));
}

void version1_delete(const char *path)
{
	CLEANUP(release) struct cgroup *group = describe(path);

	if (group)
		cgroup_delete_cgroup_ext(group, CGFLAG_DELETE_EMPTY_ONLY);
}
#else
bool version1_is_mounted_at(UNUSED const char *mount)
{
	return false;
}

int version1_create(UNUSED const char *path, UNUSED pid_t pid, struct error *error)
{
	return error_set(error, -EOPNOTSUPP, "this cgperfctl was built --without-libcgroup");
}

void version1_delete(UNUSED const char *path)
{
}
#endif
