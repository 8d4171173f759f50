/* SPDX-License-Identifier: MIT */
#include "archive/archive-file.h"

#include <sys/stat.h>

#include "util/terminal.h"

static int explain(const struct archive_file *file, int r, struct error *error)
{
	return error_set(error, r == -ENOMEM ? r : -EIO, "cannot read the archive %s: %s",
			 file->path, file->store.database.error.text);
}

/* SQLite would wait for a pipe, and could not say why a file does not open. */
static int find_database(const char *path, char **database, struct error *error)
{
	auto_free char *inside = NULL;
	struct stat status;

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	    asprintf(&inside, "%s/" ARCHIVE_FILE, path) < 0)
		return error_no_memory(error);
	*database = realpath(inside ?: path, NULL);
	if (!*database || stat(*database, &status) < 0 || access(*database, R_OK) < 0) {
		if (errno == EACCES)
			return error_set(error, -EACCES,
					 "%m (run as root, or join its group, normally cgperf)");
		return inside && errno == ENOENT
			       ? error_set(error, -ENOENT, "that directory has no " ARCHIVE_FILE)
			       : error_set(error, -errno, "%m");
	}
	return S_ISREG(status.st_mode)
		       ? 0
		       : error_set(error, -EINVAL, "it is neither a file nor a directory");
}

static int read_settings(struct archive_file *file)
{
	struct error *error = &file->store.database.error;
	int r = store_get_settings(&file->store, &file->settings_text);

	if (r < 0)
		return r;
	r = archive_settings_read(file->settings_text ?: "", &file->settings, error);
	if (r == -EINVAL)
		error_prepend(error, "its settings are damaged: ");
	return r;
}

int archive_file_open(struct archive_file *file, const char *path, struct error *error)
{
	struct database *database = &file->store.database;
	auto_free char *found = NULL;
	int r;

	file->path = strdup(path);
	if (!file->path)
		return error_no_memory(error);
	r = find_database(path, &found, &database->error)
		    ?: database_open(database, found, DATABASE_READ, 0) ?: read_settings(file);
	if (r < 0)
		return explain(file, r, error);
	file->paths.rules = file->settings.rules;
	file->no_memory.paths = &file->paths;
	file->context = (struct answer_context){
		.source = &file->no_memory,
		.events = file->settings.events,
		.metrics = file->settings.metrics,
		.origin = { file->settings.host, "", file->settings.engine,
			    file->settings.interval_ns },
		.archive = &file->reach,
		.settings = file->settings_text,
	};
	return 0;
}

void archive_file_close_at(struct archive_file *file)
{
	store_close_at(&file->store);
	archive_settings_clear_at(&file->settings);
	free(file->settings_text);
	free(file->path);
}

int archive_file_refresh(struct archive_file *file, struct error *error)
{
	int r = reach_read(&file->store, &file->reach);

	file->context.origin.instance = reach_latest(&file->reach)->instance;
	return r < 0 ? explain(file, r, error) : 0;
}

static int read_for(struct archive_file *file, struct answer *answer, struct error *error)
{
	struct walk *walk = answer_lend_walk(answer);
	bool was_sound = file->store.damaged_blocks == 0;
	int r = walk_next(walk, &file->store);

	if (was_sound && file->store.damaged_blocks)
		notice("%s has a damaged block, whose time is left out unless a summary has it",
		       file->path);
	return answer_return_walk(answer, walk, error) ?: r < 0 ? explain(file, r, error) : 0;
}

int archive_file_next(struct archive_file *file, struct answer *answer, struct text *text,
		      struct error *error)
{
	int r;

	while ((r = answer_step(answer, text, error)) > ANSWER_FINISHED && r != ANSWER_PIECE)
		if (r == ANSWER_READING && (r = read_for(file, answer, error)) < 0)
			break;
	return r == ANSWER_PIECE ? 1 : r;
}

void archive_file_status(const struct archive_file *file, struct text *text)
{
	struct status status = {
		.engine = file->settings.engine,
		.engine_reason = "the one that recorded last",
		.cgroup_root = file->settings.cgroup_root,
		.cgroup_version = file->settings.cgroup_version,
		.history_limit = "none",
		.archive_directory = file->path,
		.events = file->context.events,
		.seq = reach_latest(&file->reach)->seq,
	};

	stats_gauge(&status.stats, "limits", "long_wait_ns", file->settings.long_wait_ns, "");
	reach_stats(&file->reach, NULL, file->settings.interval_ns, &status.stats);
	encode_status(text, &file->context.origin, &status, NULL);
}
