/* SPDX-License-Identifier: MIT */
#include "model/process-sums.h"

#include "model/amount.h"

#define SUM_FREE_COST 300

static struct process_sum *find(struct process_sum *table, const struct process_key *key)
{
	struct process_sum *sum;

	HASH_FIND(hh, table, key, sizeof(*key), sum);
	return sum;
}

static int add(struct process_sum **table, const struct process_sum *part)
{
	struct process_sum *known = find(*table, &part->key);
	auto_free struct process_sum *fresh = NULL;

	if (known) {
		known->ns = count_add(known->ns, part->ns);
		known->exits = count_add(known->exits, part->exits);
		return 0;
	}
	if (HASH_COUNT(*table) >= 2 * PROCESS_SUMS_MAX)
		return 0;
	fresh = malloc(sizeof(*fresh));
	if (!fresh)
		return -ENOMEM;
	memcpy(fresh, part, sizeof(*fresh));
	HASH_ADD(hh, *table, key, sizeof(fresh->key), fresh);
	if (!fresh->hh.tbl)
		return -ENOMEM;
	cgroup_path_ref(TAKE(fresh)->key.path);
	return 0;
}

int process_sums_gather(struct process_sum **table, const struct process_sum *sum)
{
	struct process_sum gathered;

	memcpy(&gathered, sum, sizeof(gathered));
	gathered.key.pid = gathered.key.start_ns = gathered.ppid = 0;
	return add(table, &gathered);
}

int process_sums_add(struct process_sum **table, struct cgroup_path *path,
		     const struct process_time *process)
{
	struct process_sum part;

	memset(&part, 0, sizeof(part)); /* any padding is part of the key */
	part.key.path = path;
	part.key.pid = process->pid;
	part.key.start_ns = process->start_ns;
	memcpy(part.key.comm, process->comm, COMM_SIZE);
	part.ppid = process->ppid;
	part.exits = process->exits;
	part.ns = process->ns;
	if (HASH_COUNT(*table) >= PROCESS_SUMS_MAX && !find(*table, &part.key))
		return process_sums_gather(table, &part);
	return add(table, &part);
}

int process_sums_release(struct process_sum **table, int64_t *budget)
{
	struct process_sum *sum, *next;

	HASH_ITER(hh, *table, sum, next) {
		if (!budget_spend(budget, SUM_FREE_COST))
			return -EAGAIN;
		HASH_DELETE(hh, *table, sum);
		cgroup_path_unref(sum->key.path);
		free(sum);
	}
	return 0;
}
