/* SPDX-License-Identifier: MIT */
#include "archive/recorder.h"

#include <malloc.h>

#include "base/shed.h"

/* A check reads the whole file, so the next waits this many times as long as it took. */
#define CHECK_PAUSES 100

/* A disk that damages each new file must not be filled. */
#define ASIDE_PAUSE_NS (10 * NS_PER_S)

static void close_writer(struct recorder *recorder)
{
	writer_close_at(&recorder->writer);
	recorder->is_open = false;
}

static int of_writer(struct recorder *recorder, int r)
{
	recorder->damaged_blocks += recorder->writer.store.damaged_blocks;
	recorder->writer.store.damaged_blocks = 0;
	if (r < 0 && r != -ESTALE)
		recorder->error = recorder->writer.store.database.error;
	return r;
}

static int open_writer(struct recorder *recorder)
{
	struct archive_limits limits = recorder->limits;
	char path[DIRECTORY_PATH_SIZE];
	int r = directory_lock(&recorder->directory, &recorder->error)
			?: directory_create_database(&recorder->directory, &recorder->error);

	if (r < 0)
		return r;
	/* What was set aside counts, but must not end the recording. */
	recorder->bytes_aside = directory_bytes_aside(&recorder->directory);
	limits.bytes = MAX(count_since(limits.bytes, recorder->bytes_aside),
			   MAX(limits.bytes / 4, ARCHIVE_BYTES_MIN));
	r = writer_open(&recorder->writer, directory_database(&recorder->directory, path), &limits,
			recorder->settings);
	directory_note_files(&recorder->directory);
	recorder->is_open = r == 0;
	recorder->reopens = false;
	return of_writer(recorder, r);
}

/* Whether the files are still the ones to write to, and with these settings. */
static bool may_go_on(struct recorder *recorder)
{
	bool has_database = directory_has_database(&recorder->directory);

	if (has_database && directory_has_log(&recorder->directory))
		return !recorder->reopens;
	/* That saves what a removed log has. */
	if (database_checkpoint(&recorder->writer.store.database) == 0 && has_database)
		return false;
	error_format(&recorder->incident,
		     "its files were removed or replaced, with what they held");
	recorder->reach = (struct reach){ 0 };
	return false;
}

/* Through a connection of its own, since the writer's may have sound pages in its cache. */
static int check(struct recorder *recorder)
{
	CLEANUP(store_close) struct store store = { 0 };
	uint64_t began_ns = now_ns(CLOCK_MONOTONIC);
	int r;

	if (!recorder->suspect || began_ns < recorder->next_check_ns)
		return 0;
	r = directory_read(&recorder->directory, &store.database)
		    ?: database_check(&store.database);
	recorder->next_check_ns = began_ns + CHECK_PAUSES * (now_ns(CLOCK_MONOTONIC) - began_ns);
	recorder->suspect = false;
	if (r != -EUCLEAN)
		return 0;
	recorder->error = store.database.error;
	return r;
}

static int look_after(struct recorder *recorder)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	if (now + recorder->writer.settings.interval_ns < recorder->next_sync_ns)
		return 0;
	if (recorder->next_sync_ns)
		malloc_trim(0); /* summing up and packing take much, for a moment */
	else
		shed_start(); /* SQLite has now parsed its statements */
	recorder->next_sync_ns = now + SYNC_PERIOD_NS;
	if (recorder->bytes_aside)
		recorder->reopens |=
			recorder->bytes_aside != directory_bytes_aside(&recorder->directory);
	return database_sync(&recorder->writer.store.database);
}

static int try_write(struct recorder *recorder, struct block *block)
{
	int r = 0;

	if (recorder->is_open && !may_go_on(recorder))
		close_writer(recorder);
	if (!recorder->is_open)
		r = open_writer(recorder);
	r = r ?: check(recorder);
	if (r == 0 && block)
		r = of_writer(recorder, writer_append(&recorder->writer, LEVEL_INTERVALS, block)
						?: look_after(recorder));
	if (recorder->is_open)
		recorder->reach = recorder->writer.reach;
	if (r < 0 && r != -ESTALE)
		close_writer(recorder);
	return r;
}

static int set_aside(struct recorder *recorder)
{
	struct error why = recorder->error;
	uint64_t now = now_ns(CLOCK_MONOTONIC);
	char name[NAME_MAX + 1];
	int r;

	if (now < recorder->next_aside_ns)
		return -EUCLEAN;
	r = directory_set_aside(&recorder->directory, name, &recorder->error);
	if (r < 0)
		return r;
	recorder->next_aside_ns = now + ASIDE_PAUSE_NS;
	recorder->reach = (struct reach){ 0 };
	error_format(&recorder->incident, ARCHIVE_FILE " was set aside as %s, because %s", name,
		     why.text);
	return 0;
}

/* What cannot be added to may still be read. */
static void find_reach(struct recorder *recorder)
{
	CLEANUP(store_close) struct store store = { 0 };
	struct reach reach;

	if (directory_read(&recorder->directory, &store.database) == 0 &&
	    reach_read(&store, &reach) == 0)
		recorder->reach = reach;
}

int recorder_write(struct recorder *recorder, struct block *block)
{
	int r = try_write(recorder, block);

	if (r == -EUCLEAN)
		r = set_aside(recorder) ?: try_write(recorder, block);
	if (!recorder->is_open && r != -EUCLEAN && r != -EPROTONOSUPPORT)
		find_reach(recorder);
	recorder->bytes = directory_bytes(&recorder->directory) + recorder->bytes_aside;
	return r;
}

/* If this fails, the next start finds what a crash would have left. */
void recorder_finish(struct recorder *recorder)
{
	if (recorder->is_open && writer_finish(&recorder->writer) < 0)
		database_sync(&recorder->writer.store.database);
	close_writer(recorder);
}
