/* SPDX-License-Identifier: MIT */
/* Folders that describe machines as sysfs and procfs do. A failure ends the program. */
#pragma once

#include "common/util.h"

/* Around all the tests of a program: makes, and removes, the directory that holds their folders. */
void folders_setup(void);
void folders_teardown(void);

/* Makes an empty folder, and returns its path. Until the next call, the rest fill that one. */
const char *folder_new(void);

/* Writes `text` and a newline, and makes the directories on the way. */
void folder_put(const char *text, const char *path_format, ...) PRINTF(2, 3);

/* A file such as "format/event" of a PMU. */
void pmu_put(const char *pmu, const char *file, const char *text);

/*
 * Each is a new folder to take for /sys. All have the tracepoint sched:sched_switch, with id 316.
 */
const char *machine_without_pmu(void);
const char *machine_server(void); /* one kind of core; uncore and energy PMUs on CPUs 0 and 256 */
const char *machine_hybrid(void); /* the same with cpu_core (4) and cpu_atom (10) on 512 CPUs */
const char *machine_big_little(void);

#define SERVER_IMC_BOXES 12
#define SERVER_IMC_TYPE 20 /* of the first box */

/* For tests that include <check.h>. */
#define assert_has(text, part)                                          \
	do {                                                            \
		const char *text_ = (text);                             \
		ck_assert_msg(strstr(text_, (part)), "got: %s", text_); \
	} while (0)
