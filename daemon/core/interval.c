/* SPDX-License-Identifier: MIT */
#include "core/interval.h"

struct interval *interval_ref(struct interval *interval)
{
	interval->references++;
	return interval;
}

void interval_unref(struct interval *interval)
{
	if (!interval || --interval->references > 0)
		return;
	changes_free(interval->changes, interval->change_count);
	free(interval->shares);
	event_set_unref(interval->events);
	free(interval);
}

void changes_free(struct change *changes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(changes[i].name);
	free(changes);
}
