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

/* The mode comes first, so that nobody else can swap a file meanwhile. */
static int give_away(DIR *directory, const char *name)
{
	const struct passwd *user = privilege_user(name);
	int fd = dirfd(directory);

	if (!user)
		return -ENOENT;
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
	struct stat status;

	if (r == -EROFS)
		return error_set(error, r,
				 "it is gone, and its parent is read-only; under systemd, a "
				 "restart makes it anew");
	if (!directory || fstat(dirfd(directory), &status) < 0)
		return error_set(error, r ?: -errno, "%s", strerror(r ? -r : errno));
	if (geteuid() == 0 && status.st_uid == 0 && !(status.st_mode & S_ISVTX) &&
	    holds_nothing_else(directory))
		give_away(directory, name);
	r = fcntl(dirfd(directory), F_DUPFD_CLOEXEC, 0);
	return r < 0 ? error_set(error, -errno, "%m") : r;
}
