/* SPDX-License-Identifier: MIT */
/*
 * What becomes of a name that nothing here has. One config serves unlike machines, so the event is
 * marked unsupported, unless the name is malformed or a likely typo. That gives -EINVAL.
 */
#pragma once

#include "events/draft.h"
#include "events/terms.h"

int event_unknown_name(struct event_draft *draft, const char *name);
int event_unknown_pmu(struct event_draft *draft, const char *name, const struct terms *terms);
int event_unknown_term(struct event_draft *draft, const struct pmu *pmu, const struct term *term);
