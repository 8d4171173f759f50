/* SPDX-License-Identifier: MIT */
#include "helper/archive-directory.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "archive/database.h"
#include "helper/privilege.h"

#define DIRECTORY_MODE 0750
#define PARENT_MODE 0755

static bool is_of_archive(const char *name)
{
	return skip_prefix(name, ARCHIVE_FILE);
}

static bool holds_nothing_else(DIR *directory)
{
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (!is_of_archive(entry->d_name) && !streq(entry->d_name, ".") &&
		    !streq(entry->d_name, "..") && !streq(entry->d_name, "lost+found"))
			return false;
	return true;
}

/* Whoever can write above the directory could otherwise have a link lead to any other. */
static bool is_reached_without_links(const char *path, const struct stat *opened)
{
	auto_free char *copy = strdup(path);
	auto_close int at = open(*path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
	struct stat reached;

	for (char *rest = copy, *name; at >= 0 && (name = strsep(&rest, "/"));) {
		auto_close int parent = take_fd(&at);

		at = openat(parent, *name ? name : ".",
			    O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	}
	return copy && at >= 0 && fstat(at, &reached) == 0 && reached.st_dev == opened->st_dev &&
	       reached.st_ino == opened->st_ino;
}

/* The mode comes first, so that nobody else can swap a file meanwhile. */
static int give_away(DIR *directory, const struct passwd *user)
{
	int fd = dirfd(directory);

	if (fchmod(fd, DIRECTORY_MODE) < 0)
		return -errno;
	rewinddir(directory);
	for (const struct dirent *entry; (entry = readdir(directory));) {
		struct stat file;

		if (is_of_archive(entry->d_name) &&
		    fstatat(fd, entry->d_name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
		    S_ISREG(file.st_mode) && file.st_nlink == 1 &&
		    fchownat(fd, entry->d_name, user->pw_uid, user->pw_gid, AT_SYMLINK_NOFOLLOW) <
			    0)
			return -errno;
	}
	return fchown(fd, user->pw_uid, user->pw_gid) < 0 ? -errno : 0;
}

/* A failure with a parent shows in the last step. */
static int make_with_parents(const char *path)
{
	auto_free char *copy = strdup(path);

	for (char *slash = copy;
	     slash && (slash = strchr(slash + 1, '/')) && slash[strspn(slash, "/")];) {
		*slash = '\0';
		mkdir(copy, PARENT_MODE);
		*slash = '/';
	}
	return mkdir(path, DIRECTORY_MODE) < 0 ? -errno : 0;
}

int archive_directory_open(const char *path, const char *name, struct error *error)
{
	int r = access(path, F_OK) < 0 && errno == ENOENT ? make_with_parents(path) : 0;
	CLEANUP(closedir) DIR *directory = r == 0 ? opendir(path) : NULL;
	const struct passwd *user;
	struct stat status;

	if (r == -EROFS)
		return error_set(error, r,
				 "it is gone, and its parent is read-only; under systemd, a "
				 "restart makes it anew");
	if (!directory || fstat(dirfd(directory), &status) < 0)
		return error_set(error, r ?: -errno, "%s", strerror(r ? -r : errno));
	if (geteuid() == 0 && status.st_uid == 0 && !(status.st_mode & S_ISVTX) &&
	    holds_nothing_else(directory) && (user = privilege_user(name)) && user->pw_uid != 0) {
		if (!is_reached_without_links(path, &status))
			return error_set(error, -EACCES,
					 "it is root's, and its path has a symbolic link; name its "
					 "real path, or chown it to %s",
					 user->pw_name);
		r = give_away(directory, user);
		/* What is on a read-only disk can still be served. */
		if (r < 0 && r != -EROFS)
			return error_set(error, r, "cannot give it to %s: %s", user->pw_name,
					 strerror(-r));
	}
	r = fcntl(dirfd(directory), F_DUPFD_CLOEXEC, 0);
	return r < 0 ? error_set(error, -errno, "%m") : r;
}
