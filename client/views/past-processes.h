/* SPDX-License-Identifier: MIT */
/* The busiest processes of a time, as a table or as CSV. Both complain if they fail. */
#pragma once

#include <stdio.h>

#include "util/handles.h"

int print_past_processes_table(const struct cgperf_processes *processes, FILE *out);
int print_past_processes_csv(const struct cgperf_processes *processes, FILE *out);
