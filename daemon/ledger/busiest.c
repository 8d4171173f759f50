/* SPDX-License-Identifier: MIT */
#include "ledger/busiest.h"

#include <errno.h>

/* Each level costs a merge, so what is deeper than this rises to it in one step. */
#define LEVELS_MAX 16

#define GOLDEN_RATIO 0x9e3779b97f4a7c15 /* of 2^64 */

struct busiest_entry {
	struct process_time time;
	const struct node *home;    /* the tracked cgroup that has all of the time */
	const struct node *meeting; /* that or an ancestor, where it joins its namesakes */
};

static bool are_alike(const struct busiest_entry *a, const struct busiest_entry *b)
{
	return a->meeting == b->meeting && a->time.pid == b->time.pid &&
	       a->time.start_ns == b->time.start_ns &&
	       memcmp(a->time.comm, b->time.comm, COMM_SIZE) == 0;
}

/* Anyone can choose a name, but not many that collide: the node's address is a secret. */
static size_t bucket_of(const struct busiest_entry *entry, size_t size)
{
	uint64_t words[1 + COMM_SIZE / sizeof(uint64_t)] = { entry->time.start_ns +
							     entry->time.pid };
	uint64_t hash = (uintptr_t)entry->meeting;

	memcpy(words + 1, entry->time.comm, COMM_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		hash = (hash ^ hash >> 32 ^ words[i]) * GOLDEN_RATIO;
	return (hash >> 32) * size >> 32;
}

/* And of each kind, the largest. */
static int processes_first(const void *left, const void *right)
{
	const struct busiest_entry *a = left, *b = right;

	return COMPARE(!a->time.pid, !b->time.pid) ?: COMPARE(b->time.ns, a->time.ns);
}

static void join(struct busiest_entry *entry, const struct busiest_entry *other)
{
	entry->time.ns = count_add(entry->time.ns, other->time.ns);
	/* Two threads that end together can each seem to be the last. */
	entry->time.exits = entry->time.pid ? entry->time.exits || other->time.exits
					    : entry->time.exits + other->time.exits;
	if (entry->home != other->home)
		entry->home = entry->meeting;
}

/* Joins those that are alike. Like gather() and reduce(), it returns how many entries are left. */
static size_t merge(struct busiest_entry *entries, size_t count, uint16_t *buckets)
{
	size_t size = 2 * count;
	uint16_t left = 0;

	memset(buckets, 0, size * sizeof(*buckets)); /* each is an entry's position, from 1 */
	for (const struct busiest_entry *entry = entries; entry < entries + count; entry++) {
		size_t at = bucket_of(entry, size);

		while (buckets[at] && !are_alike(&entries[buckets[at] - 1], entry))
			at = at + 1 < size ? at + 1 : 0;
		if (buckets[at]) {
			join(&entries[buckets[at] - 1], entry);
		} else {
			entries[left++] = *entry;
			buckets[at] = left;
		}
	}
	return left;
}

/* Mends a heap whose top is the entry that would come last. */
static void sift_down(struct busiest_entry *heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && processes_first(&heap[child + 1], &heap[child]) > 0;
		if (processes_first(&heap[child], &heap[at]) <= 0)
			break;
		SWAP(heap[at], heap[child]);
	}
}

/* Puts the first `wanted` in order. A whole sort of a thousand would double the cost of a tick. */
static void sort_first(struct busiest_entry *entries, size_t count, size_t wanted)
{
	for (size_t at = wanted / 2; at-- > 0;)
		sift_down(entries, wanted, at);
	for (size_t i = wanted; i < count; i++) {
		if (processes_first(&entries[i], &entries[0]) >= 0)
			continue;
		SWAP(entries[0], entries[i]);
		sift_down(entries, wanted, 0);
	}
	qsort(entries, wanted, sizeof(*entries), processes_first);
}

/* Returns whether any was that small and that deep. */
static bool raise_small(struct busiest_entry *entries, size_t count, uint64_t small_ns,
			unsigned depth)
{
	bool any = false;

	for (struct busiest_entry *entry = entries; entry < entries + count; entry++)
		for (; entry->time.ns <= small_ns && entry->meeting->depth > depth; any = true)
			entry->meeting = entry->meeting->parent;
	return any;
}

/*
 * Gathers by name in each cgroup. While that gives too many entries, those with less than an even
 * share of the time rise through the tree and join their namesakes. So a swarm stops at the first
 * cgroup in which it is large, and a large one is sure of its room.
 */
static size_t gather(struct busiest_entry *entries, size_t count, size_t room, uint16_t *buckets)
{
	uint64_t sum_ns = 0;

	for (struct busiest_entry *entry = entries; entry < entries + count; entry++) {
		entry->time.start_ns = entry->time.pid = entry->time.ppid = 0;
		sum_ns = count_add(sum_ns, entry->time.ns);
	}
	count = merge(entries, count, buckets);
	for (unsigned depth = LEVELS_MAX; count > room && depth-- > 0;)
		if (raise_small(entries, count, sum_ns / room, depth))
			count = merge(entries, count, buckets);
	sort_first(entries, count, MIN(count, room));
	return MIN(count, room);
}

/* Leaves that many processes, and as many gathered entries. */
static size_t reduce(struct busiest_entry *entries, size_t count, size_t kept, uint16_t *buckets)
{
	size_t processes = 0;

	count = merge(entries, count, buckets);
	sort_first(entries, count, MIN(count, kept));
	while (processes < MIN(count, kept) && entries[processes].time.pid)
		processes++;
	return processes + gather(entries + processes, count - processes, kept, buckets);
}

static uint64_t total_ns(const struct busiest *busiest)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < busiest->count; i++)
		ns += busiest->entries[i].time.ns;
	return ns;
}

static void make_room(struct busiest *busiest)
{
	uint64_t before_ns = total_ns(busiest);

	busiest->count =
		reduce(busiest->entries, busiest->count, BUSIEST_ENTRIES_MAX / 4, busiest->buckets);
	busiest->lost_ns += before_ns - total_ns(busiest);
	for (size_t i = 0; i < busiest->count; i++)
		busiest->entries[i].meeting = busiest->entries[i].home;
}

void busiest_add(struct busiest *busiest, const struct node *node, const struct process_time *time)
{
	if (busiest->kept == 0)
		return;
	if (busiest->count == BUSIEST_ENTRIES_MAX)
		make_room(busiest);
	while (!node->slot)
		node = node->parent;
	if (GROW(busiest->entries, busiest->capacity, busiest->count + 1) &&
	    GROW(busiest->buckets, busiest->bucket_capacity, 2 * (busiest->count + 1)))
		busiest->entries[busiest->count++] = (struct busiest_entry){ *time, node, node };
	else
		busiest->lost_ns += time->ns;
}

int busiest_hand_over(const struct busiest *busiest, struct interval *interval)
{
	size_t size = busiest->count * sizeof(*busiest->entries), count;
	auto_free struct busiest_entry *entries = NULL;

	interval->has_processes = busiest->kept > 0;
	if (busiest->kept == 0 || busiest->count == 0)
		return 0;
	entries = malloc(size);
	if (!entries)
		return -ENOMEM;
	count = reduce(memcpy(entries, busiest->entries, size), busiest->count, busiest->kept,
		       busiest->buckets);
	interval->processes = calloc(count, sizeof(*interval->processes));
	if (!interval->processes)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		interval->processes[i] = entries[i].time;
		interval->processes[i].slot = entries[i].home->slot;
	}
	interval->process_count = count;
	return 0;
}

void busiest_clear(struct busiest *busiest)
{
	free(TAKE(busiest->entries));
	free(TAKE(busiest->buckets));
	busiest->count = busiest->capacity = busiest->bucket_capacity = 0;
}
