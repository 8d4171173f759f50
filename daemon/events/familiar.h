/* SPDX-License-Identifier: MIT */
/* Names that some machines have, and that a typo must be told from on the machines that do not. */
#pragma once

#include "events/pmu.h"

/* Digits in these stand for any: c6-residency is also c7-residency. */
int familiar_event_each(name_visitor visit, void *userdata);
int familiar_term_each(name_visitor visit, void *userdata);
int familiar_pmu_each(name_visitor visit, void *userdata);

bool is_familiar_tracepoint(const char *name);

/* What a PMU of this name would be. */
enum pmu_kind familiar_pmu_kind(const char *name);
