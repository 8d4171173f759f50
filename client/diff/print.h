/* SPDX-License-Identifier: MIT */
/* Changes for people and for programs. Each function complains if it fails. */
#pragma once

#include <stdio.h>

#include "diff/changes.h"

/* The table has the one column that they are ranked by, and the other two have all. */
int print_changes_table(const struct changes *changes, FILE *out);
int print_changes_csv(const struct changes *changes, FILE *out);
int print_changes_json(const struct changes *changes, FILE *out);
