/* SPDX-License-Identifier: MIT */
/* The file that -o names. "-" is the standard output. */
#pragma once

#include "common/error.h"

/* Refuses what must not be written, before any work is done. `what` is such as "an export". */
int output_file_check(const char *path, const char *what, struct error *error);

/* A file is replaced whole or not at all, and keeps its mode. A pipe or a device is written to. */
int output_file_write(const char *path, const void *data, size_t size, struct error *error);
