/* SPDX-License-Identifier: MIT */
/* Charges in any order come out as one share for each slot and CPU, whenever they are packed. */
#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"
#include "ledger/journal.h"

#define CPUS 7
#define SLOTS 700
#define EVENTS 3

static struct tally {
	uint64_t charged; /* a whole word, so that there is no padding to compare */
	uint64_t time_ns;
	struct reading readings[EVENTS];
} model[CPUS][SLOTS];

static unsigned failure_odds;

/* All that grows does so through this. */
void *reallocarray(void *memory, size_t count, size_t size)
{
	return failure_odds && random_below(failure_odds) == 0 ? NULL
							       : realloc(memory, count * size);
}

static uint64_t any_number(void)
{
	return random_u64() >> (random_below(1000) ? 20 + random_below(44) : 0);
}

static void add(struct tally *tally, uint64_t time_ns, const struct reading *readings)
{
	tally->charged = true;
	tally->time_ns = count_add(tally->time_ns, time_ns);
	for (size_t i = 0; i < EVENTS; i++)
		reading_add(&tally->readings[i], &readings[i]);
}

/* The CPU changes after `stay` charges on average. */
static void charge(struct journal *journal, unsigned count, unsigned stay)
{
	for (unsigned cpu = 0; count > 0; count--) {
		uint32_t slot = (uint32_t)random_below(SLOTS);
		uint64_t time_ns = any_number();
		const struct reading readings[EVENTS] = {
			{ any_number(), time_ns, time_ns },
			{ any_number(), any_number(), any_number() },
		};

		if (random_below(stay) == 0)
			cpu = (unsigned)random_below(CPUS);
		journal_enter(journal, slot, cpu, time_ns, readings);
		add(&model[cpu][slot], time_ns, readings);
	}
}

static struct interval *hand_over(struct journal *journal, bool partial)
{
	for (;;) {
		CLEANUP(interval_unref) struct interval *interval = malloc(sizeof(*interval));

		*interval = (struct interval){ .references = 1, .partial = partial };
		if (journal_prepare(journal, interval) < 0)
			continue;
		if (!partial) {
			journal_hand_over(journal, interval);
			journal_clear(journal);
		}
		return TAKE(interval);
	}
}

static void unpack(const struct interval *interval, struct tally found[CPUS][SLOTS])
{
	struct share share;
	size_t count = 0;

	memset(found, 0, sizeof(model));
	for (unsigned cpu = 0; cpu < interval->cpu_limit; cpu++) {
		for (size_t at = 0; shares_get(&interval->shares[cpu], &at, EVENTS, &share);) {
			if (share.slot >= interval_slot_limit(interval) ||
			    found[cpu][share.slot].charged)
				ck_abort_msg("slot %u on CPU %u", share.slot, cpu);
			add(&found[cpu][share.slot], share.time_ns, share.readings);
			count++;
		}
	}
	ck_assert_uint_eq(interval_share_count(interval), count);
}

static void check(struct journal *journal, bool partial)
{
	CLEANUP(interval_unref) struct interval *interval = hand_over(journal, partial);
	static struct tally found[CPUS][SLOTS];

	unpack(interval, found);
	ck_assert(memcmp(found, model, sizeof(model)) == 0);
	if (!partial)
		memset(model, 0, sizeof(model));
}

/* The page has room to spare, so an allocation that fails now and then costs nobody anything. */
START_TEST(shares_match_the_model)
{
	struct journal journal;

	ck_assert_int_eq(journal_init(&journal, EVENTS), 0);
	failure_odds = _i ? 30 : 0;
	for (int round = 0; round < 30; round++) {
		charge(&journal, (unsigned)random_below(1U << random_below(16)),
		       1U << random_below(12));
		check(&journal, random_below(2));
	}
	failure_odds = 0;
	journal_release(&journal);
}

static struct tally sum_up(struct tally tallies[CPUS][SLOTS], bool system)
{
	struct tally sum;

	memset(&sum, 0, sizeof(sum));
	for (size_t cpu = 0; cpu < CPUS; cpu++)
		for (size_t slot = !system; slot < (system ? 1 : SLOTS); slot++)
			add(&sum, tallies[cpu][slot].time_ns, tallies[cpu][slot].readings);
	return sum;
}

START_TEST(with_no_memory_at_all_only_owners_are_lost)
{
	CLEANUP(interval_unref) struct interval *interval = NULL;
	static struct tally found[CPUS][SLOTS];
	struct journal journal;
	uint64_t strays = 0;

	ck_assert_int_eq(journal_init(&journal, EVENTS), 0);
	for (uint32_t i = 0; i < 3 * CPUS * SLOTS; i++) {
		const struct reading readings[EVENTS] = { { i, 1, 1 } };
		uint32_t slot = i % SLOTS == SLOT_UNATTRIBUTED ? SLOT_IDLE : i % SLOTS;

		failure_odds = i > 2000;
		journal_enter(&journal, slot, i / SLOTS % CPUS, 1, readings);
		add(&model[i / SLOTS % CPUS][slot], 1, readings);
	}
	failure_odds = 0;
	interval = hand_over(&journal, false);
	unpack(interval, found);
	for (int system = 0; system < 2; system++) {
		ck_assert_uint_eq(sum_up(found, system).time_ns, sum_up(model, system).time_ns);
		ck_assert_uint_eq(sum_up(found, system).readings[0].count,
				  sum_up(model, system).readings[0].count);
	}
	for (size_t cpu = 0; cpu < CPUS; cpu++)
		strays += found[cpu][SLOT_UNATTRIBUTED].time_ns;
	ck_assert_uint_gt(strays, 0);
	journal_release(&journal);
}

/* Apart, the two halves would be scaled to 1,000 and 0. */
START_TEST(an_owner_is_scaled_once_for_each_cpu_however_its_charges_were_split)
{
	CLEANUP(books_close) struct books books = books_open("a", 4);
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;

	books_enter(&books, 0, ROOT_ID, 1000, &(struct reading){ 100, 1000, 100 });
	for (unsigned cpu = 1; cpu < 2000; cpu++)
		books_run(&books, cpu, OWNER_IDLE, 0);
	books_enter(&books, 0, ROOT_ID, 1000, &(struct reading){ 0, 1000, 900 });
	snapshot = books_tick(&books);
	ck_assert_uint_eq(snapshot->rows[0].self[0].value, 200);
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, shares_match_the_model, 0, 2);
	tcase_add_test(tests, with_no_memory_at_all_only_owners_are_lost);
	tcase_add_test(tests, an_owner_is_scaled_once_for_each_cpu_however_its_charges_were_split);
}
