/* SPDX-License-Identifier: MIT */
/* Finds the events of a built-in metric, however the user spelt them. */
#pragma once

#include "metrics/formula.h"
#include "model/event.h"

/*
 * Fills `found` with a countable event for each key of `formula`, all on the same PMU and counting
 * the same privilege levels. Events that count everything are preferred. False if there are none.
 */
bool metric_find_aliases(const struct formula *formula, const struct event_set *events,
			 uint8_t *found);
