/* SPDX-License-Identifier: MIT */
#include "archive/writer.h"

#include "archive/summarizer.h"

/*
 * Each block repeats the opening, but a reader has to expand one whole. So a block ends with the
 * first minute or hour in which it has enough records or bytes; or at once, when it is full.
 */
static const size_t enough_records[LEVELS] = { 100, 30, 24 };
#define ENOUGH_BYTES ((size_t)1 << 20)
#define FULL_RECORDS 8192
#define OPENINGS_IN_FULL 8

/* The pages that its table may grow by. */
#define ROW_OVERHEAD_BYTES ((uint64_t)4 * ARCHIVE_PAGE_BYTES)

static bool is_full(const struct writer *writer, const struct open_block *open)
{
	size_t most =
		MAX(FULL_BYTES, MIN(OPENINGS_IN_FULL * open->opening_size, BLOCK_BYTES_MAX / 4));

	return open->bytes >= MIN(most, writer->limits.bytes / BLOCKS_IN_LIMIT) ||
	       open->records >= FULL_RECORDS;
}

static bool has_enough(const struct writer *writer, enum level level)
{
	const struct open_block *open = &writer->open[level];

	return open->records >= enough_records[level] ||
	       open->bytes >= MAX(ENOUGH_BYTES, OPENINGS_IN_FULL * open->opening_size) ||
	       open->length_ns >= writer->limits.keep_ns[level] / BLOCKS_IN_LIMIT;
}

static int no_memory(struct writer *writer)
{
	return error_no_memory(&writer->store.database.error);
}

static void close_block(struct open_block *open)
{
	block_unref(open->heading);
	name_table_clear_at(&open->names);
	*open = (struct open_block){ 0 };
}

/* Leaves in a row only the names that its block lacks so far. */
static int drop_known_names(struct open_block *open, struct block *row)
{
	int r = name_table_load(&open->names, &row->names, open->records);

	row->names.size = 0;
	if (r == -ENOMEM ||
	    name_table_save(&open->names, open->records, UINT64_MAX, &row->names) < 0)
		return -ENOMEM;
	open->bytes += row->names.size;
	return 0;
}

static void describe(struct stored *row, const struct block *block, uint64_t shift_ns)
{
	row->clock_ns = clock_from_time(block_last(block)->time_ns, shift_ns);
	row->first_clock_ns = clock_from_time(block->records[0].first_time_ns, shift_ns);
	memcpy(row->instance, block->author.instance, INSTANCE_SIZE);
	row->seq = block_last(block)->seq;
	row->ns = 0;
	for (size_t i = 0; i < block->record_count; i++)
		row->ns = count_add(row->ns, block->records[i].length_ns);
}

static int put(struct writer *writer, enum level level, struct stored *row,
	       const struct block *block, const struct era *era)
{
	int r = store_put(&writer->store, level, row, block, era);

	writer->room_bytes = count_since(writer->room_bytes, row->bytes + ROW_OVERHEAD_BYTES);
	return r;
}

/* Packs a level's last block. One that is too large for that stays loose. */
static int pack(struct writer *writer, enum level level)
{
	CLEANUP(block_unref) struct block *block = NULL;
	struct stored row;
	int r = store_find(&writer->store, level, OPENING_UP_TO, COUNT_MAX, &row);

	close_block(&writer->open[level]);
	if (r <= 0 || row.form == FORM_PACKED)
		return MIN(r, 0);
	r = store_load(&writer->store, level, row.clock_ns - 1, &block);
	if (r <= 0)
		return r;
	describe(&row, block, block->shift_ns);
	row.form = FORM_PACKED;
	r = put(writer, level, &row, block, NULL);
	codec_clear_at(&writer->store.codec);
	writer->untidy = true;
	return r < 0 && r != -EFBIG && r != -EBADMSG ? r
						     : reach_read(&writer->store, &writer->reach);
}

/* Counts records from `first` into the open block, for as long as they fit in one row. */
static size_t take_records(struct writer *writer, enum level level, const struct block *block,
			   size_t first)
{
	struct open_block *open = &writer->open[level];
	size_t end = first;

	do {
		open->last = block->records[end];
		open->records++;
		open->bytes += open->last.end - block_offset(block, end);
		open->length_ns += open->last.length_ns;
	} while (++end < block->record_count && !is_full(writer, open) &&
		 summary_goes_on(level, &open->last, &block->records[end]));
	return end;
}

/* The clock at which a level's oldest block ends. */
static int find_oldest(struct writer *writer, enum level level, uint64_t *clock_ns)
{
	const struct level_ends *ends = &writer->reach.levels[level];
	struct stored row = ends->last;
	int r = store_find(&writer->store, level, OPENING_AFTER, ends->first.clock_ns, &row);

	if (r > 0)
		r = store_find(&writer->store, level, ROW_UP_TO, row.clock_ns - 1, &row);
	*clock_ns = row.clock_ns;
	return MIN(r, 0);
}

static int drop(struct writer *writer, enum level level, uint64_t clock_ns)
{
	if (clock_ns == writer->reach.levels[level].last.clock_ns)
		close_block(&writer->open[level]);
	return store_drop(&writer->store, level, clock_ns)
		       ?: reach_read(&writer->store, &writer->reach);
}

static int measure(struct writer *writer, uint64_t *file_bytes, uint64_t *free_bytes)
{
	int r = database_number(&writer->store.database, "PRAGMA page_count", file_bytes)
			?: database_number(&writer->store.database, "PRAGMA freelist_count",
					   free_bytes);

	*file_bytes *= ARCHIVE_PAGE_BYTES;
	*free_bytes *= ARCHIVE_PAGE_BYTES;
	return r;
}

/* Drops a block for the sake of a row, if possible one that a summary has. Returns 1 for none. */
static int drop_for_row(struct writer *writer, enum level own, const struct stored *row)
{
	for (int must_be_summed = true; must_be_summed >= false; must_be_summed--)
		for (enum level level = 0; level < LEVELS; level++) {
			bool is_added_to = level < own || (level == own && row->form == FORM_PART);
			uint64_t summed_ns = level < own ? row->clock_ns : writer->summed_ns[level];
			uint64_t clock_ns;
			int r = find_oldest(writer, level, &clock_ns);

			if (r < 0)
				return r;
			if (clock_ns && (!must_be_summed || clock_ns <= summed_ns) &&
			    (!is_added_to || clock_ns < writer->reach.levels[level].last.clock_ns))
				return drop(writer, level, clock_ns);
		}
	return 1;
}

/* A large row may need more than make_room() keeps free. SQLite tells that as a full disk. */
static int put_within_limit(struct writer *writer, enum level level, struct stored *row,
			    const struct block *block, const struct era *era)
{
	struct space space = space_of(writer->limits.bytes);
	uint64_t file_bytes = 0, free_bytes = 0;
	int r;

	while ((r = put(writer, level, row, block, era)) == -ENOSPC &&
	       measure(writer, &file_bytes, &free_bytes) == 0 &&
	       file_bytes - free_bytes + row->bytes + ROW_OVERHEAD_BYTES > space.file_bytes) {
		r = drop_for_row(writer, level, row);
		if (r != 0)
			return r < 0 ? r
				     : error_set(&writer->store.database.error, -EFBIG,
						 "archive_size is too small for so many cgroups");
	}
	return r;
}

static int put_row(struct writer *writer, enum level level, struct block *block, bool opens)
{
	struct level_ends *ends = &writer->reach.levels[level];
	uint64_t shift_ns = writer->open[level].heading->shift_ns;
	struct era era = { reach_clock(&writer->reach), COUNT_MAX, shift_ns };
	struct stored row = { .form = opens ? FORM_LOOSE : FORM_PART,
			      .ns_before = ends->last.ns_before + ends->last.ns,
			      .bytes_before = ends->last.bytes_before + ends->last.bytes };
	bool begins_era;
	int r;

	if (drop_known_names(&writer->open[level], block) < 0)
		return no_memory(writer);
	describe(&row, block, shift_ns);
	begins_era = row.clock_ns > era.after_ns && shift_ns != writer->shift_ns;
	r = put_within_limit(writer, level, &row, block, begins_era ? &era : NULL);
	if (r < 0)
		return r;
	if (row.clock_ns > era.after_ns) {
		writer->shift_ns = shift_ns;
		writer->reach.end_ns = block_last(block)->time_ns;
	}
	ends->last = row;
	return opens ? reach_read(&writer->store, &writer->reach) : 0;
}

/* Each of these two writes one row, from the record `*index`, and moves past what it took. */

static int continue_block(struct writer *writer, enum level level, const struct block *block,
			  size_t *index)
{
	size_t first = *index;
	CLEANUP(block_unref) struct block *part = NULL;

	*index = take_records(writer, level, block, first);
	part = block_copy(block, first, *index, false);
	return part ? put_row(writer, level, part, false) : no_memory(writer);
}

static int open_block(struct writer *writer, enum level level, struct block *block, size_t *index)
{
	struct open_block *open = &writer->open[level];
	CLEANUP(block_unref) struct block *reopened = NULL;
	struct path_table paths = { 0 };
	struct replay replay = { .catalog.paths = &paths, .bytes_max = CGROUP_BYTES_MAX };
	size_t first = *index;
	int r = first ? replay_seek(&replay, &(struct place){ block, first, false },
				    BUDGET_UNLIMITED)
		      : 0;

	*open = (struct open_block){ block_new_like(block), .opening_size = block->opening_size };
	*index = take_records(writer, level, block, first);
	if (r == 0)
		reopened =
			first ? replay_reopen(&replay, *index) : block_copy(block, 0, *index, true);
	replay_release(&replay, BUDGET_UNLIMITED);
	if (r == -EBADMSG || r == -E2BIG)
		return error_set(&writer->store.database.error, r,
				 "a block is damaged, or has too many cgroups");
	if (!reopened || !open->heading)
		return no_memory(writer);
	open->opening_size = reopened->opening_size;
	return put_row(writer, level, reopened, true);
}

static bool follows(const struct open_block *open, const struct block *block, size_t index)
{
	if (!open->heading || block->records[index].first_seq != open->last.seq + 1 ||
	    block->shift_ns != open->heading->shift_ns)
		return false;
	return block->columns ? block_is_like(open->heading, block)
			      : streq(block->author.instance, open->heading->author.instance);
}

/* NOLINTBEGIN(misc-no-recursion): each call is for the next level, of which there are three */

static int summarize(struct writer *writer, enum level level);

static int add_row(struct writer *writer, enum level level, struct block *block, size_t *index)
{
	const struct open_block *open = &writer->open[level];
	bool goes_on = follows(open, block, *index);
	bool period_ends =
		!goes_on || !summary_goes_on(level, &open->last, &block->records[*index]);
	bool opens =
		!goes_on || is_full(writer, open) || (period_ends && has_enough(writer, level));
	int r;

	if (opens && !block->columns)
		return -ESTALE;
	r = period_ends ? summarize(writer, level) : 0;
	if (r < 0 || !opens)
		return r ?: continue_block(writer, level, block, index);
	return pack(writer, level) ?: open_block(writer, level, block, index);
}

/* Gives the next level all that it lacks of this one. */
static int summarize(struct writer *writer, enum level level)
{
	CLEANUP(summarizer_clear)
	struct summarizer summarizer = { &writer->store, level, writer->summed_ns[level],
					 .paths.rules = writer->settings.rules };
	uint64_t last_ns = writer->reach.levels[level].last.clock_ns;

	if (level == LEVEL_HOURS || last_ns <= writer->summed_ns[level])
		return 0;
	for (;;) {
		CLEANUP(block_unref) struct block *summary = NULL;
		int r = summarizer_next(&summarizer, &summary);

		if (r == 0)
			break;
		if (r > 0)
			r = add_row(writer, level + 1, summary, &(size_t){ 0 });
		if (r == -EFBIG)
			close_block(&writer->open[level + 1]);
		else if (r < 0)
			return r == -ENOMEM ? no_memory(writer) : r;
	}
	writer->summed_ns[level] = last_ns;
	writer->untidy = true;
	return 0;
}

/* NOLINTEND(misc-no-recursion) */

/* No record goes before the next level has it. */
static int drop_expired(struct writer *writer, enum level level)
{
	uint64_t limit_ns =
		count_since(reach_clock(&writer->reach), writer->limits.keep_ns[level] + 1);
	uint64_t clock_ns;
	int r;

	if (level < LEVEL_HOURS)
		limit_ns = MIN(limit_ns, writer->summed_ns[level]);
	while ((r = find_oldest(writer, level, &clock_ns)) == 0 && clock_ns &&
	       clock_ns <= limit_ns) {
		r = drop(writer, level, clock_ns);
		if (r < 0)
			break;
	}
	return r;
}

/* Returns 1 if there is nothing left to drop. */
static int drop_for_room(struct writer *writer)
{
	double bytes[LEVELS];
	uint64_t clock_ns;
	enum level level;
	int r;

	for (level = 0; level < LEVELS; level++)
		bytes[level] = writer->reach.levels[level].first.clock_ns
				       ? (double)MAX(level_bytes(&writer->reach.levels[level]), 1)
				       : 0;
	level = level_to_shrink(bytes);
	r = find_oldest(writer, level, &clock_ns);
	if (r < 0 || clock_ns == 0)
		return r ?: 1;
	if (clock_ns > writer->summed_ns[level])
		r = summarize(writer, level);
	return r ?: drop(writer, level, clock_ns);
}

static int make_room(struct writer *writer)
{
	uint64_t most = space_of(writer->limits.bytes).used_bytes, file_bytes = 0, free_bytes = 0;
	int r = 0;

	for (enum level level = 0; r == 0 && writer->untidy && level < LEVELS; level++)
		r = drop_expired(writer, level);
	writer->untidy = false;
	if (writer->room_bytes > 0)
		return r;
	while (r == 0 && (r = measure(writer, &file_bytes, &free_bytes)) == 0 &&
	       file_bytes - free_bytes > most)
		r = drop_for_room(writer);
	writer->room_bytes = r == 0 ? most - (file_bytes - free_bytes) : 0;
	return MIN(r, 0);
}

/* Gives free pages back to the disk until the file has this size, a log's worth at a time. */
static int shrink(struct writer *writer, uint64_t bytes)
{
	struct database *database = &writer->store.database;
	uint64_t step = space_of(writer->limits.bytes).log_bytes / 8, file_bytes = 0,
		 free_bytes = 0;
	uint64_t before = UINT64_MAX;
	int r;

	while ((r = measure(writer, &file_bytes, &free_bytes)) == 0 && file_bytes > bytes &&
	       free_bytes > 0 && file_bytes < before) {
		before = file_bytes;
		r = database_checkpoint(database)
			    ?: database_script(database, "PRAGMA incremental_vacuum(%d)",
					       (int)howmany(MIN(step, file_bytes - bytes),
							    ARCHIVE_PAGE_BYTES));
		if (r < 0)
			return r;
	}
	return r ?: database_checkpoint(database);
}

static int read_state(struct writer *writer)
{
	const struct level_ends *levels = writer->reach.levels;
	struct era era = { 0 };
	int r = reach_read(&writer->store, &writer->reach)
			?: store_era(&writer->store, COUNT_MAX, &era);

	writer->shift_ns = era.shift_ns;
	writer->summed_ns[LEVEL_MINUTES] = levels[LEVEL_HOURS].last.clock_ns;
	writer->summed_ns[LEVEL_INTERVALS] =
		MAX(levels[LEVEL_MINUTES].last.clock_ns, levels[LEVEL_HOURS].last.clock_ns);
	writer->untidy = true;
	return r;
}

int writer_open(struct writer *writer, const char *path, const struct archive_limits *limits,
		const char *json)
{
	static const struct archive_limits none = { COUNT_MAX,
						    { COUNT_MAX, COUNT_MAX, COUNT_MAX } };
	struct database *database = &writer->store.database;
	struct space space = space_of((limits ?: &none)->bytes);
	int r;

	writer->limits = *(limits ?: &none);
	r = archive_settings_read(json, &writer->settings, &database->error)
		    ?: database_open(database, path, limits ? DATABASE_RECORD : DATABASE_EXPORT, space.log_bytes)
		    ?: read_state(writer);
	if (r == 0 && limits)
		r = make_room(writer) ?: shrink(writer, space.file_bytes)
			    ?: database_script(database, "PRAGMA max_page_count = %d",
					       (int)MIN(space.file_bytes / ARCHIVE_PAGE_BYTES, INT_MAX));
	return r ?: store_put_settings(&writer->store, json);
}

int writer_append(struct writer *writer, enum level level, struct block *block)
{
	const struct stored *latest = reach_latest(&writer->reach);
	bool same_instance = streq(latest->instance, block->author.instance);
	size_t index = 0;
	int r = 0;

	while (same_instance && block->records[index].first_seq <= latest->seq)
		if (++index == block->record_count)
			return 0;
	block->shift_ns = writer->shift_ns;
	if (latest->clock_ns)
		block->shift_ns = clock_next_shift(
			latest->clock_ns, writer->shift_ns, &block->records[index],
			same_instance && block->records[index].first_seq == latest->seq + 1);
	/* An export may have a summary in place of damaged intervals. What came before goes first.
	 */
	for (enum level finer = 0; r == 0 && finer < level; finer++)
		r = summarize(writer, finer);
	while (r == 0 && index < block->record_count)
		r = add_row(writer, level, block, &index) ?: make_room(writer);
	return r;
}

int writer_finish(struct writer *writer)
{
	int r = 0;

	for (enum level level = 0; r == 0 && level < LEVELS; level++)
		r = pack(writer, level);
	return r ?: shrink(writer, 0);
}

void writer_close_at(struct writer *writer)
{
	for (enum level level = 0; level < LEVELS; level++)
		close_block(&writer->open[level]);
	archive_settings_clear_at(&writer->settings);
	store_close_at(&writer->store);
	*writer = (struct writer){ 0 };
}
