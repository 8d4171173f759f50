/* SPDX-License-Identifier: MIT */
/* Which counters are opened where, on kinds of machine that no test host is. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"
#include "collect/uncore.h"
#include "counters/budget.h"
#include "counters/countable.h"
#include "counters/probe.h"

#define CPUS 512
#define BIG_CORES 128

enum {
	BIG = 4,
	LITTLE = 10,
	MEMORY = 20,
	MISSING = 99
};

/* Stands in for the kernel. A counter is a pipe that holds one reading: its PMU's type. */
static struct {
	size_t count;
	struct counter_request requests[64];
	int fds[64];
	int failure;
	int enabled_fd;
	size_t enabled_after; /* so many were open by then */
} kernel;

int ioctl(int fd, unsigned long request, ...)
{
	ck_assert_uint_eq(request, PERF_EVENT_IOC_ENABLE);
	kernel.enabled_fd = fd;
	kernel.enabled_after = kernel.count;
	return 0;
}

static int open_fake(UNUSED void *userdata, const struct counter_request *request)
{
	struct reading reading = { request->spec ? request->spec->parts[request->part].attr.type
						 : 0,
				   1, 1 };
	int ends[2];

	if (kernel.failure || reading.count == MISSING)
		return kernel.failure ?: -ENOENT;
	ck_assert(pipe(ends) == 0 && write(ends[1], &reading, sizeof(reading)) > 0);
	close(ends[1]);
	kernel.requests[kernel.count] = *request;
	return kernel.fds[kernel.count++] = ends[0];
}

static const struct opener opener = { open_fake, NULL };

static struct cpu_list cpus_in(const char *text)
{
	struct cpu_list list;

	ck_assert_int_eq(cpu_list_parse(text, &list, NULL), 0);
	return list;
}

static struct event_part on_cores[2], on_memory[2], on_nothing[1];

static void setup(void)
{
	on_cores[0] = (struct event_part){ { .type = BIG }, cpus_in("0-127") };
	on_cores[1] = (struct event_part){ { .type = LITTLE }, cpus_in("128-511") };
	on_memory[0] = (struct event_part){ { .type = MEMORY }, cpus_in("0,256") };
	on_memory[1] = (struct event_part){ { .type = MEMORY + 1 }, cpus_in("0,256") };
	on_nothing[0] = (struct event_part){ { .type = MISSING }, cpus_in("0-511") };
	memset(&kernel, 0, sizeof(kernel));
}

static void add_spec(struct event_specs *specs, const char *name, char *group,
		     struct event_part *parts)
{
	struct event_spec *spec = &specs->specs[specs->count];

	*spec = (struct event_spec){
		.event.system_only = parts == on_memory,
		.group = group,
		.leader = group && specs->count && spec[-1].group == group ? spec[-1].leader
									   : specs->count,
		.parts = parts,
		.part_count = parts == on_nothing ? 1 : 2,
	};
	snprintf(spec->event.name, sizeof(spec->event.name), "%s", name);
	specs->count++;
}

START_TEST(each_kind_of_core_gets_its_own_pmu_under_one_key)
{
	static struct event_specs specs;
	char group[] = "{cycles,instructions}";
	int kept_from[EVENTS_MAX];

	add_spec(&specs, "cycles", group, on_cores);
	add_spec(&specs, "instructions", group, on_cores);
	add_spec(&specs, "reads", NULL, on_memory);
	for (unsigned cpu = 0; cpu < CPUS; cpu++) {
		struct counter_set set = { 0 };
		struct reading reading;

		kernel.count = 0;
		ck_assert_int_eq(
			counter_set_update(&set, &specs, cpu, -1, &opener, kept_from, NULL), 0);
		ck_assert_uint_eq(kernel.count, 2);
		ck_assert_int_eq(kernel.requests[1].group_fd, set.fds[0]);
		ck_assert_int_eq(counter_read(set.fds[1], &reading), 0);
		ck_assert_uint_eq(reading.count, cpu < BIG_CORES ? BIG : LITTLE);
		counter_set_close(&set);
	}
}

START_TEST(a_reload_keeps_the_counters_that_stay_even_if_it_fails)
{
	static struct event_specs before, after;
	struct counter_set set = { 0 };
	int kept_from[EVENTS_MAX];

	add_spec(&before, "goes", NULL, on_cores);
	add_spec(&before, "stays", NULL, on_cores);
	add_spec(&after, "stays", NULL, on_cores);
	add_spec(&after, "comes", NULL, on_cores);
	ck_assert_int_eq(counter_set_update(&set, &before, 0, -1, &opener, kept_from, NULL), 0);
	kernel.failure = -EMFILE;
	ck_assert_int_eq(counter_set_update(&set, &after, 0, -1, &opener, kept_from, NULL),
			 -EMFILE);
	ck_assert(set.specs == &before && fcntl(set.fds[0], F_GETFD) >= 0 &&
		  fcntl(set.fds[1], F_GETFD) >= 0);
	kernel.failure = 0;
	ck_assert_int_eq(counter_set_update(&set, &after, 0, -1, &opener, kept_from, NULL), 0);
	ck_assert(kept_from[0] == 1 && kept_from[1] == -1 && set.fds[0] == kernel.fds[1]);
	ck_assert_int_lt(fcntl(kernel.fds[0], F_GETFD), 0);
	counter_set_close(&set);
}

START_TEST(a_reload_takes_in_a_cpu_that_its_pmu_did_not_list)
{
	static struct event_specs before, after;
	struct event_part all_cores[] = { on_cores[0], on_cores[1] };
	struct counter_set set = { 0 };
	int kept_from[EVENTS_MAX];

	add_spec(&before, "r1a8", NULL, on_cores);
	add_spec(&after, "r1a8", NULL, all_cores);
	ck_assert(same_events(&before, &after));
	on_cores[1].cpus = cpus_in("128-510");
	ck_assert(!same_events(&before, &after));
	ck_assert_int_eq(counter_set_update(&set, &before, 511, -1, &opener, kept_from, NULL), 0);
	ck_assert_int_lt(set.fds[0], 0);
	ck_assert_int_eq(counter_set_update(&set, &after, 511, -1, &opener, kept_from, NULL), 0);
	ck_assert_int_ge(set.fds[0], 0);
	counter_set_close(&set);
}

START_TEST(a_group_that_gains_a_member_is_opened_anew_and_enabled_when_whole)
{
	static struct event_specs before, after;
	struct counter_set set = { 0 };
	char group[] = "{a,b}";
	int kept_from[EVENTS_MAX];

	add_spec(&before, "a", group, on_cores);
	add_spec(&before, "b", group, on_cores);
	after = before;
	before.specs[_i].event.unsupported[0] = '?';
	ck_assert_int_eq(counter_set_update(&set, &before, 0, -1, &opener, kept_from, NULL), 0);
	ck_assert_int_eq(counter_set_update(&set, &after, 0, -1, &opener, kept_from, NULL), 0);
	ck_assert(kept_from[0] == -1 && kept_from[1] == -1);
	ck_assert(kernel.requests[1].argument == COUNTER_DISABLED && !kernel.requests[2].argument);
	ck_assert_int_eq(kernel.requests[2].group_fd, set.fds[0]);
	ck_assert(kernel.enabled_fd == set.fds[0] && kernel.enabled_after == 3);
	counter_set_close(&set);
}

START_TEST(a_reload_tries_only_what_is_not_being_counted)
{
	static struct event_specs before, after;
	CLEANUP(trials_close) struct trials trials = { 0 };
	struct cpu_list cpus = cpus_in("0");
	char group[] = "{missing,cycles}";

	add_spec(&before, "missing", group, on_nothing);
	add_spec(&before, "cycles", group, on_cores);
	add_spec(&before, "was-busy", NULL, on_cores);
	after = before;
	before.specs[0].event.unsupported[0] = before.specs[2].event.unsupported[0] = '?';
	ck_assert_int_eq(find_countable(&after, &before, &cpus, &opener, &trials, NULL), 0);
	ck_assert(kernel.count == 1 && kernel.requests[0].spec == &after.specs[2]);
	ck_assert_str_eq(after.specs[0].event.unsupported, "?");
	ck_assert_str_eq(after.specs[2].event.unsupported, "");
}

START_TEST(uncore_events_are_opened_once_for_each_box_and_belong_to_the_system)
{
	static struct event_specs specs;
	CLEANUP(books_close) struct books books = books_open("reads", 4);
	CLEANUP(uncore_close) struct uncore uncore = { 0 }, reloaded = { 0 };
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL, *unread = NULL;
	struct cpu_list cpus = cpus_in("0-511");

	add_spec(&specs, "reads", NULL, on_memory);
	books.events->events[0].system_only = true;
	ck_assert_int_eq(uncore_open(&uncore, &uncore, &specs, &cpus, &opener, NULL), 0);
	ck_assert_uint_eq(kernel.count, 4);
	uncore_collect(&uncore, books.ledger, 1);
	snapshot = books_tick(&books);
	ck_assert_uint_eq(snapshot->system.delta[0].value, 2 * (MEMORY + MEMORY + 1));
	ck_assert(!snapshot_has_count(snapshot, snapshot->rows, 0, snapshot->rows->delta));
	ck_assert_uint_eq(history_state(books.history)->equation_failures, 0);

	/* The inherited pipes are empty, as a counter is that cannot be read. */
	ck_assert_int_eq(uncore_open(&reloaded, &uncore, &specs, &cpus, &opener, NULL), 0);
	ck_assert_uint_eq(kernel.count, 4);
	uncore_inherit(&reloaded, &uncore);
	uncore_collect(&reloaded, books.ledger, 1);
	unread = books_tick(&books);
	ck_assert_int_eq(unread->states[0].status, EVENT_STARVED);
}

static int open_pipe(void *fd, UNUSED const struct counter_request *request)
{
	return *(int *)fd;
}

START_TEST(a_year_of_energy_fits_in_a_total_and_no_fraction_is_lost)
{
	static struct event_specs specs;
	static struct event_part on_package;
	const uint64_t year = UINT64_C(100) * 365 * 86400 << 32; /* at 100 W */
	const uint64_t counts[] = { year + 0x8000, year + 0x10000 };
	CLEANUP(books_close) struct books books = books_open("energy", 4);
	CLEANUP(uncore_close) struct uncore uncore = { 0 };
	int ends[2];

	on_package.cpus = cpus_in("0");
	specs.count = 1;
	specs.specs[0] = (struct event_spec){
		.event.system_only = true, .dropped_bits = 16, .parts = &on_package, .part_count = 1
	};
	books.events->events[0].system_only = true;
	ck_assert_int_eq(pipe(ends), 0);
	ck_assert_int_eq(uncore_open(&uncore, &uncore, &specs, &on_package.cpus,
				     &(struct opener){ open_pipe, ends }, NULL),
			 0);
	for (uint64_t i = 0; i < ARRAY_SIZE(counts); i++) {
		CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;
		struct reading reading = { counts[i], i + 1, i + 1 };

		ck_assert_int_gt(write(ends[1], &reading, sizeof(reading)), 0);
		uncore_collect(&uncore, books.ledger, 1);
		snapshot = books_tick(&books);
		ck_assert_uint_eq(snapshot->system.total[0], (year >> 16) + i);
	}
	close(ends[1]);
}

START_TEST(an_event_that_cannot_be_counted_leaves_the_rest_of_its_group)
{
	static struct event_specs specs;
	CLEANUP(trials_close) struct trials trials = { 0 };
	struct cpu_list cpus = cpus_in("100-200");
	char group[] = "{missing,cycles}";

	add_spec(&specs, "missing", group, on_nothing);
	add_spec(&specs, "cycles", group, on_cores);
	add_spec(&specs, "reads", NULL, on_memory);
	ck_assert_int_eq(find_countable(&specs, NULL, &cpus, &opener, &trials, NULL), 0);
	ck_assert_str_ne(specs.specs[0].event.unsupported, "");
	ck_assert_str_eq(specs.specs[1].event.unsupported, "");
	ck_assert_ptr_nonnull(strstr(specs.specs[2].event.unsupported, "cpus setting"));
	for (size_t i = 0; i < kernel.count; i++)
		ck_assert(cpu_list_has(&cpus, kernel.requests[i].cpu));
}

/* On the real kernel. Without privilege neither part opens, which is a failure too. */
START_TEST(a_probe_fails_as_the_daemon_does_if_one_kind_of_core_lacks_the_event)
{
	struct event_spec spec = { .parts = on_cores, .part_count = 2 };
	struct cpu_list cpus;

	ck_assert_int_eq(probe_cpus(NULL, &cpus, NULL), 0);
	on_cores[0] = on_cores[1] = (struct event_part){ { .type = PERF_TYPE_SOFTWARE }, cpus };
	on_cores[_i].attr.config = UINT32_MAX;
	ck_assert_int_lt(probe_event(&spec, &cpus), 0);
}

START_TEST(counters_and_clients_together_stay_within_the_descriptor_limit)
{
	ck_assert_uint_eq(descriptor_budget(1024, 4, 8, false).clients, 864);
	ck_assert_uint_eq(descriptor_budget(1024, 512, 8, false).clients, 8);
	ck_assert_uint_eq(descriptor_budget(UINT64_MAX, 512, 64, false).clients, 4096);
	ck_assert_uint_eq(descriptor_budget(1024, 4, 8, true).counters, 704);
	ck_assert_uint_eq(descriptor_budget(1 << 20, 4, 8, true).counters, (1 << 20) - 4160);
	ck_assert_uint_eq(descriptor_budget(16, 4, 8, true).counters, 0);

	for (uint64_t limit = 256; limit < 40000; limit += 61) {
		for (int per_cgroup = 0; per_cgroup < 2; per_cgroup++) {
			struct descriptor_budget budget =
				descriptor_budget(limit, 4, 8, per_cgroup);

			ck_assert_uint_le(budget.counters + budget.clients + 64, limit);
		}
	}
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, setup, NULL);
	tcase_add_test(tests, each_kind_of_core_gets_its_own_pmu_under_one_key);
	tcase_add_test(tests, a_reload_keeps_the_counters_that_stay_even_if_it_fails);
	tcase_add_test(tests, a_reload_takes_in_a_cpu_that_its_pmu_did_not_list);
	tcase_add_loop_test(
		tests, a_group_that_gains_a_member_is_opened_anew_and_enabled_when_whole, 0, 2);
	tcase_add_test(tests, a_reload_tries_only_what_is_not_being_counted);
	tcase_add_test(tests, uncore_events_are_opened_once_for_each_box_and_belong_to_the_system);
	tcase_add_test(tests, a_year_of_energy_fits_in_a_total_and_no_fraction_is_lost);
	tcase_add_test(tests, an_event_that_cannot_be_counted_leaves_the_rest_of_its_group);
	tcase_add_test(tests, counters_and_clients_together_stay_within_the_descriptor_limit);
	tcase_add_loop_test(
		tests, a_probe_fails_as_the_daemon_does_if_one_kind_of_core_lacks_the_event, 0, 2);
}
