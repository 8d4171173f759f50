/* SPDX-License-Identifier: MIT */
/* All that the page shows. */
#pragma once

#include "report/judgement.h"
#include "report/matrix.h"

#define EPISODES_MAX 3

struct report {
	const struct source *source;
	/* All the rows of the time asked for. If NULL, `emptiness` says why. */
	const struct cgperf_snapshot *span;
	struct error emptiness;

	struct judgement whole;
	/* An episode is a time in which workloads had a spell, and `why` finds them held up. */
	struct judgement episodes[EPISODES_MAX];
	size_t episode_count;
	bool has_more_spells; /* than were judged */

	struct workloads workloads;
	struct series series;
	struct matrix matrix;
	struct cgperf_processes *chosen_processes; /* if there are filters */
};

/* Clear `report` even if it fails. */
int report_gather(struct report *report, struct error *error);
void report_clear_at(struct report *report);
