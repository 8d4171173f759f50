/* SPDX-License-Identifier: MIT */
#include "archive/directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#define FILE_MODE 0640
#define ASIDE_PREFIX ARCHIVE_FILE ".damaged-"

static const char *const files[] = { ARCHIVE_FILE, ARCHIVE_FILE "-wal", ARCHIVE_FILE "-shm" };

static bool is_held(const struct directory *directory, const struct stat *other)
{
	struct stat held;

	return fstat(directory->fd, &held) == 0 && held.st_dev == other->st_dev &&
	       held.st_ino == other->st_ino;
}

int directory_lock(struct directory *directory, struct error *error)
{
	auto_close int fd = helper_open_archive(directory->helper, error);
	struct stat status;

	if (fd < 0)
		return fd;
	if (fstat(fd, &status) == 0 && is_held(directory, &status))
		return 0;
	if (flock(fd, LOCK_EX | LOCK_NB) < 0)
		return errno == EWOULDBLOCK ? error_set(error, -EWOULDBLOCK,
							"another cgperfd is recording there")
					    : error_set(error, -errno, "cannot lock it: %m");
	if (directory->fd < 0)
		directory->fd = take_fd(&fd);
	else if (dup3(fd, directory->fd, O_CLOEXEC) < 0)
		return error_set(error, -errno, "%m");
	return 0;
}

const char *directory_database(const struct directory *directory, char path[DIRECTORY_PATH_SIZE])
{
	snprintf(path, DIRECTORY_PATH_SIZE, "/proc/self/fd/%d/" ARCHIVE_FILE, directory->fd);
	return path;
}

int directory_read(const struct directory *directory, struct database *database)
{
	char path[DIRECTORY_PATH_SIZE];

	return database_open(database, directory_database(directory, path), DATABASE_SHARE, 0);
}

int directory_create_database(const struct directory *directory, struct error *error)
{
	auto_close int fd = openat(directory->fd, ARCHIVE_FILE,
				   O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);

	if (fd < 0 ? errno == EEXIST : fchmod(fd, FILE_MODE) == 0)
		return 0;
	if (errno == EACCES)
		return error_set(error, -EACCES,
				 "the daemon's user, with id %u, may not write there; give it that "
				 "directory, or name an empty one",
				 geteuid());
	return error_set(error, -errno, "%m");
}

/* All zeros if it is not there. */
static struct stat status_of(const struct directory *directory, const char *name)
{
	struct stat status = { 0 };

	fstatat(directory->fd, name, &status, AT_SYMLINK_NOFOLLOW);
	return status;
}

void directory_note_files(struct directory *directory)
{
	for (size_t i = 0; i < ARRAY_SIZE(directory->file_ids); i++)
		directory->file_ids[i] = status_of(directory, files[i]).st_ino;
}

static bool is_as_noted(const struct directory *directory, size_t index)
{
	ino_t id = directory->file_ids[index];

	return id && id == status_of(directory, files[index]).st_ino;
}

bool directory_has_database(const struct directory *directory)
{
	struct stat status;

	/* The way there may be open to the helper alone. */
	return is_as_noted(directory, 0) &&
	       (stat(directory->path, &status) < 0 ? errno != ENOENT : is_held(directory, &status));
}

bool directory_has_log(const struct directory *directory)
{
	return is_as_noted(directory, 1) && is_as_noted(directory, 2);
}

/* The database goes last, since SQLite would delete a log that it found without one. */
int directory_set_aside(const struct directory *directory, char name[NAME_MAX + 1],
			struct error *error)
{
	time_t now = time(NULL);
	char stamp[32];
	struct tm utc;

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&now, &utc));
	for (size_t i = ARRAY_SIZE(files); i-- > 0;) {
		snprintf(name, NAME_MAX + 1, ASIDE_PREFIX "%s%s", stamp,
			 files[i] + strlen(ARCHIVE_FILE));
		if (status_of(directory, name).st_ino)
			errno = EEXIST;
		else if (renameat(directory->fd, files[i], directory->fd, name) == 0 ||
			 errno == ENOENT)
			continue;
		return error_set(error, -errno, "it is damaged, and cannot be set aside: %m");
	}
	return 0;
}

uint64_t directory_bytes(const struct directory *directory)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		bytes += (uint64_t)status_of(directory, files[i]).st_size;
	return bytes;
}

uint64_t directory_bytes_aside(const struct directory *directory)
{
	struct dirent **entries;
	int count = scandirat(directory->fd, ".", &entries, NULL, NULL);
	uint64_t bytes = 0;

	for (int i = 0; i < count; i++) {
		if (skip_prefix(entries[i]->d_name, ASIDE_PREFIX))
			bytes += (uint64_t)status_of(directory, entries[i]->d_name).st_size;
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return bytes;
}
