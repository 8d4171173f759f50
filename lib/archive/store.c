/* SPDX-License-Identifier: MIT */
#include "archive/store.h"

#include <sqlite3.h>

#define BY_LEVEL(before, after)                                                        \
	{                                                                              \
		before "intervals" after, before "minutes" after, before "hours" after \
	}

#define SELECT_ROW                                                                      \
	"SELECT clock, first_clock, form, instance, seq, ns_before, ns, bytes_before, " \
	"length(frame) FROM "

void store_close_at(struct store *store)
{
	database_close(&store->database);
	codec_clear_at(&store->codec);
}

static uint64_t column(sqlite3_stmt *row, int index)
{
	return (uint64_t)MAX(sqlite3_column_int64(row, index), 0);
}

static int out_of_order(struct store *store)
{
	return error_set(&store->database.error, -EUCLEAN, "it is damaged (rows are out of order)");
}

int store_find(struct store *store, enum level level, enum lookup lookup, uint64_t clock_ns,
	       struct stored *row)
{
	static const char *const sql[][LEVELS] = {
		[ROW_AFTER] = BY_LEVEL(SELECT_ROW, " WHERE clock > ? ORDER BY 1"),
		[ROW_UP_TO] = BY_LEVEL(SELECT_ROW, " WHERE clock <= ? ORDER BY 1 DESC"),
		[OPENING_AFTER] = BY_LEVEL(SELECT_ROW, " WHERE clock > ? AND form > 0 ORDER BY 1"),
		[OPENING_UP_TO] =
			BY_LEVEL(SELECT_ROW, " WHERE clock <= ? AND form > 0 ORDER BY 1 DESC"),
	};
	CLEANUP(database_done) sqlite3_stmt *found = NULL;
	int r = database_run(&store->database, sql[lookup][level], VALUES({ .number = clock_ns }),
			     &found);

	if (r <= 0)
		return r;
	*row = (struct stored){ column(found, 0),
				column(found, 1),
				(enum form)MIN(column(found, 2), FORM_PACKED),
				"",
				column(found, 4),
				column(found, 5),
				column(found, 6),
				column(found, 7),
				column(found, 8) };
	snprintf(row->instance, sizeof(row->instance), "%s",
		 (const char *)sqlite3_column_text(found, 3) ?: "");
	/* Every loop over rows ends because of this. */
	if ((row->clock_ns > clock_ns) != (lookup == ROW_AFTER || lookup == OPENING_AFTER) ||
	    row->clock_ns == 0 || row->clock_ns == COUNT_MAX)
		return out_of_order(store);
	return 1;
}

static int decode_frame(struct store *store, enum level level, const struct stored *row,
			struct block **block)
{
	static const char *const sql[] = BY_LEVEL("SELECT frame FROM ", " WHERE clock = ?");
	CLEANUP(database_done) sqlite3_stmt *found = NULL;
	int r = database_run(&store->database, sql[level], VALUES({ .number = row->clock_ns }),
			     &found);
	const void *frame = r > 0 ? sqlite3_column_blob(found, 0) : NULL;

	/* A page that is lost from a frame is no fault of the table's. */
	if (!frame)
		return r >= 0 || r == -EUCLEAN || r == -EFBIG ? -EBADMSG : r;
	r = codec_decode(&store->codec, frame, (size_t)sqlite3_column_bytes(found, 0), block);
	return r == -ENOMEM ? error_no_memory(&store->database.error) : r;
}

/* No checksum covers a row's other columns, so the frame has to agree with them. */
static int read_frame(struct store *store, enum level level, const struct stored *row,
		      struct block **block)
{
	CLEANUP(block_unref) struct block *grown = *block ? block_ref(*block) : NULL;
	size_t count = grown ? grown->record_count : 0;
	int r = decode_frame(store, level, row, &grown);

	if (r < 0)
		return r;
	if ((!*block || grown == *block) && clock_of(grown, block_last(grown)) == row->clock_ns) {
		SWAP(*block, grown);
		return 0;
	}
	if (*block)
		(*block)->record_count = count;
	return -EBADMSG;
}

/* Reads as much as is sound of the block that has `row`, and leaves its last row there. */
static int read_block(struct store *store, enum level level, struct stored *row,
		      struct block **block)
{
	bool sound = true;
	struct stored next;
	int r = row->form == FORM_PART ? store_find(store, level, OPENING_UP_TO, row->clock_ns, row)
				       : 0;

	while (r >= 0) {
		r = sound ? read_frame(store, level, row, block) : 0;
		if (r < 0 && r != -EBADMSG)
			return r;
		store->damaged_blocks += r < 0;
		sound &= r == 0;
		r = store_find(store, level, ROW_AFTER, row->clock_ns, &next);
		if (r <= 0 || next.form != FORM_PART)
			break;
		*row = next;
	}
	return MIN(r, 0);
}

static int load(struct store *store, enum level level, uint64_t after_ns, struct block **result)
{
	struct stored row;
	int r;

	while ((r = store_find(store, level, ROW_AFTER, after_ns, &row)) > 0) {
		CLEANUP(block_unref) struct block *block = NULL;
		uint64_t wanted_ns = row.clock_ns;

		r = read_block(store, level, &row, &block);
		if (r < 0 || row.clock_ns < wanted_ns)
			return r ?: out_of_order(store);
		if (block && clock_of(block, block_last(block)) > after_ns) {
			*result = TAKE(block);
			return 1;
		}
		after_ns = row.clock_ns;
	}
	return r;
}

/* In one transaction, since the writer may pack the block meanwhile. */
int store_load(struct store *store, enum level level, uint64_t after_ns, struct block **block)
{
	int r = database_run(&store->database, "BEGIN", NULL, NULL)
			?: load(store, level, after_ns, block);

	sqlite3_exec(store->database.sqlite, "ROLLBACK", NULL, NULL, NULL);
	return r;
}

int store_era(struct store *store, uint64_t clock_ns, struct era *era)
{
	CLEANUP(database_done) sqlite3_stmt *own = NULL, *next = NULL;
	const struct values *values = VALUES({ .number = clock_ns });
	int r = database_run(&store->database,
			     "SELECT clock, shift FROM eras WHERE clock < ? ORDER BY 1 DESC",
			     values, &own);

	if (r >= 0)
		r = database_run(&store->database,
				 "SELECT clock FROM eras WHERE clock >= ? ORDER BY 1", values,
				 &next);
	if (r < 0)
		return r;
	*era = (struct era){ own ? column(own, 0) : 0, next ? column(next, 0) : COUNT_MAX,
			     own ? (uint64_t)sqlite3_column_int64(own, 1) : 0 };
	return (own && era->after_ns >= clock_ns) || era->until_ns < clock_ns ? out_of_order(store)
									      : 0;
}

int store_get_settings(struct store *store, char **json)
{
	CLEANUP(database_done) sqlite3_stmt *row = NULL;
	int r = database_run(&store->database, "SELECT json FROM settings", NULL, &row);

	*json = r > 0 ? strdup((const char *)sqlite3_column_text(row, 0) ?: "") : NULL;
	return r > 0 && !*json ? error_no_memory(&store->database.error) : MIN(r, 0);
}

struct put {
	enum level level;
	const struct stored *row;
	const struct bytes *frame;
	const struct era *era;
};

static int put_row(struct database *database, const void *userdata)
{
	static const char *const clear[] = BY_LEVEL("DELETE FROM ", " WHERE clock BETWEEN ? AND ?");
	static const char *const insert[] =
		BY_LEVEL("INSERT INTO ", " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
	const struct put *put = userdata;
	const struct stored *row = put->row;
	int r = 0;

	if (put->era)
		r = database_run(
			database, "REPLACE INTO eras VALUES (?, ?)",
			VALUES({ .number = put->era->after_ns }, { .number = put->era->shift_ns }),
			NULL);
	if (r == 0 && row->form == FORM_PACKED)
		r = database_run(
			database, clear[put->level],
			VALUES({ .number = row->first_clock_ns }, { .number = row->clock_ns }),
			NULL);
	return r
		       ?: database_run(
				  database, insert[put->level],
				  VALUES({ .number = row->clock_ns },
					 { .number = row->first_clock_ns }, { .number = row->form },
					 { .text = row->instance }, { .number = row->seq },
					 { .number = row->ns_before }, { .number = row->ns },
					 { .number = row->bytes_before },
					 { .number = put->frame->size, .blob = put->frame->data }),
				  NULL);
}

int store_put(struct store *store, enum level level, struct stored *row, const struct block *block,
	      const struct era *era)
{
	CLEANUP(bytes_clear) struct bytes frame = { 0 };
	int r = codec_encode(&store->codec, block, row->form, &frame);

	if (r < 0)
		return error_set(&store->database.error, r, "%s",
				 r == -ENOMEM ? "out of memory"
					      : "there are too many cgroups for one block");
	row->bytes = frame.size;
	return database_change(&store->database, put_row, &(struct put){ level, row, &frame, era });
}

static int drop_rows(struct database *database, const void *userdata)
{
	static const char *const sql[] = BY_LEVEL("DELETE FROM ", " WHERE clock <= ?");
	const struct put *put = userdata;

	return database_run(database, sql[put->level], VALUES({ .number = put->row->clock_ns }),
			    NULL)
		       ?: database_run(database,
				       "DELETE FROM eras WHERE clock < (SELECT max(clock) FROM "
				       "eras WHERE clock < "
				       "(SELECT min(clock) FROM (SELECT min(clock) AS clock FROM "
				       "intervals UNION ALL "
				       "SELECT min(clock) FROM minutes UNION ALL SELECT min(clock) "
				       "FROM hours)))",
				       NULL, NULL);
}

static int drop_row(struct database *database, const void *userdata)
{
	static const char *const sql[] = BY_LEVEL("DELETE FROM ", " WHERE clock = ?");
	const struct put *put = userdata;

	return database_run(database, sql[put->level], VALUES({ .number = put->row->clock_ns }),
			    NULL);
}

int store_drop(struct store *store, enum level level, uint64_t clock_ns)
{
	struct stored row = { .clock_ns = clock_ns };
	const struct put put = { .level = level, .row = &row };
	int r = database_change(&store->database, drop_rows, &put);

	if (r != -EFBIG)
		return r;
	/* They were written with a larger log. From the end, so that no part loses its opening. */
	while ((r = store_find(store, level, ROW_UP_TO, clock_ns, &row)) > 0)
		if ((r = database_change(&store->database, drop_row, &put)) < 0)
			break;
	return r ?: database_change(&store->database, drop_rows, &put);
}

static int put_settings(struct database *database, const void *json)
{
	return database_run(database, "REPLACE INTO settings VALUES (1, ?)",
			    VALUES({ .text = json }), NULL);
}

int store_put_settings(struct store *store, const char *json)
{
	return database_change(&store->database, put_settings, json);
}
