/* SPDX-License-Identifier: MIT */
#include "names/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "common/hash.h"
#include "names/holdings.h"
#include "names/parser.h"

#define CONFIG_BYTES_MAX (4 << 20)
#define LIST_BYTES_MAX (16 << 20)

/* A large file that keeps changing is read at most at this pace. */
#define REST_NS_PER_BYTE 500

/* What one user's files may take of a sweep at a stretch. The rest waits for the next. */
#define USER_TURN_NS (100 * NS_PER_MS)

/* A container's file follows its directory. For this long, even a quick sweep looks for it. */
#define YOUTH_NS (5 * NS_PER_S)

/* A file system's clock has steps, so a second change this soon may leave the time as it is. */
#define CLOCK_STEP_NS (20 * NS_PER_MS)

/* Tells whether a file or a directory has changed. Zeros match none. */
struct stamp {
	uint64_t inode, size, changed_ns;
};

/* An entry of a directory that says something of containers. */
struct item {
	UT_hash_handle hh;
	uint64_t listing; /* that saw it last */
	uint64_t born_ns, rests_until_ns;
	struct stamp stamp; /* of its file, when that was read */
	bool tried, parsed;
	struct holdings holdings;
	char name[];
};

/* What the files of one owner take up. */
struct share {
	UT_hash_handle hh;
	uint32_t owner;
	size_t item_count, id_count;
};

struct directory {
	UT_hash_handle hh;
	struct share *share;
	uint64_t sweep; /* that saw it last */
	struct stamp stamp;
	struct item *items;
	char path[];
};

struct sweeper {
	const char *root;
	struct sweep_client client;
	struct directory *directories[NAME_SOURCES];
	struct share *shares;
	size_t item_count, id_count;
	struct parser parser;

	uint64_t sweep, now;
	enum sweep_kind kind;
	struct sweep_summary summary;
	const struct place *place;
	struct directory *directory;
	uint32_t owner; /* whose turn it is */
	uint64_t turn_ends_ns;
};

static struct stamp stamp_of(const struct stat *status)
{
	return (struct stamp){ status->st_ino, (uint64_t)status->st_size,
			       (uint64_t)status->st_ctim.tv_sec * NS_PER_S +
				       (uint64_t)status->st_ctim.tv_nsec };
}

static bool stamp_matches(const struct stamp *stamp, const struct stat *status)
{
	struct stamp fresh = stamp_of(status);

	return memcmp(stamp, &fresh, sizeof(fresh)) == 0;
}

/* Returns whether it differs from the last time, or may. */
static bool restamp(struct stamp *stamp, const struct stat *status)
{
	struct stamp fresh = stamp_of(status);
	uint64_t step_ns = CLOCK_STEP_NS + (status->st_ctim.tv_nsec ? 0 : NS_PER_S);

	if (stamp_matches(stamp, status))
		return false;
	*stamp = now_ns(CLOCK_REALTIME) - fresh.changed_ns < step_ns ? (struct stamp){ 0 } : fresh;
	return true;
}

static struct holdings_update begin_update(struct sweeper *sweeper, struct item *item)
{
	const struct place *place = sweeper->place;

	return (struct holdings_update){
		.holdings = &item->holdings,
		.owner = place ? place->owner : OWNER_SYSTEM,
		.rank = place ? (uint32_t)(place->source - name_sources) : 0,
		.total = &sweeper->id_count,
		.own = &sweeper->directory->share->id_count,
		.report = sweeper->client.report,
		.userdata = sweeper->client.userdata,
	};
}

static void drop_item(struct sweeper *sweeper, struct item *item)
{
	struct holdings_update update = begin_update(sweeper, item);

	holdings_finish(&update, true);
	HASH_DEL(sweeper->directory->items, item);
	sweeper->directory->share->item_count--;
	sweeper->item_count--;
	free(item);
}

static struct item *add_item(struct sweeper *sweeper, const char *name, size_t length)
{
	struct share *share = sweeper->directory->share;
	struct item *item;

	if (!name_has_room(share->owner, sweeper->item_count, share->item_count) ||
	    !(item = calloc(1, sizeof(*item) + length + 1)))
		return NULL;
	item->born_ns = sweeper->now;
	memcpy(item->name, name, length);
	HASH_ADD(hh, sweeper->directory->items, name, length, item);
	if (!item->hh.tbl) {
		free(item);
		return NULL;
	}
	share->item_count++;
	sweeper->item_count++;
	return item;
}

static void note_entry(void *userdata, const char *name)
{
	struct sweeper *sweeper = userdata;
	size_t length = strlen(name);
	struct item *item;

	if (!name_source_wants(sweeper->place->source, name))
		return;
	HASH_FIND(hh, sweeper->directory->items, name, length, item);
	if (!item)
		item = add_item(sweeper, name, length);
	if (item)
		item->listing = sweeper->sweep;
	else
		sweeper->directory->stamp = (struct stamp){ 0 };
}

static void list_if_changed(struct sweeper *sweeper, struct directory *directory)
{
	struct item *item, *next;
	struct stat status;

	if (fstat(sweeper->place->fd, &status) < 0 || !restamp(&directory->stamp, &status))
		return;
	if (directory_list(sweeper->place->fd, note_entry, sweeper) < 0) {
		directory->stamp = (struct stamp){ 0 };
		return;
	}
	HASH_ITER(hh, directory->items, item, next)
		if (item->listing != sweeper->sweep)
			drop_item(sweeper, item);
}

/* A user's file must be the user's own, since a hard link can lead anywhere. */
static bool is_fit(const struct place *place, const struct stat *status)
{
	bool is_system = place->owner == OWNER_SYSTEM;

	return S_ISREG(status->st_mode) && (is_system || status->st_uid == place->owner) &&
	       status->st_size <=
		       (is_system && !place->source->file ? LIST_BYTES_MAX : CONFIG_BYTES_MAX);
}

/* O_NONBLOCK, so that a lease on the file cannot hold it up. */
static int read_file(struct sweeper *sweeper, struct item *item, int found, size_t size)
{
	struct holdings_update update = begin_update(sweeper, item);
	char path[sizeof("/proc/self/fd/2147483647")];
	auto_close int file = -1;
	int r;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", found);
	file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file < 0)
		return -errno;
	r = parser_run(&sweeper->parser, file, size, sweeper->place->source->format, item->name,
		       &(struct record_sink){ holdings_take, &update });
	holdings_finish(&update, r == 0);
	item->rests_until_ns = sweeper->now + REST_NS_PER_BYTE * size;
	return r;
}

static void read_if_changed(struct sweeper *sweeper, struct item *item)
{
	const struct place *place = sweeper->place;
	const char *file = place->source->file;
	char path[PATH_MAX + 2 * NAME_MAX];
	const char *below = path + strlen(place->path) + 1;
	auto_close int found = -1;
	struct stat status;
	int r;

	snprintf(path, sizeof(path), "%s/%s%s%s", place->path, item->name, file ? "/" : "",
		 file ?: "");
	if (!sweeper->client.may_touch(sweeper->client.userdata, path))
		return;
	/* One call in place of five, where only root could have put a link since. */
	if (item->parsed && place->owner == OWNER_SYSTEM &&
	    fstatat(place->fd, below, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    stamp_matches(&item->stamp, &status))
		return;
	found = open_without_links(place->fd, below);
	if (found < 0 || fstat(found, &status) < 0 || !restamp(&item->stamp, &status))
		return;
	r = is_fit(place, &status) ? read_file(sweeper, item, found, (size_t)status.st_size)
				   : -EBADMSG;
	item->parsed = r == 0;
	sweeper->summary.files++;
	sweeper->summary.bad_files += r < 0;
	/* Any other failure may pass with no change to the file. */
	if (r < 0 && r != -EBADMSG)
		item->stamp = (struct stamp){ 0 };
}

static void parse_name(struct sweeper *sweeper, struct item *item)
{
	struct holdings_update update = begin_update(sweeper, item);

	format_parse(sweeper->place->source->format, item->name, strlen(item->name), NULL,
		     &(struct record_sink){ holdings_take, &update });
	holdings_finish(&update, true);
	item->parsed = true;
}

/* Of the files about one container, only Docker's changes: a container can be renamed. */
static void examine(struct sweeper *sweeper, struct item *item)
{
	enum name_format format = sweeper->place->source->format;
	bool due = sweeper->kind == SWEEP_THOROUGH || !item->tried ||
		   sweeper->now - item->born_ns < YOUTH_NS;

	if (sweeper->now < item->rests_until_ns ||
	    (item->parsed && format != FORMAT_DOCKER && format != FORMAT_PODMAN))
		return;
	if (format == FORMAT_POD_LOGS || format == FORMAT_CONTAINER_LOG)
		parse_name(sweeper, item);
	else if (due || format == FORMAT_PODMAN)
		read_if_changed(sweeper, item);
	item->tried = true;
}

static bool has_time(struct sweeper *sweeper, uint32_t owner)
{
	if (sweeper->owner != owner)
		sweeper->turn_ends_ns = now_ns(CLOCK_MONOTONIC) + USER_TURN_NS;
	sweeper->owner = owner;
	return owner == OWNER_SYSTEM || now_ns(CLOCK_MONOTONIC) < sweeper->turn_ends_ns;
}

static struct share *get_share(struct sweeper *sweeper, uint32_t owner)
{
	struct share *share;

	HASH_FIND(hh, sweeper->shares, &owner, sizeof(owner), share);
	if (share || !(share = calloc(1, sizeof(*share))))
		return share;
	share->owner = owner;
	HASH_ADD(hh, sweeper->shares, owner, sizeof(owner), share);
	if (!share->hh.tbl)
		free(TAKE(share));
	return share;
}

static struct directory *get_directory(struct sweeper *sweeper, const struct place *place)
{
	struct directory **table = &sweeper->directories[place->source - name_sources], *directory;
	struct share *share = get_share(sweeper, place->owner);
	size_t length = strlen(place->path);

	HASH_FIND(hh, *table, place->path, length, directory);
	if (directory || !share || !(directory = calloc(1, sizeof(*directory) + length + 1)))
		return directory;
	directory->share = share;
	memcpy(directory->path, place->path, length);
	HASH_ADD(hh, *table, path, length, directory);
	if (!directory->hh.tbl)
		free(TAKE(directory));
	return directory;
}

static void visit(void *userdata, const struct place *place)
{
	struct sweeper *sweeper = userdata;
	struct directory *directory = place->fd < 0 ? NULL : get_directory(sweeper, place);

	if (!directory)
		return;
	directory->sweep = sweeper->sweep;
	sweeper->summary.directories++;
	sweeper->place = place;
	sweeper->directory = directory;
	if (has_time(sweeper, place->owner))
		list_if_changed(sweeper, directory);
	for (struct item *item = directory->items; item && has_time(sweeper, place->owner);
	     item = item->hh.next)
		examine(sweeper, item);
	sweeper->place = NULL;
}

static bool may_touch(void *userdata, const char *path)
{
	const struct sweep_client *client = &((struct sweeper *)userdata)->client;

	return client->may_touch(client->userdata, path);
}

static void drop_unseen(struct sweeper *sweeper, struct directory **table)
{
	struct directory *directory, *next;

	HASH_ITER(hh, *table, directory, next) {
		if (directory->sweep == sweeper->sweep)
			continue;
		sweeper->directory = directory;
		while (directory->items)
			drop_item(sweeper, directory->items);
		HASH_DEL(*table, directory);
		free(directory);
	}
}

void sweeper_run(struct sweeper *sweeper, enum sweep_kind kind, struct sweep_summary *summary)
{
	sweeper->sweep++;
	sweeper->now = now_ns(CLOCK_MONOTONIC);
	sweeper->kind = kind;
	sweeper->owner = OWNER_SYSTEM;
	sweeper->summary = (struct sweep_summary){ 0 };
	places_visit(sweeper->root, &(struct place_visitor){ may_touch, visit, sweeper });
	for (size_t i = 0; i < NAME_SOURCES; i++)
		drop_unseen(sweeper, &sweeper->directories[i]);
	parser_stop(&sweeper->parser);
	*summary = sweeper->summary;
}

struct sweeper *sweeper_new(const char *root, const struct sweep_client *client)
{
	struct sweeper *sweeper = calloc(1, sizeof(*sweeper));

	if (sweeper)
		*sweeper = (struct sweeper){ .root = root, .client = *client };
	return sweeper;
}
