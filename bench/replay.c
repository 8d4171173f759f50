/* SPDX-License-Identifier: MIT */
/*
 * Times the daemon's work at a tick on a machine larger than any at hand. Made-up accounts go
 * through the real code, from the banks to a snapshot. Prints a line of JSON for each tick.
 */
#include <err.h>
#include <inttypes.h>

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
	bool multiplexed; /* those that may be, are: each runs for about half of its time */
	bool scattered;	  /* accounts come in no order of CPU, as those that spill do */
	struct layout layout;
	struct tree *tree;
	struct ledger *ledger;
	struct history *history;
	struct bank {
		char *accounts;
		size_t used;
		struct reading system[EVENT_COUNT];
	} * banks;
	size_t bank_bytes; /* resident; in the daemon, banks are the kernel's memory */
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

/* The most that this process has had resident. */
static size_t peak_bytes(void)
{
	auto_fclose FILE *status = fopen("/proc/self/status", "re");
	char line[256];

	while (status && fgets(line, sizeof(line), status))
		if (skip_prefix(line, "VmHWM:"))
			return strtoul(skip_prefix(line, "VmHWM:"), NULL, 10) << 10;
	errx(1, "cannot read VmHWM in /proc/self/status");
}

static void build(struct machine *machine)
{
	CLEANUP(event_set_unref) struct event_set *events = make_events(&machine->layout);
	struct history_limits limits = { .age_ns = 600 * NS_PER_S, .bytes = 32 << 20 };
	size_t bank_size = (machine->cgroups + 1) * account_size(&machine->layout);

	machine->banks = need(calloc(machine->cpus, sizeof(struct bank)));
	for (unsigned cpu = 0; cpu < machine->cpus; cpu++) {
		machine->banks[cpu].accounts = need(malloc(bank_size));
		explicit_bzero(machine->banks[cpu].accounts, bank_size);
	}
	machine->bank_bytes = peak_bytes();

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
static void post(const struct machine *machine, struct bank *bank, unsigned cgroup)
{
	const struct layout *layout = &machine->layout;
	struct account *account = (void *)(bank->accounts + ++bank->used * account_size(layout));

	account->owner.cgroup = id_of(cgroup);
	account->parent = parent_of(cgroup);
	for (size_t word = 0; word < layout->word_count; word++)
		account->words[word] = SLICE_NS;
	for (size_t i = 0; i < EVENT_COUNT; i++) {
		struct reading reading = { (uint64_t)random() % SLICE_NS, SLICE_NS, SLICE_NS };
		__u64 *words = &account->words[layout->events[i].word];

		if (machine->multiplexed && layout->events[i].timed)
			words[2] = reading.running_ns = (uint64_t)random() % SLICE_NS;
		words[0] = reading.count;
		reading_add(&bank->system[i], &reading);
	}
}

static void fill_banks(struct machine *machine)
{
	for (unsigned cgroup = 0; cgroup < machine->cgroups; cgroup++) {
		unsigned first = (unsigned)random() % machine->cpus;

		for (unsigned i = 0; i < machine->cpus_per_cgroup; i++)
			post(machine, &machine->banks[(first + i) % machine->cpus], cgroup);
	}
}

/* Takes one account of each CPU in turn. */
static void drain_scattered(struct machine *machine)
{
	size_t size = account_size(&machine->layout);

	for (size_t left = machine->cgroups; left > 0; left--)
		for (unsigned cpu = 0; cpu < machine->cpus; cpu++)
			if (machine->banks[cpu].used >= left)
				bank_drain(machine->banks[cpu].accounts + left * size, 0,
					   &machine->layout, cpu, machine->ledger);
}

static struct interval *collect(struct machine *machine, unsigned tick)
{
	struct interval *interval;

	tree_cut(machine->tree);
	if (machine->scattered)
		drain_scattered(machine);
	for (unsigned cpu = 0; cpu < machine->cpus; cpu++) {
		struct bank *bank = &machine->banks[cpu];
		uint64_t time_ns = bank->used * SLICE_NS;

		ledger_count(machine->ledger, cpu, (struct reading){ time_ns, time_ns, time_ns },
			     bank->system);
		bank_drain(bank->accounts, machine->scattered ? 0 : bank->used, &machine->layout,
			   cpu, machine->ledger);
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
		if (snapshot->system.delta[i].raw == 0 ||
		    snapshot->system.delta[i].raw != snapshot->rows[0].delta[i].raw)
			errx(1, "the cgroups do not add up to the system in tick %u", tick);
	printf("{\"collect_ns\": %" PRIu64 ", \"record_ns\": %" PRIu64 ", \"roll_up_ns\": %" PRIu64
	       ", \"peak_bytes\": %zu}\n",
	       collect_ns, record_ns, roll_up_ns, peak_bytes() - machine->bank_bytes);
}

int main(int argc, char **argv)
{
	static struct machine machine;

	for (; argc > 5; argc--)
		if (streq(argv[argc - 1], "multiplexed"))
			machine.multiplexed = true;
		else if (streq(argv[argc - 1], "scattered"))
			machine.scattered = true;
		else
			break;
	if (argc != 5)
		errx(2,
		     "usage: replay CPUS CGROUPS CPUS_PER_CGROUP TICKS [multiplexed] [scattered]");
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
