/* SPDX-License-Identifier: MIT */
/* The archive's limits, its clock, and what it makes of files that are damaged or crafted. */
#include <jansson.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <zstd.h>

#include "../../fixtures/unit.h"
#include "../../fixtures/world.h"
#include "archive/summary.h"

#define FOR_EVER (10000 * NS_PER_DAY)
#define EVERYTHING "/v1/snapshot?from=0&depth=0&events=page_faults"

static const struct archive_limits ample = { (uint64_t)1 << 30, { FOR_EVER, FOR_EVER, FOR_EVER } };
static const struct odds busy = { .birth = 2, .death = 4 };

static struct world *world;
static struct recording *archive;

static void begin(struct odds odds, uint64_t interval_ns, struct archive_limits limits,
		  size_t intervals)
{
	world = world_new(odds, interval_ns, 0, limits);
	archive = &world->archives[1];
	world_run(world, intervals);
}

static void tear_down(void)
{
	if (world)
		world_free(TAKE(world));
}

/* The first number after that key; 0 if there is none. It frees the reply. */
static uint64_t number_in(char *reply, const char *key)
{
	const char *found = strstr(reply, key);
	uint64_t number = found ? strtoull(found + strlen(key), NULL, 10) : 0;

	ck_assert_msg(reply[0] == '{', "%s", reply);
	free(reply);
	return number;
}

static uint64_t in_file(const char *target, const char *key)
{
	return number_in(world_ask_file(world, archive->path, target), key);
}

static uint64_t faults_in_file(void)
{
	return in_file(EVERYTHING, "\"delta\":{\"page_faults\":");
}

static uint64_t all_faults(void)
{
	uint64_t faults = 0;

	for (size_t i = 0; i < world->past_count; i++)
		faults += world->past[i].faults;
	return faults;
}

static uint64_t reach_of(enum level level)
{
	const struct reach *reach = &archive->writer.reach;

	return reach_clock(reach) - reach->levels[level].first.first_clock_ns;
}

static uint64_t size_of(const char *suffix)
{
	char path[PATH_MAX];
	struct stat status = { 0 };

	snprintf(path, sizeof(path), "%s%s", archive->path, suffix);
	stat(path, &status);
	return (uint64_t)status.st_size;
}

static void run_sql(const char *path, const char *sql)
{
	sqlite3 *sqlite;

	ck_assert_int_eq(sqlite3_open(path, &sqlite), SQLITE_OK);
	ck_assert_msg(sqlite3_exec(sqlite, sql, NULL, NULL, NULL) == SQLITE_OK, "%s",
		      sqlite3_errmsg(sqlite));
	sqlite3_close(sqlite);
}

static void assert_refused(const char *path, const char *cause)
{
	auto_free char *reply = world_ask_file(world, path, EVERYTHING);

	ck_assert_msg(skip_prefix(reply, "error: ") && strstr(reply, cause), "%.300s", reply);
}

START_TEST(the_size_is_a_cap_and_no_count_goes_with_the_detail)
{
	begin(busy, 20 * NS_PER_S,
	      (struct archive_limits){ ARCHIVE_BYTES_MIN * 2, { FOR_EVER, FOR_EVER, FOR_EVER } },
	      0);
	for (int i = 0; i < 3000; i++) {
		world_run(world, 1);
		ck_assert_uint_le(size_of("") + size_of("-wal") + size_of("-shm"),
				  archive->limits.bytes);
	}
	ck_assert_uint_gt(reach_of(LEVEL_INTERVALS), 10 * NS_PER_MINUTE);
	ck_assert_uint_gt(reach_of(LEVEL_MINUTES), reach_of(LEVEL_INTERVALS));
	ck_assert_uint_gt(reach_of(LEVEL_HOURS), reach_of(LEVEL_MINUTES));
	ck_assert_uint_eq(faults_in_file(), all_faults());
}

static uint64_t statistic(const char *level, const char *name)
{
	struct stats stats = { 0 };

	reach_stats(&archive->writer.reach, &archive->limits, world->interval_ns, &stats);
	for (size_t i = 0; i < stats.count; i++)
		if (streq(stats.items[i].level, level) && streq(stats.items[i].name, name))
			return stats.items[i].value;
	ck_abort_msg("no %s", name);
}

START_TEST(the_reach_is_what_was_projected)
{
	enum {
		SAMPLES = 1000
	};
	uint64_t projected_ns, mean_ns = 0, minutes_mean_ns = 0;

	begin(busy, 5 * NS_PER_S,
	      (struct archive_limits){ 1 << 20, { NS_PER_DAY, NS_PER_DAY / 4, NS_PER_DAY / 4 } },
	      600);
	projected_ns = statistic("intervals", "projected_ns");
	/* The minutes will take most of the room that the intervals have now. */
	ck_assert_uint_gt(statistic("intervals", "reach_ns"), projected_ns * 3 / 2);
	world_run(world, 3500);
	/* Whole blocks go, so in so small an archive the reach swings by a quarter. */
	for (int i = 0; i < SAMPLES; i++) {
		world_run(world, 1);
		mean_ns += statistic("intervals", "reach_ns") / SAMPLES;
		minutes_mean_ns += statistic("minutes", "reach_ns") / SAMPLES;
	}
	ck_assert_double_eq_tol((double)mean_ns / (double)projected_ns, 1, 0.3);
	/* That was projected while the host was still filling up. Now the rate is the real one. */
	ck_assert_double_eq_tol((double)mean_ns / (double)statistic("intervals", "projected_ns"), 1,
				0.2);
	ck_assert_double_eq_tol(
		(double)minutes_mean_ns / (double)statistic("minutes", "projected_ns"), 1, 0.3);
}

START_TEST(each_level_is_kept_for_its_time)
{
	const struct archive_limits limits = { ample.bytes,
					       { NS_PER_HOUR, 4 * NS_PER_HOUR, 16 * NS_PER_HOUR } };

	begin(busy, NS_PER_MINUTE, limits, 1500);
	for (enum level level = 0; level < LEVELS; level++) {
		ck_assert_uint_ge(reach_of(level) + NS_PER_MINUTE, limits.keep_ns[level]);
		ck_assert_uint_le(reach_of(level), limits.keep_ns[level] * 3 / 2);
	}
	ck_assert_uint_eq(in_file("/v1/snapshot?at=-30min", "\"resolution_ns\":"), 0);
	ck_assert_uint_eq(in_file("/v1/snapshot?at=-3h", "\"resolution_ns\":"), NS_PER_MINUTE);
	ck_assert_uint_eq(in_file("/v1/snapshot?at=-12h", "\"resolution_ns\":"), NS_PER_HOUR);
	ck_assert_uint_gt(in_file("/v1/snapshot?window=24h", "\"missing_ns\":"), 5 * NS_PER_HOUR);
}

static const int64_t steps_ns[] = { 3650 * (int64_t)NS_PER_DAY, -3650 * (int64_t)NS_PER_DAY,
				    -10 * (int64_t)NS_PER_MINUTE };

START_TEST(a_step_of_the_clock_ages_nothing_and_leaves_a_window_whole)
{
	begin(busy, 10 * NS_PER_S,
	      (struct archive_limits){ ample.bytes, { NS_PER_DAY, NS_PER_DAY, NS_PER_DAY } }, 120);
	world->time_ns += (uint64_t)steps_ns[_i];
	world_run(world, 30);
	ck_assert_uint_gt(reach_of(LEVEL_INTERVALS), 24 * NS_PER_MINUTE);
	ck_assert_uint_eq(in_file("/v1/snapshot?window=20min", "\"first_seq\":"), 31);
	ck_assert_uint_eq(in_file("/v1/snapshot?window=20min", "\"missing_ns\":"), 0);
	ck_assert_uint_eq(in_file("/v1/snapshot?from=-20min", "\"first_seq\":"), 31);
	ck_assert_uint_eq(in_file("/v1/snapshot?at=-15s", "\"seq\":"), 149);
	ck_assert_uint_eq(in_file("/v1/snapshot?at=1700000015", "\"seq\":"), 2);
}

START_TEST(a_start_with_a_wild_date_keeps_the_hours)
{
	begin(busy, NS_PER_MINUTE,
	      (struct archive_limits){ ample.bytes,
				       { 2 * NS_PER_DAY, 30 * NS_PER_DAY, 400 * NS_PER_DAY } },
	      200);
	world_restart(world, 3650 * NS_PER_DAY, true);
	world_run(world, 200);
	ck_assert_uint_eq(faults_in_file(), all_faults());
}

START_TEST(churn_is_folded_visibly_and_takes_little_room_in_summaries)
{
	const struct level_ends *levels;
	auto_free char *reply = NULL;
	size_t rows = 0;

	begin((struct odds){ .crowd = 1 }, 10 * NS_PER_S, ample, 400);
	levels = archive->writer.reach.levels;
	ck_assert_uint_lt(level_bytes(&levels[LEVEL_MINUTES]),
			  level_bytes(&levels[LEVEL_INTERVALS]) / 5);
	reply = world_ask_file(world, archive->path,
			       "/v1/snapshot?from=1700000040&window=30min&events=page_faults");
	for (const char *row = reply; (row = strstr(row + 1, "{\"cgroup\":"));)
		rows++;
	ck_assert_uint_eq(rows, 1 + 30 * SUMMARY_GONE_MAX);
	/* Each of 180 intervals had all the spare slots' cgroups. */
	ck_assert_uint_gt(number_in(TAKE(reply), "\"folded\":"), 50000);
	ck_assert_uint_eq(faults_in_file(), all_faults());
}

START_TEST(a_long_merge_keeps_every_name)
{
	auto_free char *reply = NULL;

	begin((struct odds){ .crowd = 1 }, NS_PER_S, ample, 600);
	ck_assert_uint_gt(world->births / 3, NAMED_IDS_MAX);
	reply = world_ask_file(
		world, archive->path,
		"/v1/"
		"snapshot?window=10min&label=container_id=*&group_by=namespace&events=page_faults");
	ck_assert_msg(strstr(reply, "\"namespace\":\"shop") && !strstr(reply, "\"namespace\":null"),
		      "%.900s", reply);
}

START_TEST(a_mistyped_event_is_refused_before_a_history_begins)
{
	auto_free char *reply = NULL;

	begin(busy, NS_PER_S, ample, 5);
	reply = world_ask(world, archive, "/v1/stream?since=0&events=nosuch");
	ck_assert_str_eq(reply, "error: events: no event nosuch is counted; there are cpu_clock, "
				"page_faults, cpu_wait, cycles");
	ck_assert(!world->has_begun);
}

static json_t *totals_by_path(const char *target)
{
	auto_free char *reply = world_ask(world, archive, target);
	json_auto_t *snapshot = json_loads(reply, 0, NULL);
	json_t *totals = json_object(), *rows = json_object_get(snapshot, "cgroups"), *row;
	size_t i;

	json_array_foreach(rows, i, row)
		if (streq(json_string_value(json_object_get(row, "state")), "live"))
			json_object_set(totals, json_string_value(json_object_get(row, "cgroup")),
					json_object_get(row, "total"));
	return json_is_array(rows) ? totals : (json_decref(totals), json_incref(rows));
}

/* Before an instance's first interval. */
static void plant_service(void)
{
	world->slots[SLOT_ROOT + 1] =
		(struct inhabitant){ world->ids += world->instances, SLOT_ROOT, 0, ++world->births,
				     "web.service" };
}

START_TEST(totals_by_path_do_not_depend_on_how_far_a_window_reaches)
{
	json_t *near, *far, *total;
	const char *path;

	begin((struct odds){ .birth = 1 }, NS_PER_S, ample, 0);
	plant_service();
	world_run(world, 100);
	world_restart(world, NS_PER_S, true);
	plant_service();
	world_run(world, 100);
	near = totals_by_path(_i ? "/v1/snapshot?format=keyed" : "/v1/snapshot?own=1&since=0");
	far = totals_by_path(_i ? "/v1/snapshot?format=keyed&window=1h"
				: "/v1/snapshot?own=1&window=1h");
	ck_assert_uint_gt(json_object_size(near), 5);
	json_object_foreach(near, path, total)
		ck_assert_msg(json_equal(total, json_object_get(far, path)), "%s", path);
	json_decref(near);
	json_decref(far);
}

#define THIRD_BLOCK " WHERE clock = (SELECT clock FROM intervals LIMIT 1 OFFSET 2)"

static const char *const damages[] = {
	"UPDATE intervals SET frame = substr(frame, 1, 999) || x'55aa' || substr(frame, "
	"1002)" THIRD_BLOCK,
	"UPDATE intervals SET frame = substr(frame, 1, 999)" THIRD_BLOCK,
	"UPDATE intervals SET frame = NULL" THIRD_BLOCK,
	"UPDATE intervals SET frame = (SELECT frame FROM intervals)" THIRD_BLOCK,
	"UPDATE intervals SET clock = clock - 1" THIRD_BLOCK,
};

START_TEST(a_damaged_block_costs_only_its_own_time)
{
	begin(busy, NS_PER_S, ample, 700);
	run_sql(archive->path, damages[_i]);
	ck_assert_uint_eq(faults_in_file(), all_faults());
	ck_assert_uint_eq(in_file(EVERYTHING, "\"resolution_ns\":"), NS_PER_MINUTE);

	run_sql(archive->path, "DELETE FROM minutes");
	ck_assert_uint_eq((in_file(EVERYTHING, "\"missing_ns\":") + NS_PER_S / 2) / NS_PER_S, 120);
	ck_assert_uint_eq((in_file(EVERYTHING, "\"interval_ns\":") + NS_PER_S / 2) / NS_PER_S, 580);
}

static const struct {
	const char *sql, *cause;
} crafts[] = {
	{ "PRAGMA user_version = 2", "has archive format 2, which is newer than the format 1" },
	{ "PRAGMA application_id = 1", "no archive" },
	{ "DROP TABLE eras; CREATE VIEW eras AS WITH RECURSIVE e(clock, shift) AS "
	  "(SELECT 1, 1 UNION ALL SELECT 1, 1 FROM e) SELECT * FROM e",
	  "no archive" },
	{ "ALTER TABLE hours ADD COLUMN bomb AS (zeroblob(1000000000))", "no archive" },
	{ "UPDATE settings SET json = '[]'", "its settings are damaged" },
	{ "UPDATE settings SET json = replace(json, '\"cpu_clock\"', '\"a\\\":\"')",
	  "its settings are damaged" },
};

START_TEST(a_crafted_file_is_refused_by_cause)
{
	auto_free char *path = NULL;

	begin(busy, NS_PER_S, ample, 5);
	path = world_export(world, NULL);
	ck_assert_uint_eq(number_in(world_ask_file(world, path, EVERYTHING), "\"seq\":"), 5);
	run_sql(path, crafts[_i].sql);
	assert_refused(path, crafts[_i].cause);
}

START_TEST(a_frame_may_not_expand_past_the_limit)
{
	auto_free void *zeros = calloc(1, BLOCK_BYTES_MAX + 1);
	CLEANUP(codec_clear) struct codec codec = { 0 };
	ZSTD_CCtx *zstd = ZSTD_createCCtx();
	struct block *block = NULL;
	char frame[8192];
	size_t size;

	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, true);
	size = ZSTD_compress2(zstd, frame, sizeof(frame), zeros, BLOCK_BYTES_MAX + 1);
	ZSTD_freeCCtx(zstd);
	ck_assert(!ZSTD_isError(size));
	ck_assert_int_eq(codec_decode(&codec, frame, size, &block), -EBADMSG);
	ck_assert_ptr_null(codec.decompressor);
}

/* Each path has its parent's in it, so a few bytes for each cgroup would fill any memory. */
START_TEST(a_deep_tree_is_refused_at_a_limit)
{
	CLEANUP(block_unref) struct block *block = NULL;
	auto_free char *reply = NULL;
	char name[NAME_MAX + 1] = "";

	begin(busy, NS_PER_S, ample, 0);
	block = block_new(world->events, world->events->count);
	block->author = world->author;
	for (uint32_t slot = SLOT_ROOT; slot < 100000; slot++) {
		items_put_change(&block->items,
				 &(struct change){ CHANGE_ADDED, slot, slot - 1, 0, slot, name });
		memset(name, 'a', NAME_MAX);
	}
	ck_assert(GROW(block->records, block->record_capacity, 1));
	block->records[block->record_count++] = (struct record){
		1, 1, world->time_ns, world->time_ns, NS_PER_S, .end = block->items.size
	};
	ck_assert_int_eq(writer_append(&archive->writer, LEVEL_INTERVALS, block), 0);
	assert_refused(archive->path, "take more than 128 MiB");

	/* Nor does it hold up a writer that has to sum it up. */
	world_restart(world, NS_PER_S, false);
	world_run(world, 1);
}

START_TEST(intervals_wait_for_the_disk_up_to_a_limit)
{
	begin(busy, NS_PER_S, ample, 10);
	archive->paused = true;
	world_run(world, 100);
	ck_assert_uint_eq(archive->feed.waiting_ns,
			  world->past[109].end_ns - world->past[10].start_ns);
	archive->paused = false;
	world_run(world, 1);
	ck_assert_uint_eq(faults_in_file(), all_faults());

	world->odds.crowd = 1;
	world->archives[0].paused = archive->paused = true;
	while (!archive->feed.lost_ns)
		world_run(world, 20);
	archive->paused = false;
	world_run(world, 1);
	ck_assert_uint_eq(archive->feed.waiting_ns, 0);
	ck_assert_uint_eq(archive->feed.lost_from_ns, world->past[111].start_ns);
	ck_assert_uint_eq(
		number_in(world_ask_file(world, archive->path,
					 "/v1/history?depth=0&from=1700000100&window=200s"),
			  "\"missing_ns\":"),
		archive->feed.lost_ns);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, tear_down);
	tcase_add_test(tests, the_size_is_a_cap_and_no_count_goes_with_the_detail);
	tcase_add_test(tests, the_reach_is_what_was_projected);
	tcase_add_test(tests, each_level_is_kept_for_its_time);
	tcase_add_loop_test(tests, a_step_of_the_clock_ages_nothing_and_leaves_a_window_whole, 0,
			    ARRAY_SIZE(steps_ns));
	tcase_add_test(tests, a_start_with_a_wild_date_keeps_the_hours);
	tcase_add_test(tests, churn_is_folded_visibly_and_takes_little_room_in_summaries);
	tcase_add_test(tests, a_long_merge_keeps_every_name);
	tcase_add_test(tests, a_mistyped_event_is_refused_before_a_history_begins);
	tcase_add_loop_test(tests, totals_by_path_do_not_depend_on_how_far_a_window_reaches, 0, 2);
	tcase_add_loop_test(tests, a_damaged_block_costs_only_its_own_time, 0, ARRAY_SIZE(damages));
	tcase_add_loop_test(tests, a_crafted_file_is_refused_by_cause, 0, ARRAY_SIZE(crafts));
	tcase_add_test(tests, a_frame_may_not_expand_past_the_limit);
	tcase_add_test(tests, a_deep_tree_is_refused_at_a_limit);
	tcase_add_test(tests, intervals_wait_for_the_disk_up_to_a_limit);
}
