/* SPDX-License-Identifier: MIT */
/* A directory that is laid out as perf's pmu-events/arch. Nothing is read until it is asked for. */
#pragma once

#include "events/tables/table.h"

struct tables;

/* Both paths are borrowed. With no directory, or one that is not there, there are no tables. */
struct tables *tables_new(const char *directory, const char *sysfs);
void tables_free(struct tables *tables);

/* `*table` is borrowed, or NULL if that CPU has none. A failure is never -EINVAL. */
int tables_for_cpu(struct tables *tables, unsigned cpu, const struct table **table,
		   struct error *error);

/* Gives the names of every CPU, each with the folder of its model. */
int tables_each_name(struct tables *tables,
		     int (*visit)(void *userdata, const char *name, const char *model),
		     void *userdata, struct error *error);
