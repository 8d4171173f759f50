/* SPDX-License-Identifier: MIT */
#include "events/tables/file.h"

#include <fcntl.h>
#include <sys/stat.h>

static int admit(const char *path, const struct stat *status, struct table_allowance *allowance,
		 struct error *error)
{
	if (!S_ISREG(status->st_mode))
		return error_set(error, -EBADMSG, "%s is not a plain file", path);
	if (status->st_size > TABLE_FILE_MIB_MAX << 20)
		return error_set(error, -EFBIG, "%s is larger than %d MiB", path,
				 TABLE_FILE_MIB_MAX);
	allowance->bytes += (size_t)status->st_size;
	if (++allowance->files > allowance->files_max ||
	    allowance->bytes > (size_t)allowance->mib_max << 20)
		return error_set(error, -EFBIG, "with %s there are more than %u files or %u MiB",
				 path, allowance->files_max, allowance->mib_max);
	return 0;
}

int table_file_read(const char *path, struct table_allowance *allowance, char **text,
		    struct error *error)
{
	auto_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	auto_free char *bytes = NULL;
	struct stat status;
	int r;

	if (fd < 0 || fstat(fd, &status) < 0)
		return error_set(error, -errno, "cannot read %s: %m", path);
	r = admit(path, &status, allowance, error);
	if (r < 0)
		return r;
	bytes = calloc(1, (size_t)status.st_size + 1);
	if (!bytes)
		return error_no_memory(error);
	if (read(fd, bytes, (size_t)status.st_size) < 0)
		return error_set(error, -EIO, "cannot read %s: %m", path);
	if (strlen(bytes) != (size_t)status.st_size)
		return error_set(error, -EBADMSG, "%s is not text", path);
	*text = TAKE(bytes);
	return 0;
}

bool table_file_has_events(const char *name)
{
	return name[0] != '.' && streq(strrchr(name, '.') ?: "", ".json") &&
	       !streq(name, "metricgroups.json");
}
