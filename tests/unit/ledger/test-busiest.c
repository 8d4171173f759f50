/* SPDX-License-Identifier: MIT */
/* Which processes an interval keeps, and how it gathers the others. */
#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"
#include "ledger/busiest.h"

#define INTERVAL CLEANUP(interval_unref) struct interval *
#define KEPT 5
#define CGROUPS 1000

static struct books books;

static void set_up(void)
{
	books = books_open("cpu-clock", CGROUPS);
	ledger_keep_processes(books.ledger, KEPT);
}

static void tear_down(void)
{
	books_close_at(&books);
}

static void add_cgroup(uint64_t id, uint64_t parent)
{
	char name[24];

	snprintf(name, sizeof(name), "%d", (int)id);
	ck_assert_int_eq(tree_add(books.tree, id, parent, name), 0);
}

static void run(uint64_t cgroup, uint32_t pid, const char *comm, uint64_t ns)
{
	struct process_time time = { .pid = pid, .ppid = 1, .start_ns = 1, .exits = 1, .ns = ns };

	snprintf(time.comm, sizeof(time.comm), "%s", comm);
	ledger_charge_process(books.ledger, cgroup, 0, &time);
}

static struct process_time find(const struct interval *interval, uint64_t cgroup, uint32_t pid,
				const char *comm)
{
	for (size_t i = 0; i < interval->process_count; i++) {
		const struct process_time *time = &interval->processes[i];

		if (time->slot == tree_find(books.tree, cgroup)->slot && time->pid == pid &&
		    streq(time->comm, comm))
			return *time;
	}
	return (struct process_time){ 0 };
}

START_TEST(pieces_add_up_unless_start_name_or_cgroup_differ)
{
	add_cgroup(2, ROOT_ID);
	run(2, 7, "a", 10);
	run(2, 7, "b", 20);
	run(ROOT_ID, 7, "a", 40);
	run(99, 7, "outside", 1000);
	INTERVAL partial = ledger_partial(books.ledger);
	run(2, 7, "a", 1);
	ledger_charge_process(
		books.ledger, 99, 2,
		&(struct process_time){ .pid = 7, .start_ns = 2, .ns = 5, .comm = "a" });
	INTERVAL whole = ledger_close(books.ledger);
	INTERVAL next = ledger_close(books.ledger);

	ck_assert_uint_eq(partial->process_count, 3);
	ck_assert_uint_eq(find(partial, 2, 7, "a").ns, 10);
	ck_assert_uint_eq(whole->process_count, 4);
	ck_assert_uint_eq(find(whole, 2, 7, "a").ns, 11);
	ck_assert_uint_eq(find(whole, 2, 7, "a").exits, 1);
	ck_assert(next->has_processes && next->process_count == 0);
}

START_TEST(the_largest_are_kept_in_whatever_order_they_come)
{
	const uint32_t count = 1009, stride = 1 + (uint32_t)_i * 53;

	for (uint32_t i = 0; i < 2 * count; i++)
		run(ROOT_ID, 1 + i * stride % count, "a", 1 + i * stride % count);
	INTERVAL interval = ledger_close(books.ledger);

	ck_assert_uint_eq(interval->process_count, KEPT + 1);
	for (uint32_t i = 0; i < KEPT; i++) {
		ck_assert_uint_eq(interval->processes[i].pid, count - i);
		ck_assert_uint_eq(interval->processes[i].ns, 2 * (count - i));
	}
}

START_TEST(a_swarm_is_gathered_under_the_ancestor_that_has_it)
{
	add_cgroup(2, ROOT_ID);
	add_cgroup(3, 2);
	add_cgroup(4, 2);
	for (uint32_t i = 0; i < KEPT; i++)
		run(4, 1 + i, "large", 1000000);
	for (uint32_t i = 10; i < 510; i++) {
		add_cgroup(i, 3);
		run(i, i, "cc1", 100);
	}
	run(4, 600, "cc1", 100);
	run(4, 601, "alone", 200);
	INTERVAL interval = ledger_close(books.ledger);

	ck_assert_uint_eq(interval->process_count, KEPT + 3);
	ck_assert_uint_eq(find(interval, 3, 0, "cc1").ns, 50000);
	ck_assert_uint_eq(find(interval, 3, 0, "cc1").exits, 500);
	ck_assert_uint_eq(find(interval, 4, 0, "cc1").ns, 100);
	ck_assert_uint_eq(find(interval, 4, 0, "alone").ns, 200);
}

START_TEST(past_the_limit_the_largest_stay_and_every_loss_is_counted)
{
	const uint32_t count = 3 * BUSIEST_ENTRIES_MAX;
	char name[16];

	for (uint32_t pid = 2; pid < 2 + count; pid++) {
		run(ROOT_ID, pid, "swarm", 10);
		if (pid % 100 == 2)
			run(ROOT_ID, 1, "steady", 11);
	}
	INTERVAL interval = ledger_close(books.ledger);
	ck_assert_uint_eq(find(interval, ROOT_ID, 1, "steady").ns, (count / 100 + 1) * 11);
	ck_assert_uint_eq(find(interval, ROOT_ID, 0, "swarm").ns, (count - KEPT + 1) * 10);
	ck_assert_uint_eq(ledger_lost_process_ns(books.ledger), 0);

	for (uint32_t pid = 1; pid <= BUSIEST_ENTRIES_MAX + 1; pid++) {
		snprintf(name, sizeof(name), "%u", pid);
		run(ROOT_ID, pid, name, 1);
	}
	ck_assert_uint_eq(ledger_lost_process_ns(books.ledger), BUSIEST_ENTRIES_MAX / 2);
}

START_TEST(in_a_random_tree_no_cgroup_is_given_more_than_ran_in_it)
{
	enum {
		COUNT = 200
	};
	uint64_t ran[COUNT] = { 0 }, given[COUNT] = { 0 };
	size_t gathered = 0;

	for (uint64_t id = 2; id < COUNT; id++)
		add_cgroup(id, _i % 2 ? id - 1 : 1 + random_below(id - 1));
	for (uint32_t pid = 1; pid < 2000; pid++) {
		uint64_t id = 1 + random_below(COUNT - 1), ns = 1 + random_below(1000);

		run(id, pid, (char[]){ (char)('a' + random_below(3)), 0 }, ns);
		for (struct node *node = tree_find(books.tree, id); node; node = node->parent)
			ran[node->id] += ns;
	}
	INTERVAL interval = ledger_close(books.ledger);

	for (size_t i = 0; i < interval->process_count; i++) {
		const struct process_time *time = &interval->processes[i];

		gathered += !time->pid;
		tree_for_each(home, tree_root(books.tree))
			for (struct node *up = home; up && home->slot == time->slot;
			     up = up->parent)
				given[up->id] += time->ns;
	}
	ck_assert(gathered <= KEPT && interval->process_count - gathered == KEPT);
	ck_assert_uint_gt(given[ROOT_ID], ran[ROOT_ID] / 2);
	for (size_t id = 1; id < COUNT; id++)
		ck_assert_uint_le(given[id], ran[id]);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, pieces_add_up_unless_start_name_or_cgroup_differ);
	tcase_add_loop_test(tests, the_largest_are_kept_in_whatever_order_they_come, 0, 20);
	tcase_add_test(tests, a_swarm_is_gathered_under_the_ancestor_that_has_it);
	tcase_add_test(tests, past_the_limit_the_largest_stay_and_every_loss_is_counted);
	tcase_add_loop_test(tests, in_a_random_tree_no_cgroup_is_given_more_than_ran_in_it, 0, 2);
}
