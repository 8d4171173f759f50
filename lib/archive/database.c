/* SPDX-License-Identifier: MIT */
#include "archive/database.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdarg.h>

#include "archive/codec.h"
#include "archive/vfs.h"

#define APPLICATION_ID 0x63677066 /* "cgpf" */
#define BUSY_TIMEOUT_MS 2000
#define CHECKPOINT_BYTES ((uint64_t)2 << 20)

/* In thousands. No statement on a sound file comes near, and one on a crafted file must end. */
#define STEPS_MAX 20000

#define LEVEL_TABLE(name)                                                                      \
	"CREATE TABLE " name "(clock INTEGER PRIMARY KEY, first_clock INTEGER, form INTEGER, " \
	"instance TEXT, seq INTEGER, ns_before INTEGER, ns INTEGER, bytes_before INTEGER, "    \
	"frame BLOB)"

static const char *const tables[] = {
	LEVEL_TABLE("intervals"),
	LEVEL_TABLE("minutes"),
	LEVEL_TABLE("hours"),
	"CREATE TABLE eras(clock INTEGER PRIMARY KEY, shift INTEGER)",
	"CREATE TABLE settings(id INTEGER PRIMARY KEY, json TEXT)",
};

DEFINE_CLEANUP(char *, sqlite3_free)

static int explain(struct database *database, int code)
{
	int cause = sqlite3_system_errno(database->sqlite);
	struct error *error = &database->error;

	switch (code & 0xff) {
	case SQLITE_ERROR:
	case SQLITE_CORRUPT:
	case SQLITE_CONSTRAINT:
	case SQLITE_INTERRUPT:
		return error_set(error, -EUCLEAN, "it is damaged (%s)", sqlite3_errstr(code));
	case SQLITE_NOTADB:
		return error_set(error, -EUCLEAN, "it is no archive of cgperf's, or is damaged");
	case SQLITE_TOOBIG:
		return error_set(error, -EFBIG, "archive_size is too small for so many cgroups");
	case SQLITE_FULL:
		return error_set(error, -ENOSPC, "the disk is full");
	case SQLITE_READONLY:
		return error_set(error, -EROFS, "it is read-only");
	case SQLITE_BUSY:
		return error_set(error, -EBUSY, "another program has kept it locked");
	case SQLITE_NOMEM:
		return error_no_memory(error);
	default:
		return error_set(error, -EIO, "%s", cause ? strerror(cause) : sqlite3_errstr(code));
	}
}

static int prepare(struct database *database, const char *sql, sqlite3_stmt **statement)
{
	for (size_t i = 0; i < STATEMENTS_MAX; i++) {
		typeof(&database->statements[i]) kept = &database->statements[i];
		int code = kept->sql ? SQLITE_OK
				     : sqlite3_prepare_v2(database->sqlite, sql, -1,
							  &kept->prepared, NULL);

		if (code != SQLITE_OK)
			return explain(database, code);
		kept->sql = kept->sql ?: sql;
		if (kept->sql == sql) {
			*statement = kept->prepared;
			return 0;
		}
	}
	abort();
}

static void bind_value(sqlite3_stmt *statement, int index, const struct value *value)
{
	if (value->blob)
		sqlite3_bind_blob64(statement, index, value->blob, value->number, SQLITE_STATIC);
	else if (value->text)
		sqlite3_bind_text(statement, index, value->text, -1, SQLITE_STATIC);
	else
		sqlite3_bind_int64(statement, index, (sqlite3_int64)value->number);
}

int database_run(struct database *database, const char *sql, const struct values *values,
		 sqlite3_stmt **row)
{
	CLEANUP(database_done) sqlite3_stmt *statement = NULL;
	int code;

	database->steps_left = STEPS_MAX;
	code = prepare(database, sql, &statement);
	if (code < 0)
		return code;
	for (size_t i = 0; values && i < values->count; i++)
		bind_value(statement, (int)i + 1, &values->items[i]);
	code = sqlite3_step(statement);
	if (code != SQLITE_ROW && code != SQLITE_DONE)
		return explain(database, code);
	if (code == SQLITE_DONE || !row)
		return 0;
	*row = TAKE(statement);
	return 1;
}

void database_done(sqlite3_stmt *row)
{
	sqlite3_reset(row);
}

int database_number(struct database *database, const char *sql, uint64_t *number)
{
	CLEANUP(database_done) sqlite3_stmt *row = NULL;
	int r = database_run(database, sql, NULL, &row);

	*number = r > 0 ? (uint64_t)sqlite3_column_int64(row, 0) : 0;
	return MIN(r, 0);
}

int database_script(struct database *database, const char *format, ...)
{
	CLEANUP(sqlite3_free) char *sql = NULL;
	va_list arguments;
	int code;

	va_start(arguments, format);
	sql = sqlite3_vmprintf(format, arguments);
	va_end(arguments);
	database->steps_left = UINT_MAX;
	code = sql ? sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
	return code == SQLITE_OK ? 0 : explain(database, code);
}

static int try_change(struct database *database, int (*change)(struct database *, const void *),
		      const void *userdata)
{
	int r = database_run(database, "BEGIN IMMEDIATE", NULL, NULL)
			?: change(database, userdata) ?: database_run(database, "COMMIT", NULL, NULL);

	if (r < 0)
		sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
	return r;
}

int database_change(struct database *database, int (*change)(struct database *, const void *),
		    const void *userdata)
{
	int r = try_change(database, change, userdata);

	return r != -EFBIG ? r : database_checkpoint(database) ?: try_change(database, change, userdata);
}

int database_check(struct database *database)
{
	sqlite3_stmt *row = NULL;
	int code = sqlite3_prepare_v2(database->sqlite, "PRAGMA quick_check(1)", -1, &row, NULL);

	database->steps_left = UINT_MAX;
	code = code ?: sqlite3_step(row);
	if (code == SQLITE_ROW)
		code = streq((const char *)sqlite3_column_text(row, 0) ?: "", "ok")
			       ? SQLITE_OK
			       : SQLITE_CORRUPT;
	sqlite3_finalize(row);
	return code == SQLITE_OK ? 0 : explain(database, code);
}

int database_checkpoint(struct database *database)
{
	int code = sqlite3_wal_checkpoint_v2(database->sqlite, NULL, SQLITE_CHECKPOINT_TRUNCATE,
					     NULL, NULL);

	return code == SQLITE_OK ? 0 : explain(database, code);
}

int database_sync(struct database *database)
{
	sqlite3_file *log = NULL;

	sqlite3_file_control(database->sqlite, NULL, SQLITE_FCNTL_JOURNAL_POINTER, &log);
	if (!log || !log->pMethods || log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) == SQLITE_OK)
		return 0;
	return error_set(&database->error, -EIO, "the disk failed to store it");
}

static int on_progress(void *userdata)
{
	struct database *database = userdata;

	return database->steps_left == 0 || --database->steps_left == 0;
}

static char *make_uri(const char *path, const char *parameters)
{
	sqlite3_str *uri = sqlite3_str_new(NULL);

	sqlite3_str_appendall(uri, "file:");
	for (; *path; path++)
		sqlite3_str_appendf(uri, "%%%02X", (unsigned char)*path);
	sqlite3_str_appendf(uri, "?%s", parameters);
	return sqlite3_str_finish(uri);
}

static int connect(struct database *database, const char *path, const char *vfs,
		   const char *parameters)
{
	static const int options[][2] = {
		{ SQLITE_DBCONFIG_DEFENSIVE, true },
		{ SQLITE_DBCONFIG_TRUSTED_SCHEMA, false },
		{ SQLITE_DBCONFIG_ENABLE_VIEW, false },
		{ SQLITE_DBCONFIG_ENABLE_TRIGGER, false },
		/* That also leaves the log and its index, without which no stranger could read. */
		{ SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true },
	};
	CLEANUP(sqlite3_free) char *uri = make_uri(path, parameters);
	int code = uri ? sqlite3_open_v2(
				 uri, &database->sqlite,
				 SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, vfs)
		       : SQLITE_NOMEM;

	if (code != SQLITE_OK)
		return explain(database, code);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		sqlite3_db_config(database->sqlite, options[i][0], options[i][1], NULL);
	sqlite3_limit(database->sqlite, SQLITE_LIMIT_LENGTH,
		      (int)(BLOCK_BYTES_MAX + BLOCK_BYTES_MAX / 8));
	sqlite3_limit(database->sqlite, SQLITE_LIMIT_SQL_LENGTH, 4096);
	sqlite3_busy_timeout(database->sqlite, BUSY_TIMEOUT_MS);
	sqlite3_progress_handler(database->sqlite, 1000, on_progress, database);
	return 0;
}

/* Returns 1 for a file with nothing in it. */
static int check_format(struct database *database)
{
	uint64_t id, format, count;
	int r = database_number(database, "PRAGMA application_id", &id)
			?: database_number(database, "PRAGMA user_version", &format);

	if (r == 0 && id == APPLICATION_ID && (int64_t)format > ARCHIVE_FORMAT)
		return error_set(&database->error, -EPROTONOSUPPORT,
				 "it has archive format %" PRIu64
				 ", which is newer than the format %d "
				 "of cgperf " PACKAGE_VERSION "; upgrade cgperf",
				 format, ARCHIVE_FORMAT);
	r = r ?: database_number(database, "SELECT count(*) FROM sqlite_master", &count);
	if (r < 0 || (id == 0 && count == 0))
		return r ?: 1;
	return id == APPLICATION_ID && format == ARCHIVE_FORMAT ? 0
								: explain(database, SQLITE_NOTADB);
}

/* So that a name cannot stand for a view, a virtual table, or a column that is computed. */
static int check_tables(struct database *database)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		CLEANUP(database_done) sqlite3_stmt *row = NULL;
		int r = database_run(database, "SELECT 1 FROM sqlite_master WHERE sql = ?",
				     VALUES({ .text = tables[i] }), &row);

		if (r <= 0)
			return r ?: explain(database, SQLITE_NOTADB);
	}
	return 0;
}

static int create_tables(struct database *database, UNUSED const void *userdata)
{
	int r = database_script(database, "PRAGMA application_id = %d; PRAGMA user_version = %d",
				APPLICATION_ID, ARCHIVE_FORMAT);

	for (size_t i = 0; r == 0 && i < ARRAY_SIZE(tables); i++)
		r = database_script(database, "%s", tables[i]);
	return r;
}

static int create(struct database *database)
{
	return database_script(database, "PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL",
			       ARCHIVE_PAGE_BYTES)
		       ?: database_change(database, create_tables, NULL);
}

/* Opening a file for good would make its log, or play that back. So its header is read first. */
static int refuse_newer(struct database *database, const char *path)
{
	int r = connect(database, path, vfs_name(), "mode=ro&immutable=1")
			?: check_format(database);

	database_close(database);
	return r == -EPROTONOSUPPORT ? r : 0;
}

static int open_to_record(struct database *database, const char *path, uint64_t log_bytes)
{
	uint64_t usual_bytes = MIN(log_bytes / 2, CHECKPOINT_BYTES);
	char parameters[64];
	int r = refuse_newer(database, path);

	snprintf(parameters, sizeof(parameters), "log_bytes=%" PRIu64, log_bytes);
	r = r ?: connect(database, path, vfs_name(), parameters) ?: check_format(database);
	if (r >= 0)
		r = r > 0 ? create(database) : check_tables(database);
	if (r < 0)
		return r;
	return database_script(database,
			       "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
			       "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY;"
			       "PRAGMA wal_autocheckpoint = %d; PRAGMA journal_size_limit = %d",
			       (int)(usual_bytes / ARCHIVE_PAGE_BYTES), (int)(usual_bytes * 5 / 4));
}

static bool has_beside(const char *path, const char *suffix)
{
	CLEANUP(sqlite3_free) char *name = sqlite3_mprintf("%s%s", path, suffix);

	return name && access(name, F_OK) == 0;
}

/* A log needs an index. If a copy lacks that file, SQLite can keep one in memory. */
static int connect_to_read(struct database *database, const char *path)
{
	if (!has_beside(path, "-wal"))
		return connect(database, path, NULL, "mode=ro&immutable=1");
	if (has_beside(path, "-shm"))
		return connect(database, path, NULL, "mode=ro&readonly_shm=1");
	return connect(database, path, "unix-none", "mode=ro")
		       ?: database_script(database, "PRAGMA locking_mode = EXCLUSIVE");
}

static int open_to_read(struct database *database, const char *path, enum database_mode mode)
{
	int r = mode == DATABASE_SHARE ? connect(database, path, vfs_name(), "mode=ro")
				       : connect_to_read(database, path);

	r = r ?: check_format(database);
	if (r > 0)
		return error_set(&database->error, -EUCLEAN, "it is empty");
	return r ?: check_tables(database);
}

int database_open(struct database *database, const char *path, enum database_mode mode,
		  uint64_t log_bytes)
{
	int r;

	if (mode == DATABASE_RECORD)
		r = open_to_record(database, path, log_bytes);
	else if (mode == DATABASE_EXPORT)
		r = connect(database, path, NULL, "mode=rw")
			    ?: database_script(database, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
			    ?: create(database);
	else
		r = open_to_read(database, path, mode);
	return r
		       ?: database_script(database,
					  "PRAGMA cell_size_check = ON; PRAGMA cache_size = 32");
}

void database_close(struct database *database)
{
	for (size_t i = 0; i < STATEMENTS_MAX; i++) {
		sqlite3_finalize(TAKE(database->statements[i].prepared));
		database->statements[i].sql = NULL;
	}
	sqlite3_close(TAKE(database->sqlite));
}
