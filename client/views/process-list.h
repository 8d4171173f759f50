/* SPDX-License-Identifier: MIT */
/* How to show the processes of a reply. ps, why and top share it. */
#pragma once

#include "output/column.h"

/* Its pid or its parent's, or "-" for gathered processes. Returns `text`. */
const char *format_pid(const struct cgperf_process *process, bool parent, char text[NUMBER_SIZE]);
/* Of a process from the history: "", "exited", or for gathered ones such as "1980 exited". */
const char *format_exits(const struct cgperf_process *process, char text[NUMBER_SIZE]);

/* The CPU time of a process or of a sum of them, or NAN. */
double row_cpu_ns(const struct cgperf_row *row);

/* By `sort`, or by pid if that is NULL. Release it with free(). NULL if out of memory. */
const struct cgperf_process **sort_processes(const struct cgperf_processes *processes,
					     const struct output_column *sort, bool rising);
