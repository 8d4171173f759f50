/* SPDX-License-Identifier: MIT */
/*
 * Records made-up intervals of a Kubernetes node through the daemon's own history, feed and writer.
 *
 * usage: make-archive DIRECTORY PODS HOURS MEBIBYTES four|defaults
 *
 * The last interval ends at the last full hour. Each pod is a cgroup with three containers in it.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>

#include "archive/feed.h"
#include "archive/writer.h"

#define CGROUPS_IN_POD 4
#define FIRST_POD (SLOT_ROOT + 2)
#define CPUS 16
#define BUSIEST 20

/* The writer is given so many intervals at once. That changes nothing in a packed block. */
#define BATCH 30

enum {
	CLOCK,
	SWITCHES,
	FAULTS,
	MOVES,
	FOUR,
	WAIT = FOUR,
	THROTTLED,
	IO,
	LONG_WAITS,
	DEFAULTS
};

struct node {
	uint32_t slots;
	uint64_t time_ns;
	struct event_set *events;
	struct history *history;
};

static void *need(void *memory)
{
	if (!memory)
		errx(1, "out of memory");
	return memory;
}

static uint64_t below(uint64_t bound)
{
	static unsigned short seed[3];

	return (uint64_t)nrand48(seed) % bound;
}

static struct event_set *make_events(size_t count)
{
	static const char *const names[DEFAULTS] = { "cpu-clock",   "context-switches",
						     "page-faults", "cgroup-switches",
						     "cpu-wait",    "cpu-throttled",
						     "io-wait",	    "long-waits" };
	struct event_set *events = need(event_set_new(count));

	for (size_t i = 0; i < count; i++) {
		events->events[i].scale = 1;
		stpcpy(events->events[i].name, names[i]);
		event_key_from_name(names[i], events->events[i].key);
	}
	return events;
}

static void add_cgroup(struct interval *interval, uint32_t slot, uint32_t parent, const char *name)
{
	interval->changes[interval->change_count++] =
		(struct change){ CHANGE_ADDED, slot, parent, 0, slot, need(strdup(name)) };
}

static void add_pod(const struct node *node, struct interval *interval, uint32_t pod)
{
	char id[CONTAINER_ID_LENGTH + 1], name[64], pod_name[32];
	struct names names = { { "shop", pod_name } };

	snprintf(pod_name, sizeof(pod_name), "web-%u", pod);
	snprintf(name, sizeof(name), "pod%08" PRIx64 "-0000-4000-8000-%012" PRIx64, below(INT_MAX),
		 below(INT_MAX));
	add_cgroup(interval, pod, FIRST_POD - 1, name);
	history_name(node->history, name + strlen("pod"), &names);
	for (uint32_t slot = pod + 1; slot < pod + CGROUPS_IN_POD; slot++) {
		for (size_t i = 0; i < CONTAINER_ID_LENGTH; i++)
			snprintf(id + i, 2, "%x", (unsigned)below(16) & 0xf);
		add_cgroup(interval, slot, pod, id);
		names.values[NAME_CONTAINER] =
			(const char *[]){ "app", "proxy", "logs" }[slot - pod - 1];
		names.values[NAME_IMAGE] = "shop/web:1.4";
		history_name(node->history, id, &names);
	}
}

static void plant_tree(const struct node *node, struct interval *interval)
{
	interval->changes = need(calloc(node->slots, sizeof(struct change)));
	add_cgroup(interval, SLOT_ROOT, 0, "");
	add_cgroup(interval, FIRST_POD - 1, SLOT_ROOT, "kubepods");
	for (uint32_t pod = FIRST_POD; pod < node->slots; pod += CGROUPS_IN_POD)
		add_pod(node, interval, pod);
}

static void put_share(struct interval *interval, uint32_t slot, uint64_t time_ns,
		      const struct reading *readings)
{
	if (shares_put(interval->shares, slot, time_ns, readings, interval->events->count) < 0)
		errx(1, "out of memory");
}

/* As noisy as a task that wakes twice a second. */
static void wake(const struct node *node, struct interval *interval, uint32_t slot,
		 struct share *system)
{
	uint64_t ns = 8000 + below(10000) + below(10000);
	uint64_t counts[DEFAULTS] = { ns, 2, below(50) == 0, 2, below(200000) };
	struct reading readings[DEFAULTS];

	system->time_ns += ns;
	for (size_t i = 0; i < node->events->count; i++) {
		readings[i] = (struct reading){ counts[i], ns, ns };
		reading_add(&system->readings[i], &readings[i]);
	}
	put_share(interval, slot, ns, readings);
	if (node->events->count == FOUR)
		return;
	if (interval->blame_count < INTERVAL_PAIRS_MAX)
		interval->blames[interval->blame_count++] =
			(struct blame){ slot, HOLDER_CGROUP, below(counts[WAIT] + 1),
					FIRST_POD + (uint32_t)below(node->slots - FIRST_POD), 0 };
	if (interval->process_count < BUSIEST && below(40) == 0)
		interval->processes[interval->process_count++] =
			(struct process_time){ slot, 1000 + slot, 1, 0, (uint64_t)slot * NS_PER_S,
					       ns,   "server" };
}

static void tick(struct node *node)
{
	CLEANUP(interval_unref) struct interval *interval = need(malloc(sizeof(*interval)));
	uint64_t end_ns =
		node->time_ns - node->time_ns % NS_PER_S + NS_PER_S + below(200 * NS_PER_US);
	struct share system = { 0 };

	*interval = (struct interval){
		.references = 1,
		.time_ns = end_ns,
		.length_ns = end_ns - node->time_ns,
		.cpus = CPUS,
		.cpu_limit = 1,
		.events = event_set_ref(node->events),
		.shares = need(calloc(1, sizeof(struct shares))),
		.blames = need(calloc(INTERVAL_PAIRS_MAX, sizeof(struct blame))),
		.has_processes = node->events->count == DEFAULTS,
		.processes = need(calloc(BUSIEST, sizeof(struct process_time))),
	};
	node->time_ns = end_ns;
	if (!history_source(node->history)->latest)
		plant_tree(node, interval);
	for (uint32_t slot = FIRST_POD; slot < node->slots; slot++)
		wake(node, interval, slot, &system);
	put_share(interval, SLOT_SYSTEM, system.time_ns, system.readings);
	if (history_append(node->history, interval) < 0)
		errx(1, "out of memory");
}

static void check(const struct writer *writer, int r)
{
	if (r < 0 && r != -ESTALE)
		errx(1, "%s", writer->store.database.error.text);
}

static void record(struct node *node, struct writer *writer, uint64_t intervals)
{
	static const struct author author = { "node-1", "made-up", "bpf" };
	CLEANUP(feed_clear) struct feed feed = { 0 };
	struct block *block;

	while (intervals-- > 0) {
		tick(node);
		feed_note(&feed, node->history, &author);
		while (intervals % BATCH == 0 && (block = feed_next(&feed, node->history))) {
			int r = writer_append(writer, LEVEL_INTERVALS, block);

			check(writer, r);
			feed_settle(&feed, block_last(block)->seq, r);
			block_unref(block);
		}
	}
	check(writer, writer_finish(writer));
}

int main(int argc, char **argv)
{
	struct archive_limits limits = { 0,
					 { 30 * NS_PER_DAY, 30 * NS_PER_DAY, 400 * NS_PER_DAY } };
	CLEANUP(label_rules_free) struct label_rules *rules = need(label_rules_new());
	CLEANUP(writer_close) struct writer writer = { 0 };
	uint64_t now = now_ns(CLOCK_REALTIME), length_ns;
	auto_free char *json = NULL;
	struct node node;

	if (argc != 6)
		errx(2, "usage: make-archive DIRECTORY PODS HOURS MEBIBYTES four|defaults");
	if (chdir(argv[1]) < 0 || close(creat(ARCHIVE_FILE, 0640)) < 0)
		err(1, "%s", argv[1]);
	length_ns = strtoull(argv[3], NULL, 10) * NS_PER_HOUR;
	limits.bytes = strtoull(argv[4], NULL, 10) << 20;
	node = (struct node){
		FIRST_POD + CGROUPS_IN_POD * (uint32_t)strtoul(argv[2], NULL, 10),
		now - now % NS_PER_HOUR - length_ns,
		make_events(streq(argv[5], "four") ? FOUR : DEFAULTS),
		need(history_new(&(struct history_limits){ NS_PER_MINUTE, 32 << 20, 0 }, true))
	};
	history_set_label_rules(node.history, rules);
	json = need(archive_settings_write(
		&(struct archive_settings){ "node-1", "bpf", "/sys/fs/cgroup", 2, NS_PER_S,
					    5 * NS_PER_MS, .events = node.events },
		NULL, 0));
	check(&writer, writer_open(&writer, "./" ARCHIVE_FILE, &limits, json));
	record(&node, &writer, length_ns / NS_PER_S);
	printf("%" PRIu64 "\n", node.time_ns / NS_PER_S);
	history_free(node.history);
	event_set_unref(node.events);
	return 0;
}
