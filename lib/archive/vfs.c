/* SPDX-License-Identifier: MIT */
#include "archive/vfs.h"

#include <pthread.h>
#include <sqlite3.h>

#include "common/util.h"

/* It stands behind SQLite's own part of an open log. */
struct capped_log {
	sqlite3_io_methods methods;
	const sqlite3_io_methods *usual;
	sqlite3_int64 bytes;
};

static sqlite3_vfs *usual, ours;

static int write_capped(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
	const struct capped_log *log = container_of(file->pMethods, struct capped_log, methods);

	return offset + size > log->bytes ? SQLITE_TOOBIG
					  : log->usual->xWrite(file, data, size, offset);
}

static int open_file(UNUSED sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
		     int *granted)
{
	struct capped_log *log = (struct capped_log *)((char *)file + usual->szOsFile);
	int r = usual->xOpen(usual, name, file, flags, granted);

	if (r != SQLITE_OK || !(flags & SQLITE_OPEN_WAL))
		return r;
	*log = (struct capped_log){ *file->pMethods, file->pMethods,
				    sqlite3_uri_int64(name, "log_bytes", INT64_MAX) };
	log->methods.xWrite = write_capped;
	file->pMethods = &log->methods;
	return SQLITE_OK;
}

static int keep_path(UNUSED sqlite3_vfs *vfs, const char *path, int size, char *full)
{
	return memccpy(full, path, '\0', (size_t)size) ? SQLITE_OK : SQLITE_CANTOPEN;
}

static void register_ours(void)
{
	usual = sqlite3_vfs_find("unix");
	ours = *usual;
	ours.zName = "cgperf";
	ours.szOsFile += (int)sizeof(struct capped_log);
	ours.xOpen = open_file;
	ours.xFullPathname = keep_path;
	sqlite3_vfs_register(&ours, false);
}

const char *vfs_name(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, register_ours);
	return ours.zName;
}
