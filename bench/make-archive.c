/* SPDX-License-Identifier: MIT */
/*
 * Records made-up intervals of a Kubernetes node through the daemon's own history, feed and writer.
 *
 * usage: make-archive DIRECTORY PODS HOURS MEBIBYTES four|defaults|incident [MINUTES]
 *
 * The last interval ends at the last full hour. Each pod is a cgroup with three containers in it.
 *
 * An incident has the default events and a PMU, and needs three pods and two hours. The first pod
 * serves, and the third is always in its own way. Counting back from the end:
 *
 *   100 to 90 minutes   the second pod takes four CPUs, and it and the first wait for each other
 *   60 to 40            nothing is recorded
 *   the last 20         the PMU counts for half of the time
 *
 * Given MINUTES, the clock is set back by so many when ten are left, and the end moves with it.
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
	DEFAULTS,
	CYCLES = DEFAULTS,
	INSTRUCTIONS,
	INCIDENT
};

/* The first container of each of the first pods. */
enum {
	SERVER = FIRST_POD + 1,
	HOG = SERVER + CGROUPS_IN_POD,
	CROWD = HOG + CGROUPS_IN_POD,
};

struct node {
	uint32_t slots;
	uint64_t time_ns, end_ns;
	struct event_set *events;
	struct history *history;
	int64_t set_back_ns;
};

static void *need(void *memory)
{
	if (!memory)
		errx(1, "out of memory");
	return memory;
}

static unsigned short seed[3];

static uint64_t below(uint64_t bound)
{
	return (uint64_t)nrand48(seed) % bound;
}

static struct event_set *make_events(size_t count)
{
	static const char *const names[INCIDENT] = {
		"cpu-clock", "context-switches", "page-faults", "cgroup-switches",
		"cpu-wait",  "cpu-throttled",	 "io-wait",	"long-waits",
		"cycles",    "instructions",
	};
	struct event_set *events = need(event_set_new(count));

	for (size_t i = 0; i < count; i++) {
		events->events[i].scale = 1;
		stpcpy(events->events[i].name, names[i]);
		if (i == CLOCK || (i >= WAIT && i <= IO))
			stpcpy(events->events[i].unit, "ns");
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
	memset(seed, 0, sizeof(seed)); /* after a restart, the pods are the same */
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

static bool is_before_end(const struct node *node, uint64_t from_minutes, uint64_t to_minutes)
{
	uint64_t left_s = node->end_ns / NS_PER_S - node->time_ns / NS_PER_S;

	return left_s < 60 * from_minutes && left_s >= 60 * to_minutes;
}

/* Returns whom the cgroup waited behind, or 0 if it has no part to play. */
static uint32_t play_incident(const struct node *node, uint32_t slot, uint64_t *counts)
{
	bool is_troubled = is_before_end(node, 100, 90);
	uint32_t holder = 0;

	if (slot == SERVER) {
		counts[CLOCK] = (is_troubled ? 600 : 1000) * NS_PER_MS;
		counts[WAIT] = is_troubled ? 500 * NS_PER_MS : 0;
		holder = HOG;
	} else if (slot == HOG && is_troubled) {
		counts[CLOCK] = 4 * NS_PER_S;
		counts[WAIT] = 600 * NS_PER_MS;
		holder = SERVER;
	} else if (slot == CROWD) {
		counts[CLOCK] = 2 * NS_PER_S;
		counts[WAIT] = 3 * NS_PER_S + below(NS_PER_S);
		holder = CROWD;
	}
	counts[CYCLES] = 2 * counts[CLOCK];
	counts[INSTRUCTIONS] = (slot == SERVER && !is_troubled ? 3 : 1) * counts[CLOCK];
	return holder;
}

static void add_blame(const struct node *node, struct interval *interval, uint32_t slot,
		      uint32_t holder, uint64_t wait_ns)
{
	if (interval->blame_count < INTERVAL_PAIRS_MAX && wait_ns)
		interval->blames[interval->blame_count++] = (struct blame){
			slot, HOLDER_CGROUP, holder ? wait_ns : below(wait_ns + 1),
			holder ?: FIRST_POD + (uint32_t)below(node->slots - FIRST_POD), 0
		};
}

/* As noisy as a task that wakes twice a second. */
static void wake(const struct node *node, struct interval *interval, uint32_t slot,
		 struct share *system)
{
	uint64_t counts[INCIDENT] = { 8000 + below(10000) + below(10000), 2, below(50) == 0, 2,
				      below(200000) };
	uint32_t holder = node->events->count == INCIDENT ? play_incident(node, slot, counts) : 0;
	uint64_t ns = counts[CLOCK];
	struct reading readings[INCIDENT];

	system->time_ns += ns;
	for (size_t i = 0; i < node->events->count; i++) {
		uint64_t turns = i >= CYCLES && is_before_end(node, 20, 0) ? 2 : 1;

		readings[i] = (struct reading){ counts[i] / turns, ns, ns / turns };
		reading_add(&system->readings[i], &readings[i]);
	}
	put_share(interval, slot, ns, readings);
	if (node->events->count == FOUR)
		return;
	add_blame(node, interval, slot, holder, counts[WAIT]);
	if (interval->process_count < BUSIEST && (ns > NS_PER_MS || below(40) == 0))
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
		.has_processes = node->events->count >= DEFAULTS,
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

/* One run of a daemon. */
static void record(struct node *node, struct writer *writer, const struct author *author,
		   uint64_t end_ns)
{
	CLEANUP(label_rules_free) struct label_rules *rules = need(label_rules_new());
	struct feed feed = { 0 };
	uint64_t intervals = (end_ns - node->time_ns) / NS_PER_S;
	struct block *block;

	node->history =
		need(history_new(&(struct history_limits){ NS_PER_MINUTE, 32 << 20, 0 }, true));
	history_set_label_rules(node->history, rules);
	while (intervals-- > 0) {
		tick(node);
		if (end_ns == node->end_ns && intervals == 600) {
			node->time_ns -= (uint64_t)node->set_back_ns;
			node->end_ns -= (uint64_t)node->set_back_ns;
		}
		feed_note(&feed, node->history, author);
		while (intervals % BATCH == 0 && (block = feed_next(&feed, node->history))) {
			int r = writer_append(writer, LEVEL_INTERVALS, block);

			check(writer, r);
			feed_settle(&feed, block_last(block)->seq, r);
			block_unref(block);
		}
	}
	feed_clear_at(&feed);
	history_free(node->history);
}

static void record_all(struct node *node, struct writer *writer)
{
	static const struct author first = { "node-1", "made-up-first", "bpf" },
				   last = { "node-1", "made-up", "bpf" };

	if (node->events->count == INCIDENT) {
		record(node, writer, &first, node->end_ns - 60 * NS_PER_MINUTE);
		node->time_ns = node->end_ns - 40 * NS_PER_MINUTE;
	}
	record(node, writer, &last, node->end_ns);
	check(writer, writer_finish(writer));
}

int main(int argc, char **argv)
{
	struct archive_limits limits = { 0,
					 { 30 * NS_PER_DAY, 30 * NS_PER_DAY, 400 * NS_PER_DAY } };
	CLEANUP(writer_close) struct writer writer = { 0 };
	uint64_t now = now_ns(CLOCK_REALTIME), length_ns;
	auto_free char *json = NULL;
	struct node node;

	if (argc != 6 && argc != 7)
		errx(2, "usage: make-archive DIRECTORY PODS HOURS MEBIBYTES four|defaults|incident "
			"[MINUTES]");
	if (chdir(argv[1]) < 0 || close(creat(ARCHIVE_FILE, 0640)) < 0)
		err(1, "%s", argv[1]);
	length_ns = strtoull(argv[3], NULL, 10) * NS_PER_HOUR;
	limits.bytes = strtoull(argv[4], NULL, 10) << 20;
	node = (struct node){
		FIRST_POD + CGROUPS_IN_POD * (uint32_t)strtoul(argv[2], NULL, 10),
		now - now % NS_PER_HOUR - length_ns,
		now - now % NS_PER_HOUR,
		make_events(streq(argv[5], "four")	 ? FOUR
			    : streq(argv[5], "incident") ? INCIDENT
							 : DEFAULTS),
		NULL,
		strtoll(argv[6] ?: "0", NULL, 10) * (int64_t)NS_PER_MINUTE,
	};
	json = need(archive_settings_write(
		&(struct archive_settings){ "node-1", "bpf", "/sys/fs/cgroup", 2, NS_PER_S,
					    5 * NS_PER_MS, .events = node.events },
		NULL, 0));
	check(&writer, writer_open(&writer, "./" ARCHIVE_FILE, &limits, json));
	record_all(&node, &writer);
	printf("%" PRIu64 "\n", node.time_ns / NS_PER_S);
	event_set_unref(node.events);
	return 0;
}
