/* SPDX-License-Identifier: MIT */
/* All that ever leaves a runtime's files, and the messages that carry it to the main process. */
#pragma once

#include "common/util.h"
#include "labels/names.h"

#define NAME_ID_SIZE (CONTAINER_ID_LENGTH + 1)

/* The owner of what a system-wide runtime wrote. A rootless one's is its user. */
#define OWNER_SYSTEM UINT32_MAX

/* How many ids are held at a time. Users' records are taken only while there are half as many. */
#define NAME_IDS_MAX 65536

static inline size_t name_ids_max(uint32_t owner)
{
	return owner == OWNER_SYSTEM ? NAME_IDS_MAX : NAME_IDS_MAX / 2;
}

/* So that one user cannot take all the room that users have. */
#define NAME_USER_IDS_MAX 4096

/* Whether there is room for one more, with so many held in `all`, and so many the owner's `own`. */
static inline bool name_has_room(uint32_t owner, size_t all, size_t own)
{
	return all < name_ids_max(owner) && (owner == OWNER_SYSTEM || own < NAME_USER_IDS_MAX);
}

struct name_record {
	char id[NAME_ID_SIZE]; /* of a container, or the uid of a pod */
	char values[NAME_KINDS][NAME_VALUE_MAX + 1];
};

/* Where records go, one by one. */
struct record_sink {
	void (*take)(void *userdata, const struct name_record *record);
	void *userdata;
};

bool is_container_id(const char *text);

/* Whether it has the form of a container's id or a pod's uid. */
bool is_name_id(const char *text);

/* For one that another process has sent. */
bool name_record_is_sound(const struct name_record *record);

/* The main process sends one of these as a byte, and gets reports until REPORT_DONE. */
enum sweep_kind {
	SWEEP_QUICK,	/* looks for new containers */
	SWEEP_THOROUGH, /* and for changes in the files of old ones */
};

struct sweep_summary {
	uint64_t directories; /* of runtimes, which it could open */
	uint64_t files, bad_files, cpu_ns;
};

struct name_report {
	enum {
		REPORT_FOUND,	/* a file has `record` */
		REPORT_GONE,	/* undoes one such report, by the id alone */
		REPORT_WORKING, /* a sign of life */
		REPORT_DONE,	/* with `summary` */
	} kind;
	uint32_t owner;
	uint32_t rank; /* of two records with one id, the lower rank is believed */
	struct sweep_summary summary;
	struct name_record record;
};
