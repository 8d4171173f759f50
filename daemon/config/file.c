/* SPDX-License-Identifier: MIT */
/* Finds and reads the config file and its drop-ins. syntax.c makes sense of their text. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "config/entry.h"

/* A config that cannot be read is a wrong config, whatever the errno. */
static int cannot_read(const char *path, const char *reason, struct error *error)
{
	return error_set(error, -EINVAL, "cannot read %s: %s", path, reason);
}

/* A pipe would be empty at the next reload, or hang it. /dev/null is how a drop-in is masked. */
static bool can_be_read_again(int fd)
{
	struct stat file, null;

	if (fstat(fd, &file) < 0)
		return false;
	return S_ISREG(file.st_mode) || (S_ISCHR(file.st_mode) && stat("/dev/null", &null) == 0 &&
					 file.st_rdev == null.st_rdev);
}

static int read_file(struct config *config, const char *path, struct error *error)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	size_t size = 0, capacity = 0;
	auto_free char *text = NULL;
	ssize_t length;

	if (fd < 0)
		return cannot_read(path, strerror(errno), error);
	if (!can_be_read_again(fd))
		return cannot_read(path, "not a regular file", error);
	do {
		if (size > CONFIG_FILE_BYTES_MAX)
			return cannot_read(path, "larger than the limit of 1M", error);
		if (!GROW(text, capacity, size + BUFSIZ))
			return error_no_memory(error);
		length = read(fd, text + size, capacity - size);
		if (length < 0)
			return cannot_read(path, strerror(errno), error);
		size += (size_t)length;
	} while (length > 0);
	return config_read_text(config, path, text, size, error);
}

static int is_drop_in(const struct dirent *entry)
{
	return fnmatch("*.conf", entry->d_name, FNM_PERIOD) == 0;
}

static int compare_bytes(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int read_drop_in(struct config *config, const char *directory, const char *name,
			struct error *error)
{
	char path[PATH_MAX + NAME_MAX + 1];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return read_file(config, path, error);
}

static int read_drop_ins(struct config *config, const char *path, struct error *error)
{
	auto_free struct dirent **entries = NULL;
	char directory[PATH_MAX];
	int count, r = 0;

	if (snprintf(directory, sizeof(directory), "%s.d", path) >= (int)sizeof(directory))
		return cannot_read(path, strerror(ENAMETOOLONG), error);
	count = scandir(directory, &entries, is_drop_in, compare_bytes);
	if (count < 0)
		return errno == ENOENT ? 0 : cannot_read(directory, strerror(errno), error);
	if (count > CONFIG_DROP_INS_MAX)
		r = error_set(error, -EINVAL, "%s has more than %d drop-ins", directory,
			      CONFIG_DROP_INS_MAX);
	for (int i = 0; i < count; i++) {
		if (r == 0)
			r = read_drop_in(config, directory, entries[i]->d_name, error);
		free(entries[i]);
	}
	return r;
}

int config_read_files(struct config *config, const char *path, struct error *error)
{
	struct stat file;
	bool absent = !path && lstat(CONFIG_PATH, &file) < 0 && errno == ENOENT;
	int r = absent ? 0 : read_file(config, path ?: CONFIG_PATH, error);

	return r ?: read_drop_ins(config, path ?: CONFIG_PATH, error);
}
