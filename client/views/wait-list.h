/* SPDX-License-Identifier: MIT */
/* Who waited behind whom, as a table or as CSV. Both complain if they fail. */
#pragma once

#include "util/handles.h"

int print_waits_table(const struct cgperf_waits *waits, FILE *out);
int print_waits_csv(const struct cgperf_waits *waits, FILE *out);
