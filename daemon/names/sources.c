/* SPDX-License-Identifier: MIT */
#include "names/sources.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <pwd.h>

#include "common/number.h"

#define ENTRIES_MAX 65536
#define MATCHES_MAX 64 /* of one glob */
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define TASKS "containerd/io.containerd.runtime.v2.task"

/* clang-format off */
const struct name_source name_sources[NAME_SOURCES] = {
	{ "kubelet", "var/log/pods", "", FORMAT_POD_LOGS, NULL, NULL },
	{ "containerd", "run/" TASKS, "*", FORMAT_CONTAINERD, "config.json", NULL },
	{ "k3s", "run/k3s/" TASKS, "*", FORMAT_CONTAINERD, "config.json", NULL },
	{ "CRI-O", "run/containers/storage", "*-containers", FORMAT_CRIO, "userdata/config.json",
	  NULL },
	{ "Docker", "var/lib/docker/containers", "", FORMAT_DOCKER, "config.v2.json", NULL },
	/* With userns-remap, and as a snap. */
	{ "Docker", "var/lib/docker", "[0-9]*.[0-9]*/containers", FORMAT_DOCKER, "config.v2.json",
	  NULL },
	{ "Docker", "var/snap/docker/common/var-lib-docker/containers", "", FORMAT_DOCKER,
	  "config.v2.json", NULL },
	{ "Podman", "var/lib/containers/storage", "*-containers", FORMAT_PODMAN, NULL, NULL },
	/* With a transient store. */
	{ "Podman", "run/containers/storage", "*-containers", FORMAT_PODMAN, NULL, NULL },
	/* It has no image, but serves for any runtime. */
	{ "kubelet", "var/log/containers", "", FORMAT_CONTAINER_LOG, NULL, NULL },
	{ "rootless Podman", NULL, ".local/share/containers/storage/*-containers", FORMAT_PODMAN,
	  NULL, "containers" },
	{ "rootless Docker", NULL, ".local/share/docker/containers", FORMAT_DOCKER,
	  "config.v2.json", "docker" },
};
/* clang-format on */

struct walk {
	const char *root; /* with no slash at its end */
	const struct place_visitor *visitor;
	const struct name_source *source;
	uint32_t owner;
};

/* One name of a source's `below`, in one directory. */
struct step {
	const struct walk *walk;
	int directory;
	const char *path, *glob, *rest;
	unsigned matches;
};

bool name_source_wants(const struct name_source *source, const char *name)
{
	if (source->format == FORMAT_PODMAN)
		return streq(name, "containers.json") || streq(name, "volatile-containers.json");
	return !source->file || is_container_id(name);
}

int directory_list(int directory, void (*take)(void *userdata, const char *name), void *userdata)
{
	auto_close int fd = openat(directory, ".", DIRECTORY_FLAGS);
	CLEANUP(closedir) DIR *listing = fd < 0 ? NULL : fdopendir(fd);

	if (!listing)
		return -errno;
	take_fd(&fd);
	for (size_t i = 0; i < ENTRIES_MAX; i++) {
		const struct dirent *entry;

		errno = 0;
		entry = readdir(listing);
		if (!entry)
			return -errno;
		if (entry->d_name[0] != '.')
			take(userdata, entry->d_name);
	}
	return 0;
}

/* openat2() could do this, but systemd's RestrictSUIDSGID= forbids that call. */
int open_without_links(int directory, const char *path)
{
	char copy[PATH_MAX], *rest = copy;
	auto_close int at = -1;

	snprintf(copy, sizeof(copy), "%s", path);
	while (rest) {
		int next = openat(at < 0 ? directory : at, strsep(&rest, "/"),
				  O_PATH | O_NOFOLLOW | O_CLOEXEC);

		if (next < 0)
			return -errno;
		close_at(&at);
		at = next;
	}
	return take_fd(&at);
}

static bool join(char path[PATH_MAX], const char *directory, const char *name)
{
	return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX;
}

struct usage {
	const struct place *place;
	bool found;
};

static void look_for_file(void *userdata, const char *name)
{
	struct usage *usage = userdata;
	const struct name_source *source = usage->place->source;
	char path[PATH_MAX];
	auto_close int fd = -1;

	if (usage->found || !name_source_wants(source, name))
		return;
	if (source->file && join(path, name, source->file))
		name = path;
	fd = open_without_links(usage->place->fd, name);
	usage->found = fd >= 0;
}

bool place_is_in_use(const struct place *place)
{
	struct usage usage = { place, false };

	if (place->source->format != FORMAT_CRIO && place->source->format != FORMAT_PODMAN)
		return true;
	directory_list(place->fd, look_for_file, &usage);
	return usage.found;
}

static bool may_touch(const struct walk *walk, const char *path)
{
	return !walk->visitor->may_touch || walk->visitor->may_touch(walk->visitor->userdata, path);
}

static void visit(const struct walk *walk, const char *path, int fd)
{
	if (fd != -ENOENT && fd != -ENOTDIR)
		walk->visitor->visit(walk->visitor->userdata,
				     &(struct place){ walk->source, walk->owner, path, fd });
}

static void descend(const struct walk *walk, int directory, const char *path, const char *below);

static void enter(const struct step *step, const char *name)
{
	char path[PATH_MAX];
	auto_close int fd = -1;

	if (!join(path, step->path, name) || !may_touch(step->walk, path))
		return;
	fd = openat(step->directory, name, DIRECTORY_FLAGS | O_NOFOLLOW);
	descend(step->walk, fd < 0 ? -errno : fd, path, step->rest);
}

static void enter_if_matching(void *userdata, const char *name)
{
	struct step *step = userdata;

	if (fnmatch(step->glob, name, 0) != 0 || step->matches++ >= MATCHES_MAX)
		return;
	enter(step, name);
	may_touch(step->walk, step->path);
}

static void descend(const struct walk *walk, int directory, const char *path, const char *below)
{
	size_t length = strcspn(below, "/");
	char glob[NAME_MAX + 1];
	struct step step = { walk, directory, path, glob, below + length + !!below[length], 0 };

	snprintf(glob, sizeof(glob), "%.*s", (int)length, below);
	if (directory < 0 || length == 0)
		visit(walk, path, directory);
	else if (strchr(glob, '*'))
		directory_list(directory, enter_if_matching, &step);
	else
		enter(&step, glob);
}

static void walk_from(const struct walk *walk, const char *base)
{
	char path[PATH_MAX];
	auto_close int fd = -1;

	if (!join(path, walk->root, base) || !may_touch(walk, path))
		return;
	fd = open(path, DIRECTORY_FLAGS);
	descend(walk, fd < 0 ? -errno : fd, path, walk->source->below);
}

/* The root may be another system's, whose users this one does not know. */
static const struct passwd *find_user(const char *root, uid_t uid)
{
	char path[PATH_MAX];
	auto_fclose FILE *file = join(path, root, "etc/passwd") ? fopen(path, "re") : NULL;
	const struct passwd *user;

	while (file && (user = fgetpwent(file)))
		if (user->pw_uid == uid)
			return user;
	return getpwuid(uid);
}

/* The home of a user who runs no containers is never touched: it may be on a network. */
static void walk_home(void *userdata, const char *uid_text)
{
	const struct step *step = userdata;
	struct walk walk = *step->walk;
	char marker[PATH_MAX], path[PATH_MAX];
	const struct passwd *user;
	auto_close int fd = -1;
	uint64_t uid;

	if (number_parse_range(uid_text, 1, OWNER_SYSTEM - 1, &uid, NULL) < 0 ||
	    !join(marker, uid_text, walk.source->rootless) || !join(path, step->path, marker) ||
	    !may_touch(&walk, path))
		return;
	fd = open_without_links(step->directory, marker);
	user = fd < 0 ? NULL : find_user(walk.root, (uid_t)uid);
	walk.owner = (uint32_t)uid;
	if (user && user->pw_dir[0] == '/')
		walk_from(&walk, user->pw_dir + 1);
}

static void walk_homes(const struct walk *walk)
{
	char path[PATH_MAX];
	auto_close int fd = -1;

	if (!join(path, walk->root, "run/user") || !may_touch(walk, path))
		return;
	fd = open(path, DIRECTORY_FLAGS);
	if (fd >= 0)
		directory_list(fd, walk_home,
			       &(struct step){ .walk = walk, .directory = fd, .path = path });
}

void places_visit(const char *root, const struct place_visitor *visitor)
{
	for (size_t i = 0; i < NAME_SOURCES; i++) {
		const struct walk walk = { streq(root, "/") ? "" : root, visitor, &name_sources[i],
					   OWNER_SYSTEM };

		if (walk.source->rootless)
			walk_homes(&walk);
		else
			walk_from(&walk, walk.source->base);
	}
}
