/* SPDX-License-Identifier: MIT */
#include "engine/native/cgroup-counters.h"

#include "base/log.h"
#include "counters/budget.h"
#include "counters/probe.h"
#include "discovery/scan.h"

struct cpu_counters *cgroup_counters_find(const struct node *node, unsigned cpu)
{
	struct cpu_counters *by_cpu = node->userdata;

	return by_cpu && by_cpu[cpu].events ? &by_cpu[cpu] : NULL;
}

struct cpu_counters *cgroup_counters_above(const struct cgroup_counters *cgroups,
					   const struct node *node, unsigned cpu)
{
	while ((node = node->parent))
		if (cgroup_counters_find(node, cpu))
			return cgroup_counters_find(node, cpu);
	return &cgroups->system[cpu];
}

void cgroup_counters_release(struct cgroup_counters *cgroups, struct node *node)
{
	struct cpu_counters *by_cpu = TAKE(node->userdata);

	if (!by_cpu)
		return;
	for (unsigned cpu = 0; cpu < cgroups->cpu_limit; cpu++) {
		cpu_counters_pass_on_debts(&by_cpu[cpu], cgroup_counters_above(cgroups, node, cpu));
		cpu_counters_close(&by_cpu[cpu]);
	}
	free(by_cpu);
	cgroups->count--;
}

/* Opens or updates its counters on the armed CPUs from `first` to before `end`. */
static int open_counters(struct cgroup_counters *cgroups, struct node *node, unsigned first,
			 unsigned end, struct error *error)
{
	const struct engine_context *context = cgroups->context;
	auto_close int fd = cgroup_open_node(context->root, node);
	struct cpu_counters *by_cpu = node->userdata;
	int r = 0;

	if (fd < 0)
		return error_set(error, fd, "cannot open its directory: %s", strerror(-fd));
	if (!by_cpu) {
		by_cpu = node->userdata = calloc(cgroups->cpu_limit, sizeof(*by_cpu));
		if (!by_cpu)
			return error_no_memory(error);
		cgroups->count++;
	}
	for (unsigned cpu = first; r == 0 && cpu < end; cpu++) {
		const struct event_specs *specs = cgroups->system[cpu].set.specs;

		if (specs)
			r = cpu_counters_update(&by_cpu[cpu], specs, cpu, fd, &context->opener,
						error);
		/* The CPU has gone offline, which the next tick will find. */
		if (r == -ENODEV) {
			cpu_counters_close(&by_cpu[cpu]);
			r = 0;
		}
	}
	return r;
}

static bool try_open(struct cgroup_counters *cgroups, struct node *node, unsigned first,
		     unsigned end)
{
	struct error error;
	int r = open_counters(cgroups, node, first, end, &error);

	if (r < 0 && r != -ENOENT && cgroups->open_failures++ == 0)
		log_warning("the cgroup %s is counted with its parent: %s", node->name, error.text);
	return r == 0;
}

bool cgroup_counters_admit(struct cgroup_counters *cgroups, struct node *node)
{
	if (cgroups->count >= cgroups->most)
		return false;
	if (try_open(cgroups, node, 0, cgroups->cpu_limit))
		return true;
	cgroup_counters_release(cgroups, node);
	return false;
}

static bool is_tracked(const struct node *node)
{
	return node->slot && !node->dropping;
}

/* Its counts are its parent's from here on. The tree wants the children given up first. */
static void give_up(struct cgroup_counters *cgroups, struct node *top)
{
	struct node *node = top, *child;

	while (is_tracked(top)) {
		DL_FOREACH(node->children, child)
			if (is_tracked(child))
				break;
		if (child) {
			node = child;
			continue;
		}
		cgroup_counters_release(cgroups, node);
		tree_drop(cgroups->context->tree, node);
		node = node->parent;
	}
}

/* Gives up cgroups that are deeper than `depth`, until no more than `most` have counters. */
static void shed(struct cgroup_counters *cgroups, size_t most, unsigned depth)
{
	auto_free struct node **nodes = NULL;
	size_t count = 0;

	if (cgroups->count <= most)
		return;
	nodes = calloc(cgroups->count, sizeof(struct node *));
	if (!nodes)
		return;
	tree_for_each(node, tree_root(cgroups->context->tree))
		if (node->userdata && node->depth > depth)
			nodes[count++] = node;
	qsort(nodes, count, sizeof(struct node *), tree_shallowest_first);
	while (count > 0 && cgroups->count > most)
		give_up(cgroups, nodes[--count]);
}

/* The cgroups that have no counters. */
struct queue {
	size_t length;
	unsigned front_depth; /* the least */
	size_t front_length;  /* how many have that depth */
};

static void join(struct queue *queue, const struct node *node)
{
	queue->length++;
	if (node->depth < queue->front_depth)
		*queue = (struct queue){ queue->length, node->depth, 0 };
	queue->front_length += node->depth == queue->front_depth;
}

void cgroup_counters_make_room(struct cgroup_counters *cgroups)
{
	struct queue queue = { .front_depth = UINT_MAX };
	size_t removed = 0, given_up = 0;

	tree_for_each(node, tree_root(cgroups->context->tree)) {
		/* The tree keeps a row that was given up for as long as a child still has one. */
		if (node->parent && node->slot && !node->userdata) {
			give_up(cgroups, node);
			given_up++;
		}
		removed += node->removed && node->userdata;
		if (!node->slot && !node->removed)
			join(&queue, node);
	}
	cgroups->left_out = cgroups->count + given_up >= cgroups->most ? queue.length : 0;
	shed(cgroups, count_since(cgroups->most + removed, queue.front_length), queue.front_depth);
}

/* Plans for every CPU that is online, so that at start no cgroup is taken only to be given up. */
static void plan(struct cgroup_counters *cgroups, unsigned armed, const struct event_specs *specs)
{
	struct cpu_list cpus = cgroups->context->cpus, online;
	uint64_t budget = descriptor_budget(descriptor_limit(), 0, 0, true).counters;
	size_t each = 0;

	if (cpus_online(&cpus, &online, NULL) == 0)
		cpus = online;
	cpu_list_put(&cpus, armed, true);
	cpu_list_for_each(cpu, &cpus)
		for (size_t i = 0; i < specs->count; i++)
			each += counter_part(&specs->specs[i], cpu) >= 0;

	cgroups->descriptors_each = each;
	/* The system has counters too, and a clock on each CPU. */
	cgroups->most = count_since(budget, each + cpu_list_count(&cpus)) / MAX(each, 1);
}

int cgroup_counters_arm(struct cgroup_counters *cgroups, unsigned cpu,
			const struct event_specs *specs, struct error *error)
{
	const struct cgroup_root *root = cgroups->context->root;
	struct node *top = tree_root(cgroups->context->tree);
	int r = 0;

	plan(cgroups, cpu, specs);
	shed(cgroups, cgroups->most, 0);
	/* The top of a hierarchy needs no counters: those of the system are its own. */
	if (root->id != TOP_CGROUP_ID)
		r = open_counters(cgroups, top, cpu, cpu + 1, error);
	if (r < 0) {
		error_prepend(error, "%s: ", root->path);
		return r;
	}
	tree_for_each(node, top)
		if (node != top && node->userdata && !try_open(cgroups, node, cpu, cpu + 1))
			give_up(cgroups, node);
	return 0;
}

void cgroup_counters_disarm(struct cgroup_counters *cgroups, unsigned cpu)
{
	tree_for_each(node, tree_root(cgroups->context->tree))
		if (cgroup_counters_find(node, cpu))
			cpu_counters_close(cgroup_counters_find(node, cpu));
}
