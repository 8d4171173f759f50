/* SPDX-License-Identifier: MIT */
/* Precise one-shot timers on CLOCK_MONOTONIC. Once one is made, setting it cannot fail. */
#pragma once

#include <systemd/sd-event.h>

#include "common/util.h"

static inline int timer_new(sd_event *loop, sd_event_source **timer,
			    sd_event_time_handler_t handler, void *userdata)
{
	/* An accuracy of 0 would mean a quarter of a second. */
	int r = sd_event_add_time(loop, timer, CLOCK_MONOTONIC, UINT64_MAX, 1, handler, userdata);

	return r < 0 ? r : sd_event_source_set_enabled(*timer, SD_EVENT_OFF);
}

static inline void timer_set(sd_event_source *timer, uint64_t due_ns)
{
	sd_event_source_set_time(timer, (due_ns + NS_PER_US - 1) / NS_PER_US);
	sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
}

/* The same, unless it is due earlier. */
static inline void timer_set_by(sd_event_source *timer, uint64_t due_ns)
{
	uint64_t set_us;

	if (sd_event_source_get_enabled(timer, NULL) <= 0 ||
	    sd_event_source_get_time(timer, &set_us) < 0 ||
	    set_us > (due_ns + NS_PER_US - 1) / NS_PER_US)
		timer_set(timer, due_ns);
}
