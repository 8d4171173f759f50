/* SPDX-License-Identifier: MIT */
/*
 * Opens the SQLite file of an archive or an export, and runs statements on it.
 *
 * Errors: -EUCLEAN if the file is damaged or is no archive; -EPROTONOSUPPORT if its format is
 * newer; -EFBIG if a change does not fit in the log; and those of the disk.
 */
#pragma once

#include "common/error.h"

#define ARCHIVE_FORMAT 1
#define ARCHIVE_FILE "archive.db"
#define ARCHIVE_PAGE_BYTES 4096

enum database_mode {
	DATABASE_RECORD, /* the daemon's writer */
	DATABASE_SHARE,	 /* the daemon's reader, beside that */
	DATABASE_EXPORT, /* writes a new file that needs no other */
	DATABASE_READ,	 /* trusts nothing, needs no right to write, and changes no file */
};

#define STATEMENTS_MAX 48

/* Start from zeros. */
struct database {
	struct sqlite3 *sqlite;
	struct error error; /* of the last failure */

	struct {
		const char *sql;
		struct sqlite3_stmt *prepared;
	} statements[STATEMENTS_MAX];
	unsigned steps_left;
};

/* `log_bytes` is for DATABASE_RECORD. Close it even if this fails. */
int database_open(struct database *database, const char *path, enum database_mode mode,
		  uint64_t log_bytes);
void database_close(struct database *database);

/* What is bound to a `?`: a number, unless there is a text or a blob. */
struct value {
	uint64_t number; /* or the blob's size */
	const char *text;
	const void *blob;
};

struct values {
	size_t count;
	const struct value *items;
};

#define VALUES(...)                                                             \
	(&(const struct values){ ARRAY_SIZE(((struct value[]){ __VA_ARGS__ })), \
				 (struct value[]){ __VA_ARGS__ } })

/*
 * `sql` is a literal, and is prepared once. With `row`, a result of 1 leaves the first row there
 * until database_done(). 0 means that there is none.
 */
int database_run(struct database *database, const char *sql, const struct values *values,
		 struct sqlite3_stmt **row);
void database_done(struct sqlite3_stmt *row);
DEFINE_CLEANUP(struct sqlite3_stmt *, database_done)

/* For a statement that gives one number. */
int database_number(struct database *database, const char *sql, uint64_t *number);

/* Statements that are not worth keeping. */
int database_script(struct database *database, const char *format, ...) PRINTF(2, 3);

/* Runs `change` in a transaction; and again, if the log had to be emptied first. */
int database_change(struct database *database, int (*change)(struct database *, const void *),
		    const void *userdata);

/* Reads the whole file, and fails with -EUCLEAN if its structure is damaged. */
int database_check(struct database *database);

/* Moves the log into the file. */
int database_checkpoint(struct database *database);

/* What was committed will outlast a loss of power. */
int database_sync(struct database *database);
