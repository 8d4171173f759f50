/* SPDX-License-Identifier: MIT */
/* A spell is a stretch of time in which one workload lost far more time than it usually does. */
#pragma once

#include "report/series.h"

/* Its delay must be this many times the usual, and more by this share of a step. */
#define SPELL_TIMES_USUAL 2
#define SPELL_RISE_MIN 0.005
/* A delay that always jumps about must rise by this many times its median deviation. */
#define SPELL_DEVIATIONS 6
/* It lasts while the rise is this much of the workload's highest, but for short lulls. */
#define SPELL_OF_PEAK_MIN 0.25
#define SPELL_LULL_STEPS 2
#define SPELL_LOST_MIN_NS (100 * NS_PER_MS)

struct spell {
	int workload;
	double start, end;
	double usual;	/* the workload's median delay, in tasks */
	double harm_ns; /* the time lost beyond that; the caller may discount it */
	bool is_surge;	/* its CPU use was far above the usual too, so it may be the cause */
};

struct spells {
	struct spell *items;
	size_t count, capacity;
};

void spells_clear(struct spells *spells);
#define auto_spells __attribute__((cleanup(spells_clear)))

int spells_find(struct spells *spells, const struct series *series);
/* The most harmful first. */
void spells_sort(struct spells *spells);

/* Moves its ends inwards, by a series of shorter steps over its time. */
int spell_narrow(struct spell *spell, const struct series *closer);
/* Whether the two have most of their time in common. */
bool spells_coincide(const struct spell *a, const struct spell *b);
