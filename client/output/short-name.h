/* SPDX-License-Identifier: MIT */
/* What to call a cgroup for short, going by its labels. */
#pragma once

#include "output/outline.h"

#define SHORT_NAME_SIZE 300 /* a cgroup's name has at most 255 bytes */

/* Such as "nginx.service" or "docker:4f2a81c09b3e". It is "" if the row has no known label. */
const char *short_name(const struct cgperf_row *row, char text[SHORT_NAME_SIZE]);

/*
 * Labels are inherited, so a short name stands only for the topmost cgroup that has it. In a tree
 * the others keep their own names, and in a list they get their path from that one. Release it
 * with free(). NULL if out of memory.
 */
char *entry_short_name(const struct entry *entry, bool flat);
