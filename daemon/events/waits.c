/* SPDX-License-Identifier: MIT */
#include "events/waits.h"

#include "model/waits.h"

static const struct {
	const char *name, *unit, *description;
} wait_events[WAIT_KINDS] = {
	[WAIT_CPU] = { CPU_WAIT_EVENT, "ns", "time that tasks were ready, and waited for a CPU" },
	[WAIT_THROTTLED] = { "cpu-throttled", "ns", "time that a CPU limit held them back" },
	[WAIT_IO] = { "io-wait", "ns", "time that they were blocked on I/O" },
	[WAIT_LONG] = { "long-waits", "", "waits for a CPU of at least long_wait" },
};

bool wait_event_resolve(struct event_draft *draft, const char *name)
{
	struct event_spec *spec = draft->spec;

	for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
		if (!streq(name, wait_events[kind].name))
			continue;
		spec->is_wait = spec->software = true;
		spec->wait_kind = kind;
		snprintf(spec->event.unit, sizeof(spec->event.unit), "%s", wait_events[kind].unit);
	}
	return spec->is_wait;
}

int wait_event_each(name_visitor visit, void *userdata)
{
	int r = 0;

	for (size_t i = 0; r >= 0 && i < WAIT_KINDS; i++)
		r = visit(userdata, wait_events[i].name, wait_events[i].description);
	return r;
}

static bool key_is_taken(const struct event_specs *specs, size_t index)
{
	for (size_t i = 0; i < specs->count; i++)
		if (i != index && streq(specs->specs[i].event.key, specs->specs[index].event.key))
			return true;
	return false;
}

void wait_events_give_way(struct event_specs *specs)
{
	for (size_t i = specs->count; i-- > 0;) {
		if (!specs->specs[i].is_wait ||
		    (specs->count <= EVENTS_MAX && !key_is_taken(specs, i)))
			continue;
		specs->count--;
		for (size_t later = i; later < specs->count; later++) {
			specs->specs[later] = specs->specs[later + 1];
			specs->specs[later].leader--;
		}
	}
}
