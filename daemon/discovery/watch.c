/* SPDX-License-Identifier: MIT */
#include "discovery/watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#define WATCHED (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_ONLYDIR)

/* While some directories have no watch, the tree is walked this often. */
#define POLL_NS NS_PER_S

struct subscription {
	uint64_t id;
	int wd;
	UT_hash_handle hh;
};

struct cgroup_watch {
	const struct cgroup_root *root;
	struct tree *tree;
	struct cgroup_scanner scanner;
	struct cgroup_watch_hook hook;
	int fd; /* a negative errno if the user has no inotify instance left */
	sd_event_source *source;
	struct subscription *by_wd;

	uint64_t *expected;
	size_t expected_count, expected_capacity;

	int unwatched; /* the negative errno with which a directory was left so, or 0 */
	uint64_t overflows;
};

/* Through the descriptor, because the path may be too long, or another cgroup's by now. */
static int subscribe(struct cgroup_watch *watch, int directory, struct node *node)
{
	auto_free struct subscription *subscription = NULL;
	char path[sizeof("/proc/self/fd/2147483647")];

	if (watch->fd < 0 || node->watch)
		return MIN(watch->fd, 0);
	subscription = calloc(1, sizeof(*subscription));
	if (!subscription)
		return -ENOMEM;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", directory);
	subscription->id = node->id;
	subscription->wd = inotify_add_watch(watch->fd, path, WATCHED);
	if (subscription->wd < 0)
		return -errno;
	HASH_ADD_INT(watch->by_wd, wd, subscription);
	if (!subscription->hh.tbl) {
		inotify_rm_watch(watch->fd, subscription->wd);
		return -ENOMEM;
	}
	node->watch = TAKE(subscription)->wd;
	return 0;
}

void cgroup_watch_forget(struct cgroup_watch *watch, struct node *node)
{
	struct subscription *subscription;

	HASH_FIND_INT(watch->by_wd, &node->watch, subscription);
	if (!subscription)
		return;
	inotify_rm_watch(watch->fd, node->watch);
	node->watch = 0;
	HASH_DEL(watch->by_wd, subscription);
	free(subscription);
}

/* For the scanner, which lists the children only afterwards, so that none slips through. */
static void on_found(void *userdata, int fd, struct node *node)
{
	struct cgroup_watch *watch = userdata;
	int r = fd < 0 ? fd : subscribe(watch, fd, node);

	/* A whole scan begins with the root, and comes to each unwatched directory again. */
	if (!node->parent || (r < 0 && fd != -ENOENT))
		watch->unwatched = r;
}

/*
 * The kernel announces a cgroup before its directory can be found. Listing the parent waits for a
 * mkdir that is under way there.
 */
static int open_child(const struct cgroup_watch *watch, int directory, const char *name,
		      bool announced)
{
	int fd = cgroup_openat(watch->root, directory, name, O_DIRECTORY);
	struct dirent64 entry;

	if (fd != -ENOENT || !announced)
		return fd;
	getdents64(directory, &entry, sizeof(entry));
	return cgroup_openat(watch->root, directory, name, O_DIRECTORY);
}

static int note_rename(void *userdata, UNUSED int fd, uint64_t id, uint64_t parent_id,
		       const char *name, UNUSED unsigned depth)
{
	struct tree *tree = userdata;

	if (tree_find(tree, id))
		tree_add(tree, id, parent_id, name);
	return 0;
}

void cgroup_watch_find_renames(struct cgroup_watch *watch, const struct node *parent)
{
	auto_close int directory = cgroup_open_node(watch->root, parent);

	if (directory < 0 || cgroup_walk(watch->root, directory, note_rename, watch->tree) < 0)
		tree_request_scan(watch->tree);
}

static void adopt(struct cgroup_watch *watch, int fd, uint64_t id, const struct node *parent,
		  const char *name)
{
	const struct node *node = tree_find(watch->tree, id);
	bool known = node && node->watch;

	cgroup_scan_visit(&watch->scanner, fd, id, parent->id, name, 0);
	if (!known && cgroup_walk(watch->root, fd, cgroup_scan_visit, &watch->scanner) < 0)
		tree_request_scan(watch->tree);
}

/* Makes the tree agree with the file system on one name. `deleted` if an event said so. */
static void reconcile(struct cgroup_watch *watch, const struct node *parent, const char *name,
		      bool deleted)
{
	const struct node *node = tree_child(watch->tree, parent, name);
	auto_close int directory = cgroup_open_node(watch->root, parent);
	bool renames = watch->root->version == 1;
	auto_close int fd = directory < 0 ? directory : open_child(watch, directory, name, node);
	uint64_t id = cgroup_id_of(fd);

	/* The one that had the name must not be taken for removed if it only has another now. */
	if (fd >= 0 && renames && node && node->id != id)
		cgroup_watch_find_renames(watch, parent);
	if (fd >= 0)
		adopt(watch, fd, id, parent, name);
	else if (fd != -ENOENT || (renames && (directory < 0 || (node && !deleted))))
		tree_request_scan(watch->tree);
	else if (node)
		tree_remove(watch->tree, node->id);
}

static void handle(struct cgroup_watch *watch, const struct inotify_event *event)
{
	const struct subscription *subscription;
	const struct node *parent;

	if (event->mask & IN_Q_OVERFLOW) {
		watch->overflows++;
		tree_request_scan(watch->tree);
	}
	HASH_FIND_INT(watch->by_wd, &event->wd, subscription);
	parent = subscription ? tree_find(watch->tree, subscription->id) : NULL;
	if (parent && !parent->removed && (event->mask & IN_ISDIR) && event->len > 0)
		reconcile(watch, parent, event->name, event->mask & IN_DELETE);
}

static void call_hook(const struct cgroup_watch *watch)
{
	if (watch->hook.before_events)
		watch->hook.before_events(watch->hook.userdata);
}

/* Returns the number of bytes that it has dealt with. */
static size_t read_batch(struct cgroup_watch *watch)
{
	_Alignas(struct inotify_event) char buffer[2 * PATH_MAX];
	ssize_t size = read(watch->fd, buffer, sizeof(buffer));

	call_hook(watch);
	for (ssize_t at = 0; at < size;) {
		const struct inotify_event *event = (const struct inotify_event *)(buffer + at);

		handle(watch, event);
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	return (size_t)MAX(size, 0);
}

/* One batch at a time, so that a storm of cgroups leaves the loop's other work its turn. */
static int on_events(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
		     void *userdata)
{
	read_batch(userdata);
	return 0;
}

static void read_queued(struct cgroup_watch *watch)
{
	size_t done = 0, size = 1;
	int queued = 0;

	call_hook(watch);
	if (watch->fd < 0 || ioctl(watch->fd, FIONREAD, &queued) < 0)
		return;
	for (; size > 0 && done < (size_t)queued; done += size)
		size = read_batch(watch);
}

void cgroup_watch_expect(struct cgroup_watch *watch, uint64_t id)
{
	if (GROW(watch->expected, watch->expected_capacity, watch->expected_count + 1))
		watch->expected[watch->expected_count++] = id;
	else
		tree_request_scan(watch->tree);
}

/* No event tells of one that came and went before its parent had a watch. */
static void confirm_expected(struct cgroup_watch *watch)
{
	for (size_t i = 0; i < watch->expected_count; i++) {
		const struct node *node = tree_find(watch->tree, watch->expected[i]);
		auto_free char *name = NULL;

		if (!node || node->removed || node->watch)
			continue;
		/* A copy, since finding that it was renamed frees the node's own. */
		name = strdup(node->name);
		if (name)
			reconcile(watch, node->parent, name, false);
		else
			tree_request_scan(watch->tree);
	}
	watch->expected_count = 0;
}

int cgroup_watch_sync(struct cgroup_watch *watch, struct error *error)
{
	read_queued(watch);
	confirm_expected(watch);
	if (watch->unwatched && now_ns(CLOCK_MONOTONIC) - watch->scanner.ended_ns >= POLL_NS)
		tree_request_scan(watch->tree);
	return cgroup_scan_if_due(&watch->scanner, error);
}

const char *cgroup_watch_report(const struct cgroup_watch *watch, const char *section,
				struct stats *stats)
{
	stats_gauge(stats, section, "watches", HASH_COUNT(watch->by_wd),
		    "Cgroup directories that inotify watches.");
	stats_counter(stats, section, "watch_overflows", watch->overflows,
		      "Times that inotify's queue overflowed, and the tree was walked instead.");

	if (watch->fd < 0)
		return "no inotify instance was to be had, so cgroups are found late; raise "
		       "fs.inotify.max_user_instances and restart";
	if (watch->unwatched == -ENOSPC)
		return "inotify watches have run out, so some cgroups are found late; raise "
		       "fs.inotify.max_user_watches";
	if (watch->unwatched == -EACCES)
		return "some cgroup directories cannot be watched, so cgroups in them are found "
		       "late; let the daemon's user read them";
	if (watch->unwatched)
		return "some cgroup directories cannot be watched, so cgroups in them are found "
		       "late; check the daemon's memory, its descriptors and that /proc is mounted";
	return NULL;
}

int cgroup_watch_new(sd_event *loop, const struct cgroup_root *root, struct tree *tree,
		     struct cgroup_watch_hook hook, struct cgroup_watch **result,
		     struct error *error)
{
	CLEANUP(cgroup_watch_free) struct cgroup_watch *watch = malloc(sizeof(*watch));
	int fd, r = 0;

	if (!watch)
		return error_no_memory(error);
	fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	*watch = (struct cgroup_watch){
		.root = root,
		.tree = tree,
		.hook = hook,
		.fd = fd < 0 ? -errno : fd,
		.scanner = { .root = root, .tree = tree, .found = on_found, .userdata = watch },
	};
	if (fd >= 0)
		r = sd_event_add_io(loop, &watch->source, fd, EPOLLIN, on_events, watch);
	if (r < 0)
		return error_set(error, r, "cannot wait for new cgroups: %s", strerror(-r));
	*result = TAKE(watch);
	return 0;
}

void cgroup_watch_free(struct cgroup_watch *watch)
{
	struct subscription *subscription, *next;

	if (!watch)
		return;
	sd_event_source_disable_unref(watch->source);
	close_at(&watch->fd);
	subscription = watch->by_wd;
	HASH_CLEAR(hh, watch->by_wd);
	for (; subscription; subscription = next) {
		next = subscription->hh.next;
		free(subscription);
	}
	free(watch->expected);
	free(watch);
}
