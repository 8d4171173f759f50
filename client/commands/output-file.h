/* SPDX-License-Identifier: MIT */
/* The file that -o names. "-" is the standard output. */
#pragma once

#include "common/error.h"

/* By any name, such as /dev/stdout. Nothing else may be printed there then. */
bool output_file_is_stdout(const char *path);

/*
 * Refuses what must not be written, before any work is done. `what` is such as "an export", and
 * `source` is the archive that it is made from, or NULL.
 */
int output_file_check(const char *path, const char *what, const char *source, struct error *error);

/* A file is replaced whole or not at all, and keeps its mode. A pipe or a device is written to. */
int output_file_write(const char *path, const void *data, size_t size, struct error *error);
