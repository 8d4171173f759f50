/* SPDX-License-Identifier: MIT */
/* Where the runtimes keep their files, and the way there that follows no link. */
#pragma once

#include "names/formats.h"

struct name_source {
	const char *runtime;
	const char *base;  /* below the root. Only root can change it, so links are followed */
	const char *below; /* from there to the directories; each name may be a glob */
	enum name_format format;
	const char *file; /* in each container's own directory, if the format is about one */

	/* If set, `base` is the home of each user who has this in /run/user/UID. */
	const char *rootless;
};

/* Whether an entry of that name in one of its directories says something of containers. */
bool name_source_wants(const struct name_source *source, const char *name);

/* The most trusted first. */
#define NAME_SOURCES 12
extern const struct name_source name_sources[NAME_SOURCES];

/* One directory of a source. */
struct place {
	const struct name_source *source;
	uint32_t owner;
	const char *path;
	int fd; /* a negative errno if this path, which is on the way there, cannot be opened */
};

struct place_visitor {
	/* Is told of each path before it is touched, and may forbid that. May be NULL. */
	bool (*may_touch)(void *userdata, const char *path);
	void (*visit)(void *userdata, const struct place *place);
	void *userdata;
};

/* Visits the places that exist below `root`, in the order of their sources. */
void places_visit(const char *root, const struct place_visitor *visitor);

/* CRI-O and Podman share directories. This tells whether the place's own runtime uses it. */
bool place_is_in_use(const struct place *place);

/* Calls `take` with the names in a directory, up to a limit. */
int directory_list(int directory, void (*take)(void *userdata, const char *name), void *userdata);

/* An O_PATH descriptor, which opens no device or FIFO, for what is at `path` itself. */
int open_without_links(int directory, const char *path);
