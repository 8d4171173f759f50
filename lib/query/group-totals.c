/* SPDX-License-Identifier: MIT */
#include "query/group-totals.h"

#include <malloc.h>

#define COLUMN_COST 10
#define ROW_COST 50
#define GROUP_COST 200

/* It never changes once it is in the list. */
struct tally {
	unsigned references;
	char *key;
	uint64_t seq, time_ns;
	bool repeated; /* it follows another, so a scraper may be relying on it */
	size_t bytes;

	struct event_set *events;
	struct cgroup_path **paths; /* in the order of rows */
	size_t path_count;
	uint64_t *totals; /* by path and event, descendants included */
	struct row_group *groups;

	struct tally *prev, *next;
};

static void tally_unref(struct tally *tally)
{
	if (!tally || --tally->references > 0)
		return;
	while (tally->path_count > 0)
		cgroup_path_unref(tally->paths[--tally->path_count]);
	groups_release(&tally->groups, BUDGET_UNLIMITED);
	event_set_unref(tally->events);
	free(tally->totals);
	free(tally->paths);
	free(tally->key);
	free(tally);
}

static struct tally *find(const struct tallies *tallies, const char *key)
{
	struct tally *tally;

	DL_FOREACH(tallies->list, tally)
		if (streq(tally->key, key))
			return tally;
	return NULL;
}

static void forget(struct tallies *tallies, struct tally *tally)
{
	DL_DELETE(tallies->list, tally);
	tallies->count--;
	tallies->bytes -= tally->bytes;
	tally_unref(tally);
}

void tallies_clear(struct tallies *tallies)
{
	struct tally *tally, *next;

	DL_FOREACH_SAFE(tallies->list, tally, next)
		forget(tallies, tally);
}

static bool has_room(const struct tallies *tallies, size_t bytes)
{
	return tallies->count == 0 ||
	       (tallies->count < TALLIES_MAX && tallies->bytes + bytes <= TALLIES_MAX_BYTES);
}

/* Those that were asked for only once make way. Those in use do not, even when they grow. */
static int keep(struct tallies *tallies, struct tally *fresh, struct error *error)
{
	struct tally *tally, *next;

	DL_FOREACH_SAFE(tallies->list, tally, next)
		if (streq(tally->key, fresh->key) ||
		    count_since(fresh->time_ns, tally->time_ns) > TALLY_KEPT_NS)
			forget(tallies, tally);
	DL_FOREACH_SAFE(tallies->list, tally, next)
		if (!tally->repeated && !has_room(tallies, fresh->bytes))
			forget(tallies, tally);
	if (!fresh->repeated && !has_room(tallies, fresh->bytes))
		return error_set(
			error, -EBUSY,
			"group_by: totals are being kept for %zu other queries, in %zu MiB; "
			"the limits are %d and %zu MiB, and a query is forgotten an hour "
			"after its last use",
			tallies->count, tallies->bytes >> 20, TALLIES_MAX, TALLIES_MAX_BYTES >> 20);
	fresh->references++;
	DL_APPEND(tallies->list, fresh);
	tallies->count++;
	tallies->bytes += fresh->bytes;
	return 0;
}

static int start(struct group_totals *totals, struct tally *before, const char *key,
		 const struct snapshot *snapshot)
{
	size_t rows = snapshot->row_count, row_size = snapshot->events->count * sizeof(uint64_t);
	struct tally *after = totals->after = malloc(sizeof(*after));

	if (!after)
		return -ENOMEM;
	*after = (struct tally){
		.references = 1,
		.key = strdup(key),
		.seq = snapshot->heading.seq,
		.time_ns = snapshot->heading.time_ns,
		.repeated = before != NULL,
		.bytes = strlen(key) + rows * (sizeof(struct cgroup_path *) + row_size),
		.events = event_set_ref(snapshot->events),
		.paths = reallocarray(NULL, rows, sizeof(struct cgroup_path *)),
		.totals = reallocarray(NULL, rows, row_size),
	};
	totals->increases = reallocarray(NULL, rows, row_size);
	totals->before = before;
	if (before)
		before->references++;
	for (size_t i = 0; i < snapshot->events->count; i++)
		totals->columns[i] = event_set_find_name(before ? before->events : NULL,
							 snapshot->events->events[i].name);
	return after->key && after->paths && after->totals && totals->increases ? 0 : -ENOMEM;
}

/* NULL if the path is new. Paths are asked for in their order. */
static const uint64_t *totals_before(struct group_totals *totals, const struct cgroup_path *path)
{
	const struct tally *before = totals->before;

	for (; before && totals->next_before < before->path_count; totals->next_before++) {
		const struct cgroup_path *known = before->paths[totals->next_before];

		if (known == path)
			return before->totals + totals->next_before++ * before->events->count;
		if (cgroup_path_compare(known, path) > 0)
			break;
	}
	return NULL;
}

/*
 * A subtree's increase is taken out of its parent's, which leaves each row with its own. So they
 * add up to the root's, and what a forgotten path had counted since stays with its parent.
 */
static int split_increase(struct group_totals *totals, const struct row *row, size_t index)
{
	size_t events = totals->after->events->count, depth = row->path->depth;
	const uint64_t *before = totals_before(totals, row->path);
	uint64_t *own = totals->increases + index * events, *parents;

	if (!GROW(totals->latest_at_depth, totals->depth_capacity, depth + 1))
		return -ENOMEM;
	totals->latest_at_depth[depth] = index;
	parents = depth ? totals->increases + totals->latest_at_depth[depth - 1] * events : NULL;
	for (size_t i = 0; i < events; i++) {
		uint64_t last = before && totals->columns[i] >= 0 ? before[totals->columns[i]] : 0;

		/* If it is lower, the path was forgotten meanwhile, and has begun again. */
		own[i] = row->total[i] - (last <= row->total[i] ? last : 0);
		if (parents) {
			own[i] = MIN(own[i], parents[i]);
			parents[i] -= own[i];
		}
	}
	memcpy(totals->after->totals + index * events, row->total, events * sizeof(uint64_t));
	totals->after->paths[totals->after->path_count++] = cgroup_path_ref(row->path);
	return 0;
}

static void grow_group(struct group_totals *totals, const struct snapshot *snapshot,
		       struct row_group *group)
{
	const struct row_group *before =
		totals->before ? group_find_like(totals->before->groups, group) : NULL;
	size_t events = snapshot->events->count;

	for (size_t i = 0; before && i < events; i++)
		if (totals->columns[i] >= 0)
			group->row.total[i] = before->row.total[totals->columns[i]];
	for (size_t i = 0; i < group->member_count; i++)
		counts_add(group->row.total,
			   totals->increases +
				   (size_t)(group->members[i] - snapshot->rows) * events,
			   events);
	totals->after->bytes += malloc_usable_size(group) + malloc_usable_size(group->members);
}

static int add_up(struct group_totals *totals, const struct snapshot *snapshot, int64_t *budget)
{
	int64_t row_cost = ROW_COST + COLUMN_COST * (int64_t)snapshot->events->count;
	const struct tally *after = totals->after;

	while (after->path_count < snapshot->row_count) {
		if (!budget_spend(budget, row_cost))
			return -EAGAIN;
		if (split_increase(totals, &snapshot->rows[after->path_count], after->path_count) <
		    0)
			return -ENOMEM;
	}
	for (struct row_group *group; (group = totals->next_group);
	     totals->next_group = group->hh.next) {
		if (!budget_spend(budget, GROUP_COST + row_cost * (int64_t)group->member_count))
			return -EAGAIN;
		grow_group(totals, snapshot, group);
	}
	return 0;
}

int group_totals_step(struct group_totals *totals, struct tallies *tallies, const char *key,
		      const struct snapshot *snapshot, struct row_group **groups, int64_t *budget,
		      struct error *error)
{
	struct tally *latest = find(tallies, key);
	int r = 0;

	if (!totals->after) {
		r = start(totals, latest, key, snapshot);
		totals->next_group = *groups;
	}
	if (r == 0 && (latest != totals->before || (latest && latest->seq > totals->after->seq)))
		return -ESTALE;
	r = r ?: add_up(totals, snapshot, budget) ?: keep(tallies, totals->after, error);
	if (r == 0)
		totals->after->groups = TAKE(*groups);
	return r;
}

void group_totals_clear(struct group_totals *totals)
{
	tally_unref(totals->before);
	tally_unref(totals->after);
	free(totals->increases);
	free(totals->latest_at_depth);
	*totals = (struct group_totals){ 0 };
}
