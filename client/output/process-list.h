/* SPDX-License-Identifier: MIT */
/* The processes of a reply in the order to show them. ps and top share it. */
#pragma once

#include "output/column.h"

/* By `sort`, or by pid if that is NULL. Release it with free(). NULL if out of memory. */
const struct cgperf_process **sort_processes(const struct cgperf_processes *processes,
					     const struct output_column *sort, bool rising);
