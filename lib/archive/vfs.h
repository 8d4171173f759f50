/* SPDX-License-Identifier: MIT */
/*
 * SQLite's access to files, with three changes for the daemon:
 *
 * - A path is taken as it is. So /proc/self/fd/N/archive.db reaches a directory that was opened
 *   with more privilege, and no symbolic link can be put in its place.
 * - With `log_bytes=N` in the URI, a write that would take the write-ahead log past that size fails
 *   with SQLITE_TOOBIG. SQLite itself has no such limit.
 * - A read that fails with EIO is an error of the disk, which may pass. SQLite would call the file
 *   corrupt.
 */
#pragma once

/* Its name. It is registered on first use. */
const char *vfs_name(void);
