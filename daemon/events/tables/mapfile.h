/* SPDX-License-Identifier: MIT */
/* mapfile.csv, whose lines are PATTERN,VERSION,FOLDER,TYPE: which table is for which CPU. */
#pragma once

#include "common/error.h"

/*
 * Cuts up the text. `*folder` points into it, or is NULL if no line is for this CPU. Fails with
 * -EBADMSG, and a message that starts with the number of the line.
 */
int mapfile_find(char *text, const char *cpu_id, const char **folder, struct error *error);
