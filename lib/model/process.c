/* SPDX-License-Identifier: MIT */
#include "model/process.h"

void process_table_free(struct process_table *table)
{
	if (!table)
		return;
	for (size_t i = 0; i < table->count; i++) {
		free(table->processes[i].cgroup);
		free(table->processes[i].delta);
	}
	free(table->processes);
	event_set_unref(table->events);
	free(table);
}
