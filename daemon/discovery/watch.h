/* SPDX-License-Identifier: MIT */
/*
 * Keeps a tree in step with the file system through inotify, with no descriptor per cgroup. An
 * event only says where to look: what is there by then decides.
 */
#pragma once

#include <systemd/sd-event.h>

#include "discovery/scan.h"

/*
 * For a caller that hears of new cgroups in another way too. It is called after events have been
 * read and before they are acted on, so that it can add what they are about to remove.
 */
struct cgroup_watch_hook {
	void (*before_events)(void *userdata);
	void *userdata;
};

struct cgroup_watch;

/* `root` and `tree` are borrowed. The tree is left alone until the first cgroup_watch_sync(). */
int cgroup_watch_new(sd_event *loop, const struct cgroup_root *root, struct tree *tree,
		     struct cgroup_watch_hook hook, struct cgroup_watch **watch,
		     struct error *error);
void cgroup_watch_free(struct cgroup_watch *watch);
DEFINE_CLEANUP(struct cgroup_watch *, cgroup_watch_free)

/*
 * Acts on the events that have come so far, as the loop does when they come, and then calls
 * cgroup_scan_if_due(), whose result it returns.
 */
int cgroup_watch_sync(struct cgroup_watch *watch, struct error *error);

/* The caller has added this cgroup. The next sync finds out whether it is still there. */
void cgroup_watch_expect(struct cgroup_watch *watch, uint64_t id);

/* Gives the children of `parent` the names that they have now, ahead of the events that say so. */
void cgroup_watch_find_renames(struct cgroup_watch *watch, const struct node *parent);

/* For tree_observer.forget. The kernel keeps the watch of a removed cgroup until told. */
void cgroup_watch_forget(struct cgroup_watch *watch, struct node *node);

/* Adds stats to `section`, a literal. Returns a literal warning, or NULL. */
const char *cgroup_watch_report(const struct cgroup_watch *watch, const char *section,
				struct stats *stats);
