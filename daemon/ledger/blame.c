/* SPDX-License-Identifier: MIT */
#include "ledger/blame.h"

/* A size class has a sixteenth of the range between two powers of two. */
#define FRACTION_BITS 4
#define SIZE_CLASSES (64 << FRACTION_BITS)

static unsigned size_class(uint64_t ns)
{
	unsigned shift = (unsigned)__builtin_clzll(ns | 1);

	return (63 - shift) << FRACTION_BITS | (unsigned)(ns << shift << 1 >> (64 - FRACTION_BITS));
}

/* The smallest class that is kept, and how many of that class. It spares a sort at each tick. */
static unsigned find_cutoff(const struct pair_table *table, size_t *room)
{
	uint32_t sizes[SIZE_CLASSES] = { 0 };
	unsigned cutoff = SIZE_CLASSES - 1;

	for (size_t i = 0; i < table->count; i++)
		sizes[size_class(table->pairs[i].ns)]++;
	for (*room = INTERVAL_PAIRS_MAX; cutoff > 0 && sizes[cutoff] < *room; cutoff--)
		*room -= sizes[cutoff];
	return cutoff;
}

static struct blame resolve(const struct pair *pair, struct tree *tree, const struct node *waiter)
{
	const struct node *holder =
		pair->kind == HOLDER_CGROUP ? tree_find(tree, pair->holder.number) : NULL;

	return (struct blame){
		.waiter_slot = tree_slot(waiter),
		.holder_slot = holder ? tree_slot(holder) : 0,
		.gone_id = holder && !holder->retired ? 0 : pair->holder.number,
		.kind = pair->kind,
		.ns = pair->ns,
	};
}

void blame_hand_over(const struct pair_table *by_id, struct tree *tree, struct interval *interval)
{
	unsigned cutoff;
	size_t room;

	if (by_id->count == 0)
		return;
	interval->blames = calloc(MIN(by_id->count, INTERVAL_PAIRS_MAX), sizeof(struct blame));
	cutoff = find_cutoff(by_id, &room);
	for (size_t i = 0; interval->blames && i < by_id->count; i++) {
		const struct pair *pair = &by_id->pairs[i];
		unsigned class = size_class(pair->ns);

		if (class < cutoff || (class == cutoff && room == 0))
			continue;
		room -= class == cutoff;
		interval->blames[interval->blame_count++] =
			resolve(pair, tree, tree_find(tree, pair->waiter.number));
	}
}
