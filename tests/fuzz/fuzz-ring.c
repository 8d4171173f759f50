/* SPDX-License-Identifier: MIT */
/* The first byte says where in the ring the rest lies. It is read as samples, and as names. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "engine/ring/names.h"
#include "engine/ring/slicer.h"

#define RING_BYTES 2048
#define EVENTS 3
#define CUT 1000

static uint64_t spare[RING_RECORD_WORDS_MAX];

static void add_charge(void *userdata, const struct charge *charge)
{
	uint64_t *sums = userdata;

	for (size_t i = 0; i < EVENTS; i++)
		sums[i] += charge->readings[i].count;
}

/* Whatever the records say, the parts add up to what was read at the cut. */
static void read_samples(struct ring_cursor cursor)
{
	static const uint64_t software[] = { 3, CUT, CUT, 4, 1, CUT, 2, CUT, 3 };
	static const uint64_t hardware[] = { 2, CUT, CUT / 2, 2, 4, CUT, 5 };
	struct group groups[] = {
		{ .id = 1, .member_count = 2, .members = { { .id = 2 }, { .id = 3, .event = 1 } } },
		{ .id = 4, .member_count = 1, .members = { { .id = 5, .event = 2 } } },
	};
	uint64_t sums[EVENTS] = { 0 }, start = cursor.position;
	struct reading readings[EVENTS_MAX];
	struct slicer slicer = {
		.event_count = EVENTS,
		.groups = groups,
		.group_count = ARRAY_SIZE(groups),
		.totals = &(struct sample_totals){ 0 },
		.charge = add_charge,
		.userdata = sums,
	};

	group_set_cut(&groups[0], group_reading_parse(software, ARRAY_SIZE(software)));
	group_set_cut(&groups[1], group_reading_parse(hardware, ARRAY_SIZE(hardware)));
	slicer_begin_cut(&slicer, start + (cursor.end - start) / 2);
	slicer_look(&slicer, &cursor);
	assert(cursor.position >= start && cursor.position <= cursor.end);
	slicer_end_cut(&slicer, 7, readings);
	for (size_t i = 0; i < EVENTS; i++)
		assert(readings[i].count == CUT && sums[i] == CUT);

	slicer_take(&slicer, &cursor);
	assert(cursor.position == cursor.end);
}

/* Whatever the paths are, each cgroup in the tree has a proper name. */
static void read_names(struct ring_cursor cursor)
{
	static char prefix[] = "/top";
	static const struct cgroup_root root = {
		.fd = -1, .id = 2, .version = 2, .global_path = prefix
	};
	static sd_event *loop;
	static struct cgroup_watch *watch;
	CLEANUP(tree_free) struct tree *tree = tree_new(root.id, 8);
	struct names names = { .root = &root, .tree = tree };

	/* One watch for all inputs, since closing an inotify instance takes milliseconds. */
	if (!watch && (sd_event_new(&loop) < 0 ||
		       cgroup_watch_new(loop, &root, tree_new(root.id, 8),
					(struct cgroup_watch_hook){ 0 }, &watch, NULL) < 0))
		abort();
	names.watch = watch;
	names_take(&names, &cursor);
	names_enter(&names);
	tree_for_each(node, tree_root(tree))
		assert(!node->parent || (node->name[0] && !strchr(node->name, '/')));
	names_release(&names);
	cgroup_watch_sync(watch, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free uint64_t *ring = calloc(1, RING_BYTES);
	struct ring_cursor cursor = { .ring = ring, .ring_bytes = RING_BYTES, .spare = spare };

	if (size == 0 || !ring)
		return 0;
	size = MIN(size - 1, RING_BYTES) / sizeof(uint64_t) * sizeof(uint64_t);
	cursor.position = data[0] * sizeof(uint64_t);
	cursor.end = cursor.position + size;
	for (size_t i = 0; i < size; i++)
		((uint8_t *)ring)[(cursor.position + i) % RING_BYTES] = data[1 + i];
	read_samples(cursor);
	read_names(cursor);
	return 0;
}
