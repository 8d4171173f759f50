/* SPDX-License-Identifier: MIT */
#include "commands/output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static bool is_same_file(const char *path, const struct stat *other)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
	       status.st_ino == other->st_ino;
}

bool output_file_is_stdout(const char *path)
{
	struct stat out;

	return streq(path, "-") || (fstat(STDOUT_FILENO, &out) == 0 && is_same_file(path, &out));
}

/* Only a daemon's archive has a log beside it. */
int output_file_check(const char *path, const char *what, const char *source, struct error *error)
{
	auto_free char *log = NULL;
	struct stat status;

	if (output_file_is_stdout(path) && isatty(STDOUT_FILENO))
		return error_set(error, -EINVAL,
				 "%s is not for a terminal; name a file, or use a pipe", what);
	if (source && stat(source, &status) == 0 && is_same_file(path, &status))
		return error_set(error, -EINVAL, "%s is what --archive reads; name another file",
				 path);
	if (asprintf(&log, "%s-wal", path) >= 0 && access(log, F_OK) == 0)
		return error_set(error, -EINVAL, "%s is a daemon's archive; name another file",
				 path);
	return 0;
}

static int write_all(int fd, const char *data, size_t size)
{
	for (ssize_t length; size > 0; data += length, size -= (size_t)length)
		if ((length = write(fd, data, size)) < 0)
			return -errno;
	return 0;
}

static int write_in_place(const char *path, const void *data, size_t size)
{
	auto_close int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);

	return fd < 0 ? -errno : write_all(fd, data, size);
}

static int fill_draft(int fd, const struct stat *like, const void *data, size_t size)
{
	/* Only root may give a file away. */
	if (fchown(fd, like->st_uid, like->st_gid) < 0 && errno != EPERM && errno != EINVAL)
		return -errno;
	if (fchmod(fd, like->st_mode & ACCESSPERMS) < 0 && errno != EPERM)
		return -errno;
	return write_all(fd, data, size) ?: fsync(fd) < 0 ? -errno : 0;
}

static int replace(const char *path, const struct stat *like, const void *data, size_t size)
{
	auto_free char *draft = NULL;
	auto_close int fd = -1;
	int r;

	if (asprintf(&draft, "%.*s.cgperf-XXXXXX", (int)(basename(path) - path), path) < 0)
		return -ENOMEM;
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	r = fill_draft(fd, like, data, size) ?: rename(draft, path) < 0 ? -errno : 0;
	if (r < 0)
		unlink(draft);
	return r;
}

static int create(const char *path, const void *data, size_t size)
{
	mode_t mask = umask(0);
	struct stat like = { .st_mode = DEFFILEMODE & ~mask, .st_uid = -1, .st_gid = -1 };

	umask(mask);
	return replace(path, &like, data, size);
}

static int write_path(const char *path, const void *data, size_t size)
{
	auto_free char *target = NULL;
	struct stat status;

	if (lstat(path, &status) < 0)
		return errno == ENOENT ? create(path, data, size) : -errno;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_nlink == 0)
		return write_in_place(path, data, size);
	target = realpath(path, NULL);
	if (!target || access(target, W_OK) < 0)
		return -errno;
	return replace(target, &status, data, size);
}

int output_file_write(const char *path, const void *data, size_t size, struct error *error)
{
	int r = output_file_is_stdout(path) ? write_all(STDOUT_FILENO, data, size)
					    : write_path(path, data, size);

	if (r == -EACCES && access(path, W_OK) == 0)
		return error_set(error, -EIO, "cannot replace %s: its directory is not writable",
				 path);
	return r < 0 ? error_set(error, -EIO, "cannot write %s: %s", path, strerror(-r)) : 0;
}
