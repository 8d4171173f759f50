/* SPDX-License-Identifier: MIT */
#include "core/census.h"

#include <errno.h>

#include "common/escape.h"

/* Names arrive for every process on the machine, and only some are in the subtree. */
#define NAMES_MAX (8 * CENSUS_PROCESSES_MAX)

struct subject {
	uint64_t process;
	pid_t ppid;
	char comm[16];
	uint64_t cgroup_id;
	char *cgroup;		    /* where it last ran */
	struct estimate *estimates; /* NULL until it has run in the subtree */
	UT_hash_handle hh;
};

struct census {
	uint64_t top_id;
	struct event_set *events;
	struct subject *subjects;
	size_t counted;
	struct estimate system[EVENTS_MAX], subtree[EVENTS_MAX];
	int failure;
	struct census *prev, *next;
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

int census_begin(struct censuses *censuses, struct tree *tree, const char *path,
		 struct event_set *events, struct census **result)
{
	auto_free struct census *census = calloc(1, sizeof(*census));
	auto_free char *copy = strdup(path);
	const struct node *top;

	if (!census || !copy)
		return -ENOMEM;
	if (censuses->count == CENSUSES_MAX)
		return -EBUSY;
	top = unescape_name(copy) == 0 ? find_path(tree, copy) : NULL;
	if (!top)
		return -ENOENT;
	census->top_id = top->id;
	census->events = event_set_ref(events);
	DL_APPEND(censuses->running, census);
	censuses->count++;
	*result = TAKE(census);
	return 0;
}

static struct subject *get_subject(struct census *census, uint64_t process)
{
	auto_free struct subject *fresh = NULL;
	struct subject *known;

	HASH_FIND(hh, census->subjects, &process, sizeof(process), known);
	if (known || census->failure)
		return known;
	census->failure = HASH_COUNT(census->subjects) < NAMES_MAX ? -ENOMEM : -E2BIG;
	fresh = census->failure == -ENOMEM ? calloc(1, sizeof(*fresh)) : NULL;
	if (!fresh)
		return NULL;
	fresh->process = process;
	HASH_ADD(hh, census->subjects, process, sizeof(process), fresh);
	if (!fresh->hh.tbl)
		return NULL;
	census->failure = 0;
	return TAKE(fresh);
}

void censuses_name(struct censuses *censuses, uint64_t process, pid_t ppid, const char *comm)
{
	struct census *census;

	DL_FOREACH(censuses->running, census) {
		struct subject *subject = get_subject(census, process);

		if (!subject)
			continue;
		subject->ppid = ppid;
		snprintf(subject->comm, sizeof(subject->comm), "%s", comm);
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

static void add_readings(const struct census *census, struct estimate *estimates,
			 const struct charge *charge)
{
	for (size_t i = 0; i < census->events->count; i++)
		estimate_add(&estimates[i], &charge->readings[i]);
}

static void charge_subject(struct census *census, const struct charge *charge,
			   const struct node *node)
{
	struct subject *subject = get_subject(census, charge->process);

	if (subject && !subject->estimates && ++census->counted > CENSUS_PROCESSES_MAX)
		census->failure = -E2BIG;
	if (!subject || census->failure)
		return;
	if (!subject->estimates)
		subject->estimates = calloc(census->events->count, sizeof(struct estimate));
	if (subject->cgroup_id != node->id) {
		free(subject->cgroup);
		subject->cgroup = printed_path(node);
		subject->cgroup_id = node->id;
	}
	if (subject->estimates && subject->cgroup)
		add_readings(census, subject->estimates, charge);
	else
		census->failure = -ENOMEM;
}

void censuses_witness(void *userdata, const struct charge *charge, const struct node *node)
{
	const struct censuses *censuses = userdata;
	struct census *census;

	DL_FOREACH(censuses->running, census) {
		const struct node *above = node;

		add_readings(census, census->system, charge);
		while (above && above->id != census->top_id)
			above = above->parent;
		if (!above)
			continue;
		add_readings(census, census->subtree, charge);
		if (charge->process)
			charge_subject(census, charge, node);
	}
}

static int add_row(struct process_table *table, struct subject *subject)
{
	struct amount *delta = calloc(table->events->count, sizeof(*delta));
	struct process *process;

	if (!delta || !GROW(table->processes, table->capacity, table->count + 1)) {
		free(delta);
		return -ENOMEM;
	}
	for (size_t i = 0; i < table->events->count; i++)
		delta[i] = estimate_finish(&subject->estimates[i]);
	process = &table->processes[table->count++];
	*process = (struct process){
		.pid = (pid_t)(uint32_t)subject->process,
		.ppid = subject->ppid,
		.exited = true,
		.cgroup = TAKE(subject->cgroup),
		.delta = delta,
	};
	memcpy(process->comm, subject->comm, sizeof(subject->comm));
	return 0;
}

static int by_pid(const struct subject *a, const struct subject *b)
{
	return ((uint32_t)a->process > (uint32_t)b->process) -
	       ((uint32_t)a->process < (uint32_t)b->process);
}

static int tabulate(struct census *census, struct process_table **result)
{
	CLEANUP(process_table_free) struct process_table *table = calloc(1, sizeof(*table));

	if (!table)
		return -ENOMEM;
	table->events = event_set_ref(census->events);
	for (size_t i = 0; i < census->events->count; i++) {
		table->system[i] = estimate_finish(&census->system[i]);
		table->subtree[i] = estimate_finish(&census->subtree[i]);
	}
	/* The sort is stable, so of two that had one pid, the later comes last. */
	HASH_SORT(census->subjects, by_pid);
	for (struct subject *subject = census->subjects; subject; subject = subject->hh.next)
		if (subject->estimates && add_row(table, subject) < 0)
			return -ENOMEM;
	*result = TAKE(table);
	return 0;
}

int census_end(struct censuses *censuses, struct census *census, struct process_table **table)
{
	int r = census->failure ?: tabulate(census, table);
	struct subject *subject = census->subjects, *next;

	HASH_CLEAR(hh, census->subjects);
	for (; subject; subject = next) {
		next = subject->hh.next;
		free(subject->cgroup);
		free(subject->estimates);
		free(subject);
	}
	DL_DELETE(censuses->running, census);
	censuses->count--;
	event_set_unref(census->events);
	free(census);
	return r;
}

int census_merge(struct process_table *counted, struct process_table *listed)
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
