/* SPDX-License-Identifier: MIT */
#include "archive/vfs.h"

#include <pthread.h>
#include <sqlite3.h>

#include "common/util.h"

/* It stands behind SQLite's own part of an open file. */
struct wrapping {
	sqlite3_io_methods methods;
	const sqlite3_io_methods *usual;
	sqlite3_int64 log_bytes;
};

static sqlite3_vfs *usual, ours;

static const struct wrapping *wrapping_of(const sqlite3_file *file)
{
	return container_of(file->pMethods, struct wrapping, methods);
}

static int read_plainly(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
	int r = wrapping_of(file)->usual->xRead(file, data, size, offset);

	return r == SQLITE_IOERR_CORRUPTFS ? SQLITE_IOERR_READ : r;
}

static int write_capped(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
	const struct wrapping *log = wrapping_of(file);

	return offset + size > log->log_bytes ? SQLITE_TOOBIG
					      : log->usual->xWrite(file, data, size, offset);
}

static int open_file(UNUSED sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
		     int *granted)
{
	struct wrapping *wrapping = (struct wrapping *)((char *)file + usual->szOsFile);
	int r = usual->xOpen(usual, name, file, flags, granted);

	if (r != SQLITE_OK)
		return r;
	*wrapping = (struct wrapping){ *file->pMethods, file->pMethods,
				       sqlite3_uri_int64(name, "log_bytes", INT64_MAX) };
	wrapping->methods.xRead = read_plainly;
	if (flags & SQLITE_OPEN_WAL)
		wrapping->methods.xWrite = write_capped;
	file->pMethods = &wrapping->methods;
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
	ours.szOsFile += (int)sizeof(struct wrapping);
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
