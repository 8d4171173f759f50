/* SPDX-License-Identifier: MIT */
#include "world.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdarg.h>

#include "archive/archive-file.h"
#include "commands/commands.h"
#include "unit.h"

enum {
	CLOCK,
	FAULTS,
	WAIT,
	CYCLES, /* it is multiplexed, and reloads take it away and bring it back */
	EVENTS
};

#define CPUS 2
#define USUAL_SLOTS 24
#define CHANGES_MAX (3 * WORLD_SLOTS)

static const struct definition definitions[] = {
	{ false, "jobs", "job-{job_number}" },
	{ true, "fault_rate", "page_faults / interval_s" },
};

static bool happens(unsigned odds)
{
	return odds && random_below(odds) == 0;
}

static void set_events(struct world *world, size_t count)
{
	static const struct event events[EVENTS] = {
		{ "cpu-clock", "cpu_clock", "ns", .scale = 1 },
		{ "page-faults", "page_faults", "", .scale = 1 },
		{ "cpu-wait", "cpu_wait", "ns", .scale = 1 },
		{ "cycles", "cycles", "", .scale = 1 },
	};

	event_set_unref(world->events);
	world->events = event_set_new(count);
	memcpy(world->events->events, events, count * sizeof(struct event));
	free(world->settings);
	world->settings = archive_settings_write(
		&(struct archive_settings){ world->author.host, world->author.engine, "/", 2,
					    world->interval_ns, 1, .events = world->events },
		definitions, ARRAY_SIZE(definitions));
}

static void open_archives(struct world *world)
{
	for (size_t i = 0; i < WORLD_ARCHIVES; i++) {
		struct recording *archive = &world->archives[i];

		writer_close_at(&archive->writer);
		ck_assert_msg(writer_open(&archive->writer, archive->path, &archive->limits,
					  world->settings) == 0,
			      "%s", archive->writer.store.database.error.text);
	}
}

static void change(const struct world *world, struct interval *interval, enum change_kind kind,
		   uint32_t slot)
{
	const struct inhabitant *cgroup = &world->slots[slot];

	interval->changes[interval->change_count++] =
		(struct change){ kind,		 slot,
				 cgroup->parent, (uint32_t)random_below(3),
				 cgroup->id,	 strdup(cgroup->name) };
}

static uint32_t any_cgroup(const struct world *world)
{
	uint32_t slot;

	do
		slot = SLOT_ROOT + (uint32_t)random_below(USUAL_SLOTS);
	while (!world->slots[slot].id);
	return slot;
}

/* Few names, so that paths come again; but never two of one path at a time. */
static void choose_name(struct world *world, uint32_t slot, bool may_be_container)
{
	struct inhabitant *cgroup = &world->slots[slot];
	uint64_t kind = random_below(3);

	if (kind == 0 && may_be_container)
		snprintf(cgroup->name, sizeof(cgroup->name), "docker-%064" PRIx64 ".scope",
			 world->births);
	else
		snprintf(cgroup->name, sizeof(cgroup->name),
			 kind == 1 ? "job-%u" : "\xff%%-%u.service", slot);
}

static void name_container(const struct world *world, const struct inhabitant *cgroup)
{
	const char *id = skip_prefix(cgroup->name, "docker-");
	auto_free char *bare = id ? strndup(id, CONTAINER_ID_LENGTH) : NULL;

	if (bare)
		history_name(world->history, bare,
			     &(struct names){
				     { "shop\xfe", bare + CONTAINER_ID_LENGTH - 1, NULL, "a%b" } });
}

static void give_birth(struct world *world, struct interval *interval, uint32_t slot,
		       uint32_t parent)
{
	world->slots[slot] = (struct inhabitant){ ++world->ids, parent, 0, ++world->births, "" };
	world->slots[parent].children++;
	choose_name(world, slot, true);
	name_container(world, &world->slots[slot]);
	change(world, interval, CHANGE_ADDED, slot);
}

static void bury(struct world *world, struct interval *interval, uint32_t slot)
{
	change(world, interval, random_below(8) ? CHANGE_REMOVED : CHANGE_DROPPED, slot);
	world->slots[world->slots[slot].parent].children--;
	world->slots[slot].id = 0;
}

static void tell_tree(struct world *world, struct interval *interval)
{
	for (uint64_t born = 0, next; born != UINT64_MAX; born = next) {
		next = UINT64_MAX;
		for (uint32_t slot = SLOT_ROOT; slot < WORLD_SLOTS; slot++) {
			const struct inhabitant *cgroup = &world->slots[slot];

			if (cgroup->id && cgroup->born == born) {
				name_container(world, cgroup);
				change(world, interval, CHANGE_ADDED, slot);
			} else if (cgroup->id && cgroup->born > born) {
				next = MIN(next, cgroup->born);
			}
		}
	}
	world->tells_tree = false;
}

static void change_tree(struct world *world, struct interval *interval)
{
	uint32_t slot = SLOT_ROOT + (uint32_t)random_below(USUAL_SLOTS);

	if (world->tells_tree)
		tell_tree(world, interval);
	if (happens(world->odds.birth) && !world->slots[slot].id)
		give_birth(world, interval, slot, any_cgroup(world));
	if (happens(world->odds.crowd))
		for (uint32_t extra = SLOT_ROOT + USUAL_SLOTS, parent = any_cgroup(world);
		     extra < WORLD_SLOTS; extra++)
			give_birth(world, interval, extra, extra % 4 ? parent : extra - 1);
	slot = any_cgroup(world);
	if (happens(world->odds.rename) && slot != SLOT_ROOT &&
	    !skip_prefix(world->slots[slot].name, "docker-")) {
		choose_name(world, slot, false);
		change(world, interval, CHANGE_RENAMED, slot);
	}
	if (happens(world->odds.fold))
		change(world, interval, CHANGE_FOLDED, any_cgroup(world));
}

static void end_lives(struct world *world, struct interval *interval)
{
	uint32_t slot = any_cgroup(world);

	for (uint32_t extra = WORLD_SLOTS; extra-- > SLOT_ROOT + USUAL_SLOTS;)
		if (world->slots[extra].id)
			bury(world, interval, extra);
	if (happens(world->odds.death) && slot != SLOT_ROOT && !world->slots[slot].children)
		bury(world, interval, slot);
}

static void put_share(struct interval *interval, uint32_t slot, uint64_t time_ns,
		      const struct reading *readings)
{
	if (shares_put(interval->shares, slot, time_ns, readings, interval->events->count) < 0)
		abort();
}

static void add_blame(const struct world *world, struct interval *interval, uint32_t slot,
		      uint64_t ns)
{
	enum holder_kind kind = random_below(4) ? HOLDER_CGROUP : HOLDER_IDLE;

	interval->blames[interval->blame_count++] =
		(struct blame){ slot, kind, ns, kind == HOLDER_CGROUP ? any_cgroup(world) : 0, 0 };
}

static void run_cgroup(struct world *world, struct interval *interval, uint32_t slot,
		       struct share *system)
{
	uint64_t ns = 1000 + random_below(NS_PER_MS), id = world->slots[slot].id;
	const struct reading readings[EVENTS] = { { ns, ns, ns },
						  { random_below(1000), ns, ns },
						  { random_below(NS_PER_S), ns, ns },
						  { random_below(NS_PER_S), ns,
						    random_below(ns) } };

	put_share(interval, slot, ns, readings);
	system->time_ns += ns;
	for (size_t i = 0; i < world->events->count; i++)
		reading_add(&system->readings[i], &readings[i]);
	add_blame(world, interval, slot, readings[WAIT].count / 2);
	add_blame(world, interval, slot, random_below(readings[WAIT].count + 1));
	if (id % 3 == 0)
		interval->processes[interval->process_count++] = (struct process_time){
			slot, id % 2 ? (uint32_t)id : 0, id % 2, 0, id % 2, ns / 2, "work\xfd"
		};
	ck_assert(GROW(world->counts, world->count_capacity, world->count_count + 1));
	world->counts[world->count_count++] = (struct past_count){ id, readings[FAULTS].count };
}

/* Only raw counts show it, so replies with those must agree on it wherever they come from. */
static void leave_unread(struct interval *interval, struct share *system)
{
	put_share(interval, SLOT_UNATTRIBUTED, 0, (struct reading[EVENTS]){ 0 });
	interval->unread[CYCLES] = 1 + random_below(NS_PER_S);
	system->readings[CYCLES].count += interval->unread[CYCLES];
}

static struct interval *make_interval(struct world *world, struct share *system)
{
	struct interval *interval = malloc(sizeof(*interval));
	uint64_t end_ns = world->time_ns - world->time_ns % world->interval_ns +
			  world->interval_ns + random_below(NS_PER_MS);

	end_ns += end_ns - world->time_ns < 10 * NS_PER_MS ? world->interval_ns : 0;
	*interval = (struct interval){
		.references = 1,
		.time_ns = end_ns,
		.length_ns = end_ns - world->time_ns,
		.cpus = CPUS,
		.cpu_limit = 1,
		.elapsed_ns = CPUS * (end_ns - world->time_ns),
		.gap_ns = happens(50) ? random_below(NS_PER_S) : 0,
		.events = event_set_ref(world->events),
		.changes = calloc(CHANGES_MAX, sizeof(struct change)),
		.shares = calloc(1, sizeof(struct shares)),
		.blames = calloc((size_t)2 * WORLD_SLOTS, sizeof(struct blame)),
		.has_processes = true,
		.processes = calloc(WORLD_SLOTS, sizeof(struct process_time)),
	};
	change_tree(world, interval);
	for (uint32_t slot = SLOT_ROOT; slot < WORLD_SLOTS; slot++)
		if (world->slots[slot].id && (slot == SLOT_ROOT || random_below(3)))
			run_cgroup(world, interval, slot, system);
	if (world->events->count > CYCLES && happens(3))
		leave_unread(interval, system);
	put_share(interval, SLOT_SYSTEM, system->time_ns, system->readings);
	end_lives(world, interval);
	return interval;
}

static void record(struct world *world, struct recording *archive)
{
	struct block *block;

	feed_note(&archive->feed, world->history, &world->author);
	while (!archive->paused && (block = feed_next(&archive->feed, world->history))) {
		int r = writer_append(&archive->writer, LEVEL_INTERVALS, block);

		ck_assert_msg(r == 0 || r == -ESTALE, "%s",
			      archive->writer.store.database.error.text);
		feed_settle(&archive->feed, block_last(block)->seq, r);
		block_unref(block);
	}
}

static void tick(struct world *world)
{
	size_t first_count = world->count_count;
	struct share system = { 0 };
	CLEANUP(interval_unref) struct interval *interval = make_interval(world, &system);

	ck_assert(GROW(world->past, world->past_capacity, world->past_count + 1));
	world->past[world->past_count++] =
		(struct past_interval){ world->time_ns, interval->time_ns,
					system.readings[FAULTS].count, first_count,
					world->count_count };
	world->time_ns = interval->time_ns;
	ck_assert_int_eq(history_append(world->history, interval), 0);
	for (size_t i = 0; i < WORLD_ARCHIVES; i++)
		record(world, &world->archives[i]);
}

void world_run(struct world *world, size_t intervals)
{
	const struct odds *odds = &world->odds;

	while (intervals-- > 0) {
		if (happens(odds->reload)) {
			set_events(world, world->events->count == EVENTS ? CYCLES : EVENTS);
			open_archives(world);
		}
		if (happens(odds->restart))
			world_restart(world, NS_PER_S + random_below(10 * NS_PER_MINUTE),
				      happens(odds->reboot));
		if (happens(odds->clock_step))
			world->time_ns += (random_below(2) ? 1 : -1) *
					  (NS_PER_MINUTE + random_below(NS_PER_HOUR));
		tick(world);
	}
}

static void start_daemon(struct world *world)
{
	world->history =
		history_new(&(struct history_limits){ world->history_ns, SIZE_MAX, 1000 }, true);
	history_set_label_rules(world->history, world->rules);
	snprintf(world->author.instance, INSTANCE_SIZE, "%032" PRIu64, ++world->instances);
	world->tells_tree = true;
	open_archives(world);
}

static void kill_daemon(struct world *world)
{
	for (size_t i = 0; i < WORLD_ARCHIVES; i++) {
		writer_close_at(&world->archives[i].writer);
		feed_clear_at(&world->archives[i].feed);
		world->archives[i].feed = (struct feed){ 0 };
	}
	history_free(world->history);
}

static void boot(struct world *world)
{
	memset(world->slots, 0, sizeof(world->slots));
	world->slots[SLOT_ROOT].id = world->ids = 1;
}

void world_restart(struct world *world, uint64_t down_ns, bool reboots)
{
	kill_daemon(world);
	world->time_ns += down_ns;
	if (reboots)
		boot(world);
	start_daemon(world);
}

struct world *world_new(struct odds odds, uint64_t interval_ns, uint64_t history_ns,
			struct archive_limits limits)
{
	const uint64_t for_ever = 10000 * NS_PER_DAY;
	struct world *world = malloc(sizeof(*world));

	*world = (struct world){
		odds,
		interval_ns,
		WORLD_START_S * NS_PER_S,
		history_ns,
		.rules = label_rules_new(),
		.metrics = metric_set_new(),
		.author = { "web-1", "", "bpf" },
		.directory = "/tmp/cgperf-world-XXXXXX",
		.archives = { { .limits = { (uint64_t)1 << 30, { for_ever, for_ever, for_ever } } },
			      { .limits = limits } },
	};
	ck_assert_int_eq(
		label_rules_define(world->rules, definitions[0].name, definitions[0].text, NULL),
		0);
	ck_assert_int_eq(metric_set_define(world->metrics, definitions[1].name, definitions[1].text,
					   "", NULL),
			 0);
	ck_assert_ptr_nonnull(mkdtemp(world->directory));
	for (size_t i = 0; i < WORLD_ARCHIVES; i++) {
		auto_free char *directory = strdup(world->directory);

		snprintf(world->archives[i].path, sizeof(world->archives[i].path), "%s/%zu.db",
			 directory, i);
		close(creat(world->archives[i].path, 0600));
	}
	set_events(world, EVENTS);
	boot(world);
	start_daemon(world);
	return world;
}

static int remove_one(const char *path, UNUSED const struct stat *status, UNUSED int kind,
		      UNUSED struct FTW *where)
{
	return remove(path);
}

void world_free(struct world *world)
{
	kill_daemon(world);
	nftw(world->directory, remove_one, 4, FTW_DEPTH | FTW_PHYS);
	event_set_unref(world->events);
	label_rules_free(world->rules);
	metric_set_free(world->metrics);
	free(world->settings);
	free(world->past);
	free(world->counts);
	free(world);
}

static char *failure(const struct error *error)
{
	char *text;

	ck_assert_int_ge(asprintf(&text, "error: %s", error->text), 0);
	return text;
}

/* Now and then it is made to drop its work, as a reload or a lack of memory would. */
static char *ask(struct world *world, const struct answer_context *context, struct store *store,
		 const char *target)
{
	CLEANUP(query_free) struct query *query = NULL;
	CLEANUP(answer_free) struct answer *answer = NULL;
	CLEANUP(text_clear) struct text reply = { 0 }, piece = { 0 };
	struct error error;
	int r, rewinds = 3;

	ck_assert_msg(query_parse(target, &query, &error) == 0, "%s", error.text);
	world->has_begun = false;
	answer = answer_new(context, query, world->time_ns + 1);
	while ((r = answer_step(answer, &piece, &error)) > ANSWER_FINISHED && r != ANSWER_WAITING) {
		struct walk *walk = r == ANSWER_READING ? answer_lend_walk(answer) : NULL;

		if (walk && walk_next(walk, store) < 0) {
			walk_free(walk);
			return failure(&store->database.error);
		}
		if (walk)
			ck_assert_int_eq(answer_return_walk(answer, walk, NULL), 0);
		world->has_begun |= r == ANSWER_BEGUN;
		if (r == ANSWER_PIECE)
			text_bytes(&reply, piece.data, piece.length);
		text_clear(&piece);
		if (happens(20) && rewinds-- > 0)
			answer_rewind(answer);
	}
	return r < 0 ? failure(&error) : strndup(reply.data ?: "", reply.length);
}

char *world_ask(struct world *world, const struct recording *archive, const char *target)
{
	CLEANUP(store_close) struct store store = { 0 };
	const struct answer_context context = {
		history_source(world->history),
		world->events,
		world->metrics,
		{ world->author.host, world->author.instance, world->author.engine,
		  world->interval_ns },
		NULL,
		archive ? &archive->writer.reach : NULL,
		world->settings,
	};

	if (archive)
		ck_assert_int_eq(database_open(&store.database, archive->path, DATABASE_SHARE, 0),
				 0);
	return ask(world, &context, &store, target);
}

char *world_ask_file(struct world *world, const char *path, const char *target)
{
	CLEANUP(archive_file_close) struct archive_file file = { 0 };
	struct error error;

	if (archive_file_open(&file, path, &error) < 0 || archive_file_refresh(&file, &error) < 0)
		return failure(&error);
	return ask(world, &file.context, &file.store, target);
}

char *world_export(const struct world *world, ...)
{
	char *words[16] = { "cgperfctl", "export", "--archive", (char *)world->archives[0].path,
			    "-o" };
	struct options options;
	va_list flags;
	int count = 6;

	ck_assert_int_ge(asprintf(&words[5], "%s/export", world->directory), 0);
	va_start(flags, world);
	while ((words[count] = va_arg(flags, char *)))
		count++;
	va_end(flags);
	ck_assert_int_eq(options_parse(&options, count, words), 0);
	ck_assert_int_eq(command_export(&options), 0);
	options_clear(&options);
	return words[5];
}
