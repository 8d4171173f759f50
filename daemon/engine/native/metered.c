/* SPDX-License-Identifier: MIT */
#include "engine/native/metered.h"

#include "base/log.h"
#include "counters/budget.h"
#include "discovery/scan.h"

struct meter *metered_find(const struct node *node, unsigned cpu)
{
	struct meter *meters = node->userdata;

	return meters && meters[cpu].accounts ? &meters[cpu] : NULL;
}

struct meter *metered_above(const struct metered *metered, const struct node *node, unsigned cpu)
{
	while ((node = node->parent))
		if (metered_find(node, cpu))
			return metered_find(node, cpu);
	return &metered->system[cpu];
}

void metered_release(struct metered *metered, struct node *node)
{
	struct meter *meters = TAKE(node->userdata);

	if (!meters)
		return;
	for (unsigned cpu = 0; cpu < metered->cpu_limit; cpu++) {
		meter_bequeath(&meters[cpu], metered_above(metered, node, cpu));
		meter_close(&meters[cpu]);
	}
	free(meters);
	metered->count--;
}

/* Opens or updates its counters on the armed CPUs from `first` to before `end`. */
static int open_meters(struct metered *metered, struct node *node, unsigned first, unsigned end,
		       struct error *error)
{
	const struct engine_context *context = metered->context;
	auto_close int fd = cgroup_open_node(context->root, node);
	struct meter *meters = node->userdata;
	int r = 0;

	if (fd < 0)
		return error_set(error, fd, "cannot open its directory: %s", strerror(-fd));
	if (!meters) {
		meters = node->userdata = calloc(metered->cpu_limit, sizeof(*meters));
		if (!meters)
			return error_no_memory(error);
		metered->count++;
	}
	for (unsigned cpu = first; r == 0 && cpu < end; cpu++) {
		if (metered->specs[cpu])
			r = meter_update(&meters[cpu], metered->specs[cpu], cpu, fd,
					 &context->opener, error);
		/* The CPU has gone offline, which the next tick will find. */
		if (r == -ENODEV) {
			meter_close(&meters[cpu]);
			r = 0;
		}
	}
	return r;
}

static bool try_open(struct metered *metered, struct node *node, unsigned first, unsigned end)
{
	struct error error;
	int r = open_meters(metered, node, first, end, &error);

	if (r < 0 && r != -ENOENT && metered->refusals++ == 0)
		log_warning("the cgroup %s is counted with its parent: %s", node->name, error.text);
	return r == 0;
}

bool metered_admit(struct metered *metered, struct node *node)
{
	if (metered->count >= metered->most)
		return false;
	if (try_open(metered, node, 0, metered->cpu_limit))
		return true;
	metered_release(metered, node);
	return false;
}

static bool is_tracked(const struct node *node)
{
	return node->slot && !node->dropping;
}

/* Its counts are its parent's from here on. The tree wants the children given up first. */
static void give_up(struct metered *metered, struct node *top)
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
		metered_release(metered, node);
		tree_drop(metered->context->tree, node);
		node = node->parent;
	}
}

static int deepest_first(const void *a, const void *b)
{
	const struct node *x = *(struct node *const *)a, *y = *(struct node *const *)b;

	if (x->depth != y->depth)
		return x->depth > y->depth ? -1 : 1;
	return (x->id < y->id) - (x->id > y->id);
}

/* Gives up cgroups that are deeper than `depth`, until no more than `most` have counters. */
static void shed(struct metered *metered, size_t most, unsigned depth)
{
	auto_free struct node **nodes = NULL;
	size_t count = 0;

	if (metered->count <= most)
		return;
	nodes = calloc(metered->count, sizeof(struct node *));
	if (!nodes)
		return;
	tree_for_each(node, tree_root(metered->context->tree))
		if (node->userdata && node->depth > depth)
			nodes[count++] = node;
	qsort(nodes, count, sizeof(struct node *), deepest_first);
	for (size_t i = 0; i < count && metered->count > most; i++)
		give_up(metered, nodes[i]);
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

void metered_make_room(struct metered *metered)
{
	struct queue queue = { .front_depth = UINT_MAX };
	size_t removed = 0, given_up = 0;

	tree_for_each(node, tree_root(metered->context->tree)) {
		/* The tree keeps a row that was given up for as long as a child still has one. */
		if (node->parent && node->slot && !node->userdata) {
			give_up(metered, node);
			given_up++;
		}
		removed += node->removed && node->userdata;
		if (!node->slot && !node->removed)
			join(&queue, node);
	}
	metered->left_out = metered->count + given_up >= metered->most ? queue.length : 0;
	shed(metered, count_since(metered->most + removed, queue.front_length), queue.front_depth);
}

/* Plans for every CPU that is online, so that at start no cgroup is taken only to be given up. */
static void plan(struct metered *metered, unsigned armed, const struct event_specs *specs)
{
	struct cpu_list cpus = metered->context->cpus, online;
	uint64_t budget = descriptor_budget(descriptor_limit(), 0, 0, true).counters;
	size_t each = 0;

	if (cpu_list_read("/sys/devices/system/cpu/online", &online, NULL) == 0)
		cpu_list_intersect(&cpus, &online);
	cpu_list_put(&cpus, armed, true);
	cpu_list_for_each(cpu, &cpus)
		for (size_t i = 0; i < specs->count; i++)
			each += counter_part(&specs->specs[i], cpu) >= 0;

	metered->descriptors_each = each;
	/* The system has counters too, and a clock on each CPU. */
	metered->most = count_since(budget, each + cpu_list_count(&cpus)) / MAX(each, 1);
}

int metered_arm(struct metered *metered, unsigned cpu, const struct event_specs *specs,
		struct error *error)
{
	const struct cgroup_root *root = metered->context->root;
	struct node *top = tree_root(metered->context->tree);
	int r = 0;

	metered->specs[cpu] = specs;
	plan(metered, cpu, specs);
	shed(metered, metered->most, 0);
	if (root->id != TOP_CGROUP_ID)
		r = open_meters(metered, top, cpu, cpu + 1, error);
	if (r < 0) {
		error_prepend(error, "%s: ", root->path);
		return r;
	}
	tree_for_each(node, top)
		if (node != top && node->userdata && !try_open(metered, node, cpu, cpu + 1))
			give_up(metered, node);
	return 0;
}

void metered_disarm(struct metered *metered, unsigned cpu)
{
	metered->specs[cpu] = NULL;
	tree_for_each(node, tree_root(metered->context->tree))
		if (metered_find(node, cpu))
			meter_close(metered_find(node, cpu));
}
