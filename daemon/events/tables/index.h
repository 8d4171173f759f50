/* SPDX-License-Identifier: MIT */
/* The names in the tables of all CPUs, to tell another machine's event from a misspelt one. */
#pragma once

#include "common/error.h"

/*
 * The caller frees the index. It has a name in lower case and the folder that holds it, each with
 * its NUL, then the next two, and so on until an empty name.
 */
int table_index_build(const char *directory, char **index, struct error *error);
