/* SPDX-License-Identifier: MIT */
/* Refuses a name that nothing knows, with the nearest one that something does. */
#pragma once

#include "common/suggest.h"
#include "events/draft.h"

void event_suggest_pmus(struct suggestion *suggestion, const struct pmu_list *pmus);

/* Each of these sets the error and returns -EINVAL. */
int event_refuse_name(const struct event_draft *draft, const char *name);
int event_refuse_pmu(const struct event_draft *draft, const char *name);
int event_refuse_term(const struct pmu *pmu, const char *name, struct error *error);
