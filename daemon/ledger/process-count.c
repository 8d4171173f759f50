/* SPDX-License-Identifier: MIT */
#include "ledger/process-count.h"

#include <errno.h>

#include "common/escape.h"

/* Names arrive for every process on the machine, and only some are in the subtree. */
#define NAMES_MAX (8 * COUNTED_PROCESSES_MAX)

struct process_entry {
	uint64_t process;
	pid_t ppid;
	char comm[16];
	uint64_t cgroup_id;
	char *cgroup;		    /* where it last ran */
	struct estimate *estimates; /* NULL until it has run in the subtree */
	UT_hash_handle hh;
};

struct process_count {
	uint64_t top_id;
	struct event_set *events;
	struct process_entry *entries;
	size_t counted;
	struct estimate system[EVENTS_MAX], subtree[EVENTS_MAX];
	int failure;
	struct process_count *prev, *next;
};

static struct node *find_path(struct tree *tree, char *path)
{
	struct node *node = tree_root(tree);
	const char *name;

	while (node && (name = strsep(&path, "/")))
		if (name[0])
			node = tree_child(tree, node, name);
	return node;
}

int process_count_begin(struct process_counts *process_counts, struct tree *tree, const char *path,
			struct event_set *events, struct process_count **result)
{
	auto_free struct process_count *process_count = calloc(1, sizeof(*process_count));
	auto_free char *copy = strdup(path);
	const struct node *top;

	if (!process_count || !copy)
		return -ENOMEM;
	if (process_counts->count == PROCESS_COUNTS_MAX)
		return -EBUSY;
	top = unescape_name(copy) == 0 ? find_path(tree, copy) : NULL;
	if (!top)
		return -ENOENT;
	process_count->top_id = top->id;
	process_count->events = event_set_ref(events);
	DL_APPEND(process_counts->running, process_count);
	process_counts->count++;
	*result = TAKE(process_count);
	return 0;
}

static struct process_entry *get_entry(struct process_count *process_count, uint64_t process)
{
	auto_free struct process_entry *fresh = NULL;
	struct process_entry *known;

	HASH_FIND(hh, process_count->entries, &process, sizeof(process), known);
	if (known || process_count->failure)
		return known;
	process_count->failure = HASH_COUNT(process_count->entries) < NAMES_MAX ? -ENOMEM : -E2BIG;
	fresh = process_count->failure == -ENOMEM ? calloc(1, sizeof(*fresh)) : NULL;
	if (!fresh)
		return NULL;
	fresh->process = process;
	HASH_ADD(hh, process_count->entries, process, sizeof(process), fresh);
	if (!fresh->hh.tbl)
		return NULL;
	process_count->failure = 0;
	return TAKE(fresh);
}

void process_counts_name(struct process_counts *process_counts, uint64_t process, pid_t ppid,
			 const char *comm)
{
	struct process_count *process_count;

	DL_FOREACH(process_counts->running, process_count) {
		struct process_entry *entry = get_entry(process_count, process);

		if (!entry)
			continue;
		entry->ppid = ppid;
		snprintf(entry->comm, sizeof(entry->comm), "%s", comm);
	}
}

static char *printed_path(const struct node *node)
{
	auto_free char *path = malloc(node->path_length + 1);
	char *printed = path ? malloc(ESCAPED_SIZE(node->path_length + 1)) : NULL;

	if (!printed)
		return NULL;
	path[node->path_length] = '\0';
	for (; node->parent; node = node->parent) {
		path[node->parent->path_length] = '/';
		memcpy(path + node->parent->path_length + 1, node->name,
		       node->path_length - node->parent->path_length - 1);
	}
	escape_name(path[0] ? path : "/", printed);
	return printed;
}

static void add_readings(const struct process_count *process_count, struct estimate *estimates,
			 const struct charge *charge)
{
	for (size_t i = 0; i < process_count->events->count; i++)
		estimate_add(&estimates[i], &charge->readings[i]);
}

static void charge_entry(struct process_count *process_count, const struct charge *charge,
			 const struct node *node)
{
	struct process_entry *entry = get_entry(process_count, charge->process);

	if (entry && !entry->estimates && ++process_count->counted > COUNTED_PROCESSES_MAX)
		process_count->failure = -E2BIG;
	if (!entry || process_count->failure)
		return;
	if (!entry->estimates)
		entry->estimates = calloc(process_count->events->count, sizeof(struct estimate));
	if (entry->cgroup_id != node->id) {
		free(entry->cgroup);
		entry->cgroup = printed_path(node);
		entry->cgroup_id = node->id;
	}
	if (entry->estimates && entry->cgroup)
		add_readings(process_count, entry->estimates, charge);
	else
		process_count->failure = -ENOMEM;
}

void process_counts_observer(void *userdata, const struct charge *charge, const struct node *node)
{
	const struct process_counts *process_counts = userdata;
	struct process_count *process_count;

	DL_FOREACH(process_counts->running, process_count) {
		const struct node *above = node;

		add_readings(process_count, process_count->system, charge);
		while (above && above->id != process_count->top_id)
			above = above->parent;
		if (!above)
			continue;
		add_readings(process_count, process_count->subtree, charge);
		if (charge->process)
			charge_entry(process_count, charge, node);
	}
}

static int add_row(struct process_table *table, struct process_entry *entry)
{
	struct amount *delta = calloc(table->events->count, sizeof(*delta));
	struct process *process;

	if (!delta || !GROW(table->processes, table->capacity, table->count + 1)) {
		free(delta);
		return -ENOMEM;
	}
	for (size_t i = 0; i < table->events->count; i++)
		delta[i] = estimate_finish(&entry->estimates[i]);
	process = &table->processes[table->count++];
	*process = (struct process){
		.pid = (pid_t)(uint32_t)entry->process,
		.ppid = entry->ppid,
		.exited = true,
		.cgroup = TAKE(entry->cgroup),
		.delta = delta,
	};
	memcpy(process->comm, entry->comm, sizeof(entry->comm));
	return 0;
}

static int by_pid(const struct process_entry *a, const struct process_entry *b)
{
	return ((uint32_t)a->process > (uint32_t)b->process) -
	       ((uint32_t)a->process < (uint32_t)b->process);
}

static int tabulate(struct process_count *process_count, struct process_table **result)
{
	CLEANUP(process_table_free) struct process_table *table = calloc(1, sizeof(*table));

	if (!table)
		return -ENOMEM;
	table->events = event_set_ref(process_count->events);
	for (size_t i = 0; i < process_count->events->count; i++) {
		table->system[i] = estimate_finish(&process_count->system[i]);
		table->subtree[i] = estimate_finish(&process_count->subtree[i]);
	}
	/* The sort is stable, so of two that had one pid, the later comes last. */
	HASH_SORT(process_count->entries, by_pid);
	for (struct process_entry *entry = process_count->entries; entry; entry = entry->hh.next)
		if (entry->estimates && add_row(table, entry) < 0)
			return -ENOMEM;
	*result = TAKE(table);
	return 0;
}

int process_count_end(struct process_counts *process_counts, struct process_count *process_count,
		      struct process_table **table)
{
	int r = process_count->failure ?: tabulate(process_count, table);
	struct process_entry *entry = process_count->entries, *next;

	HASH_CLEAR(hh, process_count->entries);
	for (; entry; entry = next) {
		next = entry->hh.next;
		free(entry->cgroup);
		free(entry->estimates);
		free(entry);
	}
	DL_DELETE(process_counts->running, process_count);
	process_counts->count--;
	event_set_unref(process_count->events);
	free(process_count);
	return r;
}

int process_count_merge(struct process_table *counted, struct process_table *listed)
{
	struct process *merged = calloc(counted->count + listed->count + 1, sizeof(*merged));
	size_t count = 0, next = 0;

	if (!merged)
		return -ENOMEM;
	for (size_t i = 0; i < listed->count; i++) {
		struct process *live = &listed->processes[i];

		while (next < counted->count && counted->processes[next].pid <= live->pid)
			merged[count++] = counted->processes[next++];
		if (count > 0 && merged[count - 1].pid == live->pid) {
			live->delta = merged[--count].delta;
			free(merged[count].cgroup);
		}
		merged[count++] = *live;
	}
	while (next < counted->count)
		merged[count++] = counted->processes[next++];
	free(counted->processes);
	counted->processes = merged;
	counted->count = counted->capacity = count;
	listed->count = 0;
	return 0;
}
