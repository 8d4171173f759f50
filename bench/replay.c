/* SPDX-License-Identifier: MIT */
/*
 * Times the daemon's work at a tick on a machine larger than any at hand. Made-up accounts go
 * through the real code, from the banks to a snapshot. Prints a line of JSON for each tick.
 */
#include <err.h>
#include <inttypes.h>
#include <malloc.h>

#include "common/number.h"
#include "engine/bpf/bank.h"
#include "history/history.h"

/* As with the default events: four that may be multiplexed, and four that cannot. */
#define EVENT_COUNT 8
#define TIMED_EVENTS 4

#define ROOT_ID 1
#define CGROUPS_PER_SLICE 50
#define SLICE_NS (100 * NS_PER_US)

struct machine {
	unsigned cpus, cgroups, cpus_per_cgroup;
	struct layout layout;
	struct tree *tree;
	struct ledger *ledger;
	struct history *history;
	struct bank {
		char *accounts;
		size_t used;
		struct reading system[EVENT_COUNT];
	} * banks;
	size_t bank_heap_bytes; /* in the daemon, banks are the kernel's memory */
};

static void *need(void *pointer)
{
	if (!pointer)
		errx(1, "out of memory");
	return pointer;
}

static unsigned positive(const char *text)
{
	uint64_t value;

	if (number_parse_range(text, 1, 1000000, &value, NULL) < 0)
		errx(2, "not a number from 1 to 1000000: %s", text);
	return (unsigned)value;
}

static struct event_set *make_events(struct layout *layout)
{
	struct event_set *events = need(event_set_new(EVENT_COUNT));

	*layout = (struct layout){ .word_count = 1, .event_count = EVENT_COUNT };
	for (size_t i = 0; i < EVENT_COUNT; i++) {
		snprintf(events->events[i].key, EVENT_NAME_SIZE, "event_%zu", i);
		events->events[i].scale = 1;
		layout->events[i].word = (int)layout->word_count;
		layout->events[i].timed = i < TIMED_EVENTS;
		layout->word_count += i < TIMED_EVENTS ? 3 : 1;
	}
	return events;
}

static uint64_t id_of(unsigned cgroup)
{
	return ROOT_ID + 1 + (uint64_t)cgroup;
}

/* The first cgroup of every run is the parent of the others. */
static uint64_t parent_of(unsigned cgroup)
{
	return cgroup % CGROUPS_PER_SLICE ? id_of(cgroup - cgroup % CGROUPS_PER_SLICE) : ROOT_ID;
}

static size_t heap_bytes(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

static void build(struct machine *machine)
{
	CLEANUP(event_set_unref) struct event_set *events = make_events(&machine->layout);
	struct history_limits limits = { .age_ns = 600 * NS_PER_S, .bytes = 32 << 20 };

	machine->banks = need(calloc(machine->cpus, sizeof(struct bank)));
	for (unsigned cpu = 0; cpu < machine->cpus; cpu++)
		machine->banks[cpu].accounts =
			need(calloc(machine->cgroups + 1, account_size(&machine->layout)));
	machine->bank_heap_bytes = heap_bytes();

	machine->tree = need(tree_new(ROOT_ID, machine->cgroups + 1));
	machine->ledger = need(ledger_new(machine->tree, events));
	machine->history = need(history_new(&limits, true));
	for (unsigned cgroup = 0; cgroup < machine->cgroups; cgroup++) {
		char name[32];

		snprintf(name, sizeof(name), "service-%u.service", cgroup);
		if (tree_add(machine->tree, id_of(cgroup), parent_of(cgroup), name) < 0)
			errx(1, "cannot add %s", name);
	}
}

/* Does what the hooks would have done for a cgroup that ran on the bank's CPU. */
static void post(struct bank *bank, const struct layout *layout, unsigned cgroup)
{
	struct account *account = (void *)(bank->accounts + ++bank->used * account_size(layout));

	account->owner.cgroup = id_of(cgroup);
	account->parent = parent_of(cgroup);
	for (size_t word = 0; word < layout->word_count; word++)
		account->words[word] = SLICE_NS;
	for (size_t i = 0; i < EVENT_COUNT; i++) {
		uint64_t count = (uint64_t)random() % SLICE_NS;

		account->words[layout->events[i].word] = count;
		bank->system[i].count += count;
		bank->system[i].enabled_ns += SLICE_NS;
		bank->system[i].running_ns += SLICE_NS;
	}
}

static void fill_banks(struct machine *machine)
{
	for (unsigned cgroup = 0; cgroup < machine->cgroups; cgroup++) {
		unsigned first = (unsigned)random() % machine->cpus;

		for (unsigned i = 0; i < machine->cpus_per_cgroup; i++)
			post(&machine->banks[(first + i) % machine->cpus], &machine->layout,
			     cgroup);
	}
}

static struct interval *collect(struct machine *machine, unsigned tick)
{
	struct interval *interval;

	tree_cut(machine->tree);
	for (unsigned cpu = 0; cpu < machine->cpus; cpu++) {
		struct bank *bank = &machine->banks[cpu];
		uint64_t time_ns = bank->used * SLICE_NS;

		ledger_count(machine->ledger, cpu, (struct reading){ time_ns, time_ns, time_ns },
			     bank->system);
		bank_drain(bank->accounts, bank->used, &machine->layout, cpu, machine->ledger);
		*bank = (struct bank){ .accounts = bank->accounts };
	}
	interval = need(ledger_close(machine->ledger));
	interval->time_ns = tick * NS_PER_S;
	interval->length_ns = NS_PER_S;
	interval->cpus = machine->cpus;
	return interval;
}

static uint64_t lap_ns(uint64_t *start_ns)
{
	uint64_t before_ns = *start_ns;

	*start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
	return *start_ns - before_ns;
}

static void replay_tick(struct machine *machine, unsigned tick)
{
	uint64_t start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
	CLEANUP(interval_unref) struct interval *interval = collect(machine, tick);
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;
	uint64_t collect_ns = lap_ns(&start_ns), record_ns, roll_up_ns;

	if (history_append(machine->history, interval) < 0)
		errx(1, "out of memory");
	record_ns = lap_ns(&start_ns);
	snapshot = need(history_latest(machine->history));
	roll_up_ns = lap_ns(&start_ns);

	for (size_t i = 0; i < EVENT_COUNT; i++)
		if (snapshot->system.delta[i].value == 0 ||
		    snapshot->system.delta[i].value != snapshot->rows[0].delta[i].value)
			errx(1, "the cgroups do not add up to the system in tick %u", tick);
	printf("{\"collect_ns\": %" PRIu64 ", \"record_ns\": %" PRIu64 ", \"roll_up_ns\": %" PRIu64
	       ", \"heap_bytes\": %zu}\n",
	       collect_ns, record_ns, roll_up_ns, heap_bytes() - machine->bank_heap_bytes);
}

int main(int argc, char **argv)
{
	static struct machine machine;

	if (argc != 5)
		errx(2, "usage: replay CPUS CGROUPS CPUS_PER_CGROUP TICKS");
	machine.cpus = positive(argv[1]);
	machine.cgroups = positive(argv[2]);
	machine.cpus_per_cgroup = MIN(positive(argv[3]), machine.cpus);
	build(&machine);
	for (unsigned tick = 1, ticks = positive(argv[4]); tick <= ticks; tick++) {
		fill_banks(&machine);
		replay_tick(&machine, tick);
	}
	return 0;
}
