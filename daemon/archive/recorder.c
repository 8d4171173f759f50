/* SPDX-License-Identifier: MIT */
#include "archive/recorder.h"

#include <malloc.h>

/* A check reads the whole file, and a disk that damages each new one must not be filled. */
#define CHECK_PAUSE_NS NS_PER_HOUR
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

/* Whether the file is still the one to write to, and with these settings. */
static bool may_go_on(struct recorder *recorder)
{
	if (!directory_has_changed(&recorder->directory))
		return !recorder->reopens;
	database_checkpoint(&recorder->writer.store.database);
	error_format(&recorder->incident,
		     "its files were removed or replaced, with what they held");
	recorder->reach = (struct reach){ 0 };
	return false;
}

static int look_after(struct recorder *recorder)
{
	struct database *database = &recorder->writer.store.database;
	uint64_t now = now_ns(CLOCK_MONOTONIC);
	int r = 0;

	if (recorder->suspect && now >= recorder->next_check_ns) {
		recorder->next_check_ns = now + CHECK_PAUSE_NS;
		r = database_check(database);
	}
	recorder->suspect = false;
	if (r < 0 || now + recorder->writer.settings.interval_ns < recorder->next_sync_ns)
		return r;
	recorder->next_sync_ns = now + SYNC_PERIOD_NS;
	if (recorder->bytes_aside)
		recorder->reopens |=
			recorder->bytes_aside != directory_bytes_aside(&recorder->directory);
	malloc_trim(0); /* summing up and packing take much, for a moment */
	return database_sync(database);
}

static int try_write(struct recorder *recorder, struct block *block)
{
	int r = 0;

	if (recorder->is_open && !may_go_on(recorder))
		close_writer(recorder);
	if (!recorder->is_open)
		r = open_writer(recorder);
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

int recorder_write(struct recorder *recorder, struct block *block)
{
	int r = try_write(recorder, block);

	if (r == -EUCLEAN)
		r = set_aside(recorder) ?: try_write(recorder, block);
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
