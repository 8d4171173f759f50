/* SPDX-License-Identifier: MIT */
#include "../../fixtures/unit.h"
#include "counters/counter.h"
#include "engine/ring/record.h"

#define RING_WORDS 32

static uint64_t ring[RING_WORDS], spare[RING_RECORD_WORDS_MAX];

static struct ring_cursor cursor_at(uint64_t word)
{
	return (struct ring_cursor){ ring, sizeof(ring), word * 8, word * 8, spare };
}

static void put_header(struct ring_cursor *cursor, uint32_t type, uint16_t size)
{
	struct perf_event_header header = { .type = type, .size = size };

	memcpy(&ring[cursor->end / 8 % RING_WORDS], &header, sizeof(header));
	cursor->end += 8;
}

static void put(struct ring_cursor *cursor, uint32_t type, const uint64_t *words, size_t count)
{
	put_header(cursor, type, (uint16_t)(8 + count * 8));
	for (size_t i = 0; i < count; i++, cursor->end += 8)
		ring[cursor->end / 8 % RING_WORDS] = words[i];
}

START_TEST(records_read_the_same_wherever_they_wrap)
{
	const uint64_t sample[] = { 2, 500, 400, 7, 11, 123, 12, 99 }, loss[] = { 11, 5 };
	uint64_t name[3] = { 99 }, number;
	struct ring_cursor cursor = cursor_at(5 * RING_WORDS + _i);
	const struct group_reading *reading;
	struct ring_record record;
	const char *path;

	memcpy(&name[1], "/a/long-name", sizeof("/a/long-name"));
	put(&cursor, PERF_RECORD_SAMPLE, sample, ARRAY_SIZE(sample));
	put(&cursor, PERF_RECORD_LOST, loss, ARRAY_SIZE(loss));
	put(&cursor, PERF_RECORD_CGROUP, name, ARRAY_SIZE(name));

	ck_assert(ring_record_next(&cursor, &record) &&
		  ring_record_as_switch(&record, &reading, &number));
	ck_assert_uint_eq(number, 99);
	ck_assert_mem_eq(reading, sample, sizeof(sample) - 8);
	ck_assert_uint_eq(group_reading_find(reading, 12, 0)->count, 123);
	ck_assert_ptr_null(group_reading_find(reading, 13, 2));
	ck_assert(ring_record_next(&cursor, &record) && ring_record_as_loss(&record, &number));
	ck_assert_uint_eq(number, 5);
	ck_assert(ring_record_next(&cursor, &record) &&
		  ring_record_as_name(&record, &number, &path));
	ck_assert_str_eq(path, "/a/long-name");
	ck_assert(!ring_record_next(&cursor, &record));
}
END_TEST

static const uint16_t impossible_sizes[] = { 0, 4, 12, 24, 65528 };

START_TEST(an_impossible_size_ends_the_reading)
{
	struct ring_cursor cursor = cursor_at(3);
	struct ring_record record;

	put_header(&cursor, PERF_RECORD_SAMPLE, impossible_sizes[_i]);
	put_header(&cursor, PERF_RECORD_SAMPLE, 8);
	ck_assert(ring_record_next(&cursor, &record));
	ck_assert_uint_eq(record.type, RING_RECORD_MALFORMED);
	ck_assert(!ring_record_next(&cursor, &record));
}
END_TEST

START_TEST(records_of_the_wrong_shape_are_refused)
{
	const uint64_t overflows[] = { (UINT64_C(1) << 60) + 1, 0, 0, 7, 11, 99 };
	const uint64_t endless[] = { 99, UINT64_MAX };
	const struct ring_record sample = { PERF_RECORD_SAMPLE, 0, overflows, 6 };
	const struct ring_record name = { PERF_RECORD_CGROUP, 0, endless, 2 };
	const struct group_reading *reading;
	const char *path;
	uint64_t number;

	ck_assert(!ring_record_as_switch(&sample, &reading, &number));
	ck_assert(!ring_record_as_probe(&sample, &number));
	ck_assert(!ring_record_as_name(&name, &number, &path));
	ck_assert(!ring_record_as_loss(&name, &number));
}
END_TEST

START_TEST(no_argument_makes_the_helper_sample_more)
{
	struct counter_request request = {
		.role = _i, .group_fd = -1, .cgroup_fd = -1, .argument = UINT32_MAX
	};
	bool own = _i != COUNTER_EVENT && _i != COUNTER_RING_EVENT && _i < COUNTER_ROLES;
	struct perf_event_attr attr = { 0 };

	ck_assert_int_eq(counter_attr_build(&request, &attr), own ? 0 : -EINVAL);
	ck_assert_uint_eq(attr.sample_type & ~(PERF_SAMPLE_READ | PERF_SAMPLE_CGROUP), 0);
	ck_assert(!attr.mmap && !attr.comm && !attr.task && !attr.ksymbol && !attr.context_switch);
	request.cgroup_fd = 3;
	ck_assert_int_eq(counter_attr_build(&request, &attr), -EINVAL);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, records_read_the_same_wherever_they_wrap, 0, RING_WORDS);
	tcase_add_loop_test(tests, an_impossible_size_ends_the_reading, 0,
			    ARRAY_SIZE(impossible_sizes));
	tcase_add_test(tests, records_of_the_wrong_shape_are_refused);
	tcase_add_loop_test(tests, no_argument_makes_the_helper_sample_more, 0, COUNTER_ROLES + 1);
}
