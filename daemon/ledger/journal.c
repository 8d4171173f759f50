/* SPDX-License-Identifier: MIT */
#include "ledger/journal.h"

#include <errno.h>

/* A longer page is turned at the next change of CPU, so going by CPU repeats no slot. */
#define PAGE_LINES 1024

/* Between hand-overs, a CPU's shares are merged when half are repeats, and more than this many. */
#define REPEATS_MIN 256

struct packed_cpu {
	struct shares shares;
	uint32_t repeats; /* shares of a slot that already had one */
	uint64_t *seen;	  /* a bit for each slot */
	size_t seen_words, seen_capacity;
};

int journal_init(struct journal *journal, size_t events)
{
	*journal = (struct journal){ 0 };
	return page_init(&journal->page, events);
}

void journal_release(struct journal *journal)
{
	journal_clear(journal);
	page_release(&journal->page);
	free(journal->cpus);
}

static int put_line(struct shares *shares, const struct line *line, size_t events)
{
	return shares_put(shares, line->slot, line->time_ns, line->readings, events);
}

static int pack_line(struct journal *journal, const struct line *line)
{
	uint64_t bit = UINT64_C(1) << line->slot % 64;
	size_t word = line->slot / 64;
	struct packed_cpu *cpu;

	if (!GROW(journal->cpus, journal->cpu_capacity, line->cpu + 1))
		return -ENOMEM;
	while (journal->cpu_limit <= line->cpu)
		journal->cpus[journal->cpu_limit++] = (struct packed_cpu){ 0 };
	cpu = &journal->cpus[line->cpu];
	if (!GROW(cpu->seen, cpu->seen_capacity, word + 1) ||
	    put_line(&cpu->shares, line, journal->page.events) < 0)
		return -ENOMEM;
	while (cpu->seen_words <= word)
		cpu->seen[cpu->seen_words++] = 0;
	cpu->repeats += (cpu->seen[word] & bit) != 0;
	cpu->seen[word] |= bit;
	return 0;
}

/* The page is empty before and after. On failure the CPU's shares stay as they were. */
static int merge(struct packed_cpu *cpu, struct page *page)
{
	struct shares merged = { 0 };
	struct share share;
	bool whole = true;

	for (size_t offset = 0; whole && shares_get(&cpu->shares, &offset, page->events, &share);)
		whole = page_add(page, share.slot, 0, share.time_ns, share.readings);
	for (const struct line *line; (line = page_last(page)); page_drop_last(page))
		whole = whole && put_line(&merged, line, page->events) == 0;
	if (whole) {
		SWAP(cpu->shares, merged);
		cpu->repeats = 0;
	}
	bytes_clear_at(&merged.bytes);
	return whole ? 0 : -ENOMEM;
}

/* After a failure, the rest of the lines are still on the page. */
static int turn(struct journal *journal, bool merge_all)
{
	struct page *page = &journal->page;

	for (const struct line *line; (line = page_last(page)); page_drop_last(page))
		if (pack_line(journal, line) < 0)
			return -ENOMEM;
	for (size_t i = 0; i < journal->cpu_limit; i++) {
		struct packed_cpu *cpu = &journal->cpus[i];

		if (cpu->repeats > (merge_all ? 0 : MAX(cpu->shares.count / 2, REPEATS_MIN)) &&
		    merge(cpu, page) < 0)
			return -ENOMEM;
	}
	return 0;
}

void journal_enter(struct journal *journal, uint32_t slot, unsigned cpu, uint64_t time_ns,
		   const struct reading *readings)
{
	if (journal->page.count >= PAGE_LINES && page_last(&journal->page)->cpu != cpu)
		turn(journal, false);
	page_add(&journal->page, slot, cpu, time_ns, readings);
}

int journal_prepare(struct journal *journal, struct interval *interval)
{
	if (turn(journal, true) < 0)
		return -ENOMEM;
	interval->shares = calloc(journal->cpu_limit + 1, sizeof(struct shares));
	if (!interval->shares)
		return -ENOMEM;
	interval->cpu_limit = (unsigned)journal->cpu_limit;
	for (size_t i = 0; interval->partial && i < journal->cpu_limit; i++)
		if (shares_copy(&interval->shares[i], &journal->cpus[i].shares) < 0)
			return -ENOMEM;
	return 0;
}

void journal_hand_over(struct journal *journal, struct interval *interval)
{
	for (size_t i = 0; i < journal->cpu_limit; i++)
		SWAP(interval->shares[i], journal->cpus[i].shares);
}

void journal_clear(struct journal *journal)
{
	page_clear(&journal->page);
	for (size_t i = 0; i < journal->cpu_limit; i++) {
		bytes_clear_at(&journal->cpus[i].shares.bytes);
		free(journal->cpus[i].seen);
	}
	journal->cpu_limit = 0;
}
