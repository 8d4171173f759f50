/* SPDX-License-Identifier: MIT */
/* For random lives of a host and random queries: memory, archives, summaries and exports agree. */
#include <inttypes.h>
#include <jansson.h>

#include "../../fixtures/unit.h"
#include "../../fixtures/world.h"

#define FOR_EVER (10000 * NS_PER_DAY)

static const struct archive_limits only_summaries = { (uint64_t)1 << 30,
						      { 0, 3 * NS_PER_HOUR, FOR_EVER } };

static PRINTF(1, 2) char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	ck_assert_int_ge(vasprintf(&text, pattern, arguments), 0);
	va_end(arguments);
	return text;
}

#define TIME "%" PRIu64 ".%09" PRIu64
#define PARTS(ns) (ns) / NS_PER_S, (ns) % NS_PER_S

static uint64_t member(json_t *object, const char *key)
{
	return (uint64_t)json_integer_value(json_object_get(object, key));
}

static uint64_t faults_in(json_t *row, const char *kind)
{
	return member(json_object_get(row, kind), "page_faults");
}

static json_t *lines_of(const char *reply)
{
	json_t *lines = json_array();

	for (const char *end; (end = strchr(reply, '\n')); reply = end + 1)
		ck_assert_int_eq(json_array_append_new(
					 lines, json_loadb(reply, (size_t)(end - reply), 0, NULL)),
				 0);
	return lines;
}

/* `ignored` is a member that may differ, or NULL. It frees both. */
static void assert_same(const char *target, char *expected, char *actual, const char *ignored)
{
	json_auto_t *a = lines_of(expected), *b = lines_of(actual);
	size_t at = 0;

	ck_assert_msg(json_array_size(a) > 0, "%s: %s", target, expected);
	for (size_t i = 0; ignored && i < json_array_size(b); i++)
		json_object_del(json_array_get(b, i), ignored);
	while (expected[at] && expected[at] == actual[at])
		at++;
	at = count_since(at, 150);
	ck_assert_msg(json_equal(a, b), "%s:\n%.400s\n%.400s", target, expected + at, actual + at);
	free(expected);
	free(actual);
}

static const char *const shapes[] = {
	"/v1/snapshot?raw=1",
	"/v1/snapshot?group_by=pod,job_number,unit",
	"/v1/snapshot?format=json&own=1&depth=1",
	"/v1/waits?top=30",
	"/v1/processes?top=5",
};

static const char *any_shape(void)
{
	return shapes[random_below(ARRAY_SIZE(shapes))];
}

/* Any time that is not within rounding of an interval's end. */
static uint64_t time_within(const struct past_interval *interval)
{
	return interval->start_ns + 3 * NS_PER_MS +
	       random_below(interval->end_ns - interval->start_ns - 6 * NS_PER_MS);
}

static struct span any_span(const struct world *world, size_t most)
{
	size_t first = random_below(world->past_count - 1);
	size_t last = first + 1 + random_below(MIN(most, world->past_count - first - 1));
	uint64_t a = time_within(&world->past[first]), b = time_within(&world->past[last]);

	return (struct span){ MIN(a, b), MAX(a, b), 0 };
}

static char *any_target(const struct world *world, struct span span)
{
	uint64_t length_ns = span.to_ns - span.from_ns;

	switch (random_below(7)) {
	case 0:
		return format("%s&at=" TIME, any_shape(), PARTS(span.to_ns));
	case 1:
		return format("%s&at=" TIME "&window=%" PRIu64 "ns", any_shape(), PARTS(span.to_ns),
			      length_ns);
	case 2:
		return format("%s&window=%" PRIu64 "ns", any_shape(), 2 * length_ns);
	case 3:
		return format("%s&since=%" PRIu64, any_shape(),
			      random_below(history_source(world->history)->latest));
	case 4:
		return format("/v1/history?from=" TIME "&to=" TIME "&cgroup=/&step=%s",
			      PARTS(span.from_ns), PARTS(span.to_ns),
			      (const char *[]){
				      "1min", "90s", "10min",
				      "1h" }[length_ns > 2 * NS_PER_HOUR ? 3 : random_below(4)]);
	case 5:
		return format("%s&from=-%" PRIu64 "ns", any_shape(), length_ns);
	default:
		return format("%s&from=" TIME "&to=" TIME, any_shape(), PARTS(span.from_ns),
			      PARTS(span.to_ns));
	}
}

/* So few cgroups and processes that no summary leaves one out. */
START_TEST(the_archive_answers_as_memory_does)
{
	CLEANUP(world_free)
	struct world *world = world_new((struct odds){ 4, 4, .fold = 20, .reload = 500 },
					20 * NS_PER_S, FOR_EVER, only_summaries);

	world_run(world, 4500);
	for (int i = 0; i < 60; i++) {
		auto_free char *target = any_target(world, any_span(world, i % 3 ? 200 : 4500));

		assert_same(target, world_ask(world, NULL, target),
			    world_ask_file(world, world->archives[0].path, target), NULL);
	}
}

static const struct odds eventful = { 3, 3, 0, 30, 0, 300, 400, 3, 0 };

START_TEST(a_daemon_its_directory_and_an_export_agree)
{
	CLEANUP(world_free)
	struct world *world =
		world_new(eventful, 40 * NS_PER_S, 10 * NS_PER_MINUTE,
			  (struct archive_limits){ only_summaries.bytes,
						   { NS_PER_HOUR, 3 * NS_PER_HOUR, FOR_EVER } });

	world_run(world, 2200);
	for (int i = 0; i < 40; i++) {
		auto_free char *target = any_target(world, any_span(world, i % 3 ? 200 : 2200));
		const struct recording *archive = &world->archives[i % 2];

		assert_same(target, world_ask(world, archive, target),
			    world_ask_file(world, archive->path, target), NULL);
	}
	for (int i = 0; i < 6; i++) {
		struct span span = any_span(world, i % 2 ? 100 : 2200);
		auto_free char *from = format(TIME, PARTS(span.from_ns)),
			       *to = format(TIME, PARTS(span.to_ns));
		auto_free char *path = world_export(world, "--from", from, "--to", to,
						    i < 4 ? NULL : "--step", "1min", NULL);

		for (size_t shape = 0; shape < ARRAY_SIZE(shapes); shape++) {
			auto_free char *target =
				format("%s&from=%s&to=%s", shapes[shape], from, to);

			assert_same(target, world_ask_file(world, world->archives[0].path, target),
				    world_ask_file(world, path, target), "resolution_ns");
		}
	}
}

START_TEST(summaries_are_the_sums_of_their_intervals)
{
	CLEANUP(world_free)
	struct world *world = world_new(eventful, 20 * NS_PER_S, 0, only_summaries);

	world_run(world, 2000);
	for (int i = 0; i < 40; i++) {
		uint64_t length_ns = i % 2 ? NS_PER_HOUR : NS_PER_MINUTE;
		uint64_t back_ns = i % 2 ? 8 * NS_PER_HOUR : 2 * NS_PER_HOUR;
		uint64_t from_ns = world->time_ns - back_ns + random_below(back_ns / 4);
		uint64_t from_s = (from_ns - from_ns % length_ns) / NS_PER_S;
		auto_free char *target = format("%s&from=%" PRIu64 "&window=%s", any_shape(),
						from_s, i % 2 ? "2h" : "19min");
		char *summed = world_ask(world, &world->archives[1], target);
		auto_free char *told = format("\"resolution_ns\":%" PRIu64 ",", length_ns);

		ck_assert_msg(strstr(summed, told), "%s: %.400s", target, summed);
		assert_same(target, world_ask(world, &world->archives[0], target), summed,
			    "resolution_ns");
	}
}

struct truth {
	uint64_t faults, length_ns, missing_ns;
	uint64_t *by_id;
};

static struct truth work_out(const struct world *world, struct span span, size_t ids)
{
	struct truth truth = { .missing_ns = span.to_ns - span.from_ns,
			       .by_id = calloc(ids, sizeof(uint64_t)) };

	for (const struct past_interval *past = world->past; past < world->past + world->past_count;
	     past++) {
		if (past->end_ns <= span.from_ns + NS_PER_MS ||
		    past->start_ns + NS_PER_MS >= span.to_ns)
			continue;
		truth.faults += past->faults;
		truth.length_ns += past->end_ns - past->start_ns;
		truth.missing_ns -=
			MIN(past->end_ns, span.to_ns) - MAX(past->start_ns, span.from_ns);
		for (size_t i = past->first_count; i < past->end_count; i++)
			truth.by_id[world->counts[i].id] += world->counts[i].faults;
	}
	return truth;
}

/* A row is exact unless it says that others are folded into it. After a reboot, ids come again. */
static void check_rows(json_t *snapshot, const struct truth *truth, size_t ids, bool may_fold)
{
	auto_free uint64_t *shown = calloc(ids, sizeof(uint64_t));
	auto_free bool *exact = calloc(ids, sizeof(bool)), *folded = calloc(ids, sizeof(bool));
	json_t *rows = json_object_get(snapshot, "cgroups"), *row;
	size_t i;

	ck_assert_uint_eq(faults_in(json_array_get(rows, 0), "delta"), truth->faults);
	json_array_foreach(rows, i, row) {
		uint64_t id = strtoull(json_string_value(json_object_get(row, "id")), NULL, 10);

		shown[id] += faults_in(row, "self");
		exact[id] = true;
		folded[id] |= may_fold && member(row, "folded");
	}
	for (size_t id = 0; id < ids; id++)
		if (!folded[id] && (exact[id] || !may_fold))
			ck_assert_uint_eq(shown[id], truth->by_id[id]);
}

static void check_span(struct world *world, struct span span)
{
	size_t ids = world->births + 2, i;
	auto_free char *times =
		format("from=" TIME "&to=" TIME, PARTS(span.from_ns), PARTS(span.to_ns));
	auto_free char *merge = format("/v1/snapshot?%s", times);
	auto_free char *series =
		format("/v1/history?%s&depth=0&step=%s", times,
		       span.to_ns - span.from_ns > 3 * NS_PER_HOUR ? "1h" : "7min");
	auto_free char *reply = world_ask(world, &world->archives[0], merge);
	auto_free char *steps = world_ask(world, &world->archives[0], series);
	json_auto_t *snapshot = json_loads(reply, 0, NULL), *lines = lines_of(steps);
	struct truth truth = work_out(world, span, ids), sum = { 0 };
	json_t *line;

	ck_assert_msg(snapshot, "%s: %s", merge, reply);
	ck_assert_uint_eq(member(snapshot, "interval_ns"), truth.length_ns);
	ck_assert_uint_eq(faults_in(json_object_get(snapshot, "system"), "delta"), truth.faults);
	check_rows(snapshot, &truth, ids, world->odds.crowd);
	json_array_foreach(lines, i, line) {
		sum.faults += faults_in(json_object_get(line, "system"), "delta");
		sum.missing_ns += member(line, "missing_ns");
	}
	ck_assert_uint_eq(sum.faults, truth.faults);
	if (!world->odds.clock_step) {
		ck_assert_uint_eq(member(snapshot, "missing_ns"), truth.missing_ns);
		ck_assert_uint_eq(sum.missing_ns, truth.missing_ns);
	}
	free(truth.by_id);
}

static const struct odds lives[] = {
	{ 2, 2, 15, 0, 0, 200, 150, 3, 0 },
	{ 2, 2, 15, 0, 0, 200, 150, 3, 120 },
	{ 2, 2, 15, 0, 100, 200, 150, 0, 0 },
};

START_TEST(every_count_is_there_once)
{
	CLEANUP(world_free)
	struct world *world =
		world_new(lives[_i], 35 * NS_PER_S, 5 * NS_PER_MINUTE, only_summaries);

	for (int round = 0; round < 5; round++) {
		world_run(world, 450);
		/* What the disk has not taken yet comes from memory. */
		world->odds.restart = 0;
		world->archives[0].paused = true;
		world_run(world, 8);
		check_span(world, (struct span){ time_within(&world->past[0]) - NS_PER_DAY,
						 world->time_ns, 0 });
		world->archives[0].paused = false;
		world_run(world, 1);
		world->odds = lives[_i];
		for (int i = 0; i < 8; i++)
			check_span(world, any_span(world, i % 2 ? 60 : 4000));
	}
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_archive_answers_as_memory_does);
	tcase_add_test(tests, a_daemon_its_directory_and_an_export_agree);
	tcase_add_test(tests, summaries_are_the_sums_of_their_intervals);
	tcase_add_loop_test(tests, every_count_is_there_once, 0, ARRAY_SIZE(lives));
}
