/* SPDX-License-Identifier: MIT */
/* The report, for people. */
#pragma once

#include <jansson.h>
#include <stddef.h>

void print_report(const json_t *report);

/* How many of its tests have that status. */
size_t count_tests(const json_t *report, const char *status);
