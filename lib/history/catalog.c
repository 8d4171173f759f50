/* SPDX-License-Identifier: MIT */
#include "history/catalog.h"

#include <errno.h>

#include "common/escape.h"

/* Never of size 0, so that NULL means failure. */
static uint64_t *counts_new(size_t events)
{
	return calloc(MAX(events, 1), sizeof(uint64_t));
}

static void life_free(struct life *life)
{
	if (!life)
		return;
	place_unref(life->place);
	free(life->own);
	free(life);
}

DEFINE_CLEANUP(struct life *, life_free)

/* What it costs to remember, with an allowance for labels, counts and the allocator. */
static size_t life_bytes(const struct life *life)
{
	return sizeof(*life) + sizeof(*life->place) + 2 * life->place->path_length + 192;
}

static struct life *life_new(struct roster *roster, uint32_t slot)
{
	CLEANUP(life_free) struct life *life = calloc(1, sizeof(*life));

	if (!life || !GROW(roster->by_slot, roster->slot_capacity, slot + 1) ||
	    !GROW(roster->by_index, roster->index_capacity, roster->index_count + 1) ||
	    !GROW(roster->free_indexes, roster->free_index_capacity, roster->index_count + 1) ||
	    !GROW(roster->tracked, roster->tracked_capacity, roster->tracked_count + 1))
		return NULL;
	life->slot = slot;
	life->row = NO_ROW;
	life->last_seq = UINT64_MAX;
	life->own = counts_new(roster->event_count);
	return life->own ? TAKE(life) : NULL;
}

static void enrol(struct roster *roster, struct life *life)
{
	life->index = roster->free_index_count ? roster->free_indexes[--roster->free_index_count]
					       : (uint32_t)roster->index_count++;
	life->serial = ++roster->serials;
	roster->by_index[life->index] = roster->by_slot[life->slot] = life;
}

static int add(struct roster *roster, const struct change *change, uint64_t seq)
{
	CLEANUP(life_free) struct life *life = life_new(roster, change->slot);

	if (!life)
		return -ENOMEM;
	life->id = change->id;
	life->first_seq = seq;
	life->parent = change->slot == SLOT_ROOT ? NULL : roster->by_slot[change->parent_slot];
	life->place =
		place_get(&roster->places, life->parent ? life->parent->place : NULL, change->name);
	if (!life->place)
		return -ENOMEM;
	place_enter(life->place);
	enrol(roster, life);
	roster->tracked[roster->tracked_count++] = TAKE(life);
	return 0;
}

/* Its series goes with it: the path that it leaves is forgotten at once. */
static int move(struct roster *roster, struct life *life, const char *name)
{
	struct place *place = place_get(&roster->places, life->parent->place, name);

	if (!place)
		return -ENOMEM;
	if (place != life->place)
		place_clear(life->place);
	if (life->last_seq == UINT64_MAX) {
		place_enter(place);
		place_leave(life->place, 0);
	} else {
		roster->ended_bytes += 2 * (place->path_length - life->place->path_length);
	}
	place_unref(life->place);
	life->place = place;
	return 0;
}

static int follow_ancestor(struct roster *roster, struct life *life, const struct life *moved)
{
	const struct life *above = life->parent;
	auto_free char *name = NULL;

	while (above && above != moved)
		above = above->parent;
	if (!above)
		return 0;
	name = strdup(place_name(life->place));
	return name ? unescape_name(name) ?: move(roster, life, name) : -ENOMEM;
}

/* Old intervals show the new name too. */
static int rename_life(struct roster *roster, struct life *moved, const char *name)
{
	struct life *ended = roster->ended ? roster->ended->prev : NULL;
	int r = move(roster, moved, name);

	roster->sorted_count = 0;
	for (size_t i = 0; r == 0 && i < roster->tracked_count; i++)
		r = follow_ancestor(roster, roster->tracked[i], moved);
	for (; r == 0 && ended; ended = ended == roster->ended ? NULL : ended->prev)
		r = follow_ancestor(roster, ended, moved);
	return r;
}

static void set_folded(struct roster *roster, struct life *life, uint32_t folded)
{
	roster->folding_count += (size_t)(folded > 0) - (life->folded > 0);
	life->folded = folded;
}

static int prepare_to_carry(const struct roster *roster, struct place *place)
{
	if (!place->carried)
		place->carried = counts_new(roster->event_count);
	return place->carried ? 0 : -ENOMEM;
}

static int apply(struct roster *roster, const struct change *change, uint64_t seq)
{
	switch (change->kind) {
	case CHANGE_ADDED:
		return add(roster, change, seq);
	case CHANGE_RENAMED:
		return rename_life(roster, roster->by_slot[change->slot], change->name);
	case CHANGE_FOLDED:
		set_folded(roster, roster->by_slot[change->slot], change->folded);
		return 0;
	default:
		return prepare_to_carry(roster, roster->by_slot[change->slot]->place);
	}
}

int roster_begin_interval(struct roster *roster, struct interval *interval, uint64_t seq)
{
	for (; interval->changes_applied < interval->change_count; interval->changes_applied++)
		if (apply(roster, &interval->changes[interval->changes_applied], seq) < 0)
			return -ENOMEM;
	return 0;
}

static void end(struct roster *roster, struct life *life, uint64_t seq, uint64_t clock_ns)
{
	for (size_t i = 0; i < roster->event_count; i++) {
		life->parent->own[i] = count_add(life->parent->own[i], life->own[i]);
		life->place->carried[i] = count_add(life->place->carried[i], life->own[i]);
	}
	place_leave(life->place, clock_ns);
	set_folded(roster, life, 0);
	life->last_seq = seq;
	DL_APPEND(roster->ended, life);
	roster->ended_bytes += life_bytes(life);
}

static void compact_tracked(struct roster *roster)
{
	size_t kept = 0, sorted = 0;

	for (size_t i = 0; i < roster->tracked_count; i++) {
		if (roster->tracked[i]->last_seq != UINT64_MAX)
			continue;
		roster->tracked[kept++] = roster->tracked[i];
		sorted += i < roster->sorted_count;
	}
	roster->tracked_count = kept;
	roster->sorted_count = sorted;
}

void roster_end_interval(struct roster *roster, const struct interval *interval, uint64_t seq,
			 uint64_t clock_ns)
{
	bool any = false;

	for (size_t i = 0; i < interval->change_count; i++) {
		const struct change *change = &interval->changes[i];

		if (change->kind != CHANGE_REMOVED && change->kind != CHANGE_DROPPED)
			continue;
		roster->by_slot[change->slot]->removed = change->kind == CHANGE_REMOVED;
		end(roster, roster->by_slot[change->slot], seq, clock_ns);
		any = true;
	}
	if (any)
		compact_tracked(roster);
}

void roster_forget(struct roster *roster, uint64_t seq)
{
	struct life *life, *next;

	DL_FOREACH_SAFE(roster->ended, life, next) {
		if (life->last_seq >= seq)
			return;
		DL_DELETE(roster->ended, life);
		roster->ended_bytes -= life_bytes(life);
		roster->by_index[life->index] = NULL;
		roster->free_indexes[roster->free_index_count++] = life->index;
		life_free(life);
	}
}

/* Makes room for `count` events, or, given `source`, moves the counts into that room. */
static bool rearrange(uint64_t **counts, size_t old_count, const int *source, size_t count)
{
	size_t capacity = old_count;
	uint64_t old[EVENTS_MAX];

	if (!source)
		return GROW(*counts, capacity, count);
	memcpy(old, *counts, old_count * sizeof(old[0]));
	for (size_t i = 0; i < count; i++)
		(*counts)[i] = source[i] < 0 ? 0 : old[source[i]];
	return true;
}

static bool rearrange_all(struct roster *roster, const int *source, size_t count)
{
	struct place *place, *next;

	for (size_t i = 0; i < roster->index_count; i++)
		if (roster->by_index[i] &&
		    !rearrange(&roster->by_index[i]->own, roster->event_count, source, count))
			return false;
	HASH_ITER(hh, roster->places.by_path, place, next)
		if (place->carried &&
		    !rearrange(&place->carried, roster->event_count, source, count))
			return false;
	return true;
}

int roster_set_events(struct roster *roster, const int *source, size_t count)
{
	if (!rearrange_all(roster, NULL, count))
		return -ENOMEM;
	rearrange_all(roster, source, count);
	roster->event_count = count;
	return 0;
}

void roster_clear_totals(struct roster *roster)
{
	int nowhere[EVENTS_MAX];

	memset(nowhere, -1, sizeof(nowhere));
	rearrange_all(roster, nowhere, roster->event_count);
}

static int in_row_order(const void *left, const void *right)
{
	const struct life *a = *(struct life *const *)left, *b = *(struct life *const *)right;
	int deeper = (int)a->place->depth - (int)b->place->depth;

	for (int i = deeper; i > 0; i--)
		a = a->parent;
	for (int i = deeper; i < 0; i++)
		b = b->parent;
	if (a == b)
		return deeper;
	while (a->parent != b->parent) {
		a = a->parent;
		b = b->parent;
	}
	return strcmp(place_name(a->place), place_name(b->place)) ?: a->serial < b->serial ? -1 : 1;
}

/* Sorts lives of which the first `sorted` are in order already. */
static int finish_sort(struct life **lives, size_t sorted, size_t count)
{
	size_t rest = count - sorted;
	auto_free struct life **tail = NULL;

	if (rest == 0)
		return 0;
	tail = calloc(rest, sizeof(struct life *));
	if (!tail)
		return -ENOMEM;
	memcpy(tail, lives + sorted, rest * sizeof(struct life *));
	qsort(tail, rest, sizeof(struct life *), in_row_order);
	while (rest > 0)
		lives[--count] = sorted && in_row_order(&lives[sorted - 1], &tail[rest - 1]) > 0
					 ? lives[--sorted]
					 : tail[--rest];
	return 0;
}

struct life **roster_list(struct roster *roster, uint64_t first, uint64_t last, size_t *count)
{
	struct life *ended = roster->ended ? roster->ended->prev : NULL;
	auto_free struct life **lives = NULL;
	size_t capacity = 0, found = 0, sorted;

	if (finish_sort(roster->tracked, roster->sorted_count, roster->tracked_count) < 0 ||
	    !GROW(lives, capacity, roster->tracked_count + 1))
		return NULL;
	roster->sorted_count = roster->tracked_count;
	for (size_t i = 0; i < roster->tracked_count; i++)
		if (roster->tracked[i]->first_seq <= last)
			lives[found++] = roster->tracked[i];

	sorted = found;
	for (; ended && ended->last_seq >= first;
	     ended = ended == roster->ended ? NULL : ended->prev) {
		if (ended->first_seq > last)
			continue;
		if (!GROW(lives, capacity, found + 1))
			return NULL;
		lives[found++] = ended;
	}
	if (finish_sort(lives, sorted, found) < 0)
		return NULL;
	*count = found;
	return TAKE(lives);
}

int roster_init(struct roster *roster)
{
	for (uint32_t slot = 0; slot < SLOT_ROOT; slot++) {
		struct life *life = life_new(roster, slot);

		if (!life)
			return -ENOMEM;
		enrol(roster, life);
	}
	return 0;
}

void roster_release(struct roster *roster)
{
	place_table_expire(&roster->places, 0, 0);
	for (size_t i = 0; i < roster->index_count; i++)
		life_free(roster->by_index[i]);
	free(roster->by_index);
	free(roster->by_slot);
	free(roster->free_indexes);
	free(roster->tracked);
}
