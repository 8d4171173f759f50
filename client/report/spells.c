/* SPDX-License-Identifier: MIT */
#include "report/spells.h"

#include <errno.h>
#include <math.h>

void spells_clear(struct spells *spells)
{
	free(spells->items);
	*spells = (struct spells){ 0 };
}

/* Fills in the tasks that were delayed in each step, and returns the most. */
static double list_delays(const struct series *series, const struct track *track, double *delays)
{
	double peak = 0;

	memset(delays, 0, series->step_count * sizeof(*delays));
	for (const struct sample *at = track->samples; at && at < track->samples + track->count;
	     at++) {
		double ns = at->of[MEASURE_WAITED] + at->of[MEASURE_THROTTLED] +
			    at->of[MEASURE_BLOCKED];

		/* A sliver of a step, at an end of the span, must not set the peak. */
		delays[at->step] = ns / MAX(series->steps[at->step].usage.interval_ns,
					    (double)series->step_ns / 2);
		peak = MAX(peak, delays[at->step]);
	}
	return peak;
}

static int compare_reals(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

/* Of how far the values are from `centre`. */
static double median(const double *values, size_t count, double centre, double *scratch)
{
	for (size_t i = 0; i < count; i++)
		scratch[i] = fabs(values[i] - centre);
	qsort(scratch, count, sizeof(*scratch), compare_reals);
	return scratch[count / 2];
}

static double threshold(double usual, double peak)
{
	return MAX(SPELL_TIMES_USUAL * usual,
		   usual + MAX(SPELL_RISE_MIN, SPELL_OF_PEAK_MIN * (peak - usual)));
}

/* Takes the spell that begins at `first`, and returns its last step. */
static size_t follow(struct spell *spell, const struct series *series, const double *delays,
		     double least, size_t first)
{
	size_t last = first;

	for (size_t i = first; i < series->step_count && i <= last + 1 + SPELL_LULL_STEPS; i++) {
		if (i > first && (series->steps[i].gap_ns > (double)series->step_ns ||
				  series->steps[i].clock_set_s != 0))
			break;
		if (delays[i] < least)
			continue;
		spell->harm_ns += (delays[i] - spell->usual) * series->steps[i].usage.interval_ns;
		last = i;
	}
	spell->start = series->steps[first].start;
	spell->end = series->steps[last].end;
	return last;
}

static bool is_surge(const struct series *series, const struct track *track, size_t first,
		     size_t last)
{
	double ran_ns = 0, length_ns = 0;

	for (size_t i = 0; i < track->count; i++)
		if (track->samples[i].step >= first && track->samples[i].step <= last)
			ran_ns += track->samples[i].of[MEASURE_RAN];
	for (size_t i = first; i <= last; i++)
		length_ns += series->steps[i].usage.interval_ns;
	return ran_ns * (series->usage.interval_ns - length_ns) >
	       SPELL_TIMES_USUAL * (track->usage.of[MEASURE_RAN] - ran_ns) * length_ns;
}

static int find_in_track(struct spells *spells, const struct series *series, int workload,
			 double *delays)
{
	double peak = list_delays(series, &series->tracks[workload], delays), usual, least;
	double *scratch = delays + series->step_count;

	if (peak < SPELL_RISE_MIN)
		return 0;
	usual = median(delays, series->step_count, 0, scratch);
	least = fmax(threshold(usual, peak),
		     usual + SPELL_DEVIATIONS * median(delays, series->step_count, usual, scratch));
	for (size_t i = 0; i < series->step_count; i++) {
		struct spell spell = { .workload = workload, .usual = usual };
		size_t first = i;

		if (delays[i] < least)
			continue;
		i = follow(&spell, series, delays, least, i);
		if (spell.harm_ns < SPELL_LOST_MIN_NS)
			continue;
		spell.is_surge = is_surge(series, &series->tracks[workload], first, i);
		if (!GROW(spells->items, spells->capacity, spells->count + 1))
			return -ENOMEM;
		spells->items[spells->count++] = spell;
	}
	return 0;
}

int spells_find(struct spells *spells, const struct series *series)
{
	auto_free double *delays = calloc(2 * series->step_count + 1, sizeof(*delays));
	int r = delays ? 0 : -ENOMEM;

	for (size_t i = 0; r == 0 && i < series->track_count; i++)
		r = find_in_track(spells, series, (int)i, delays);
	return r;
}

static int compare_harm(const void *left, const void *right)
{
	const struct spell *a = left, *b = right;

	return COMPARE(b->harm_ns, a->harm_ns) ?: COMPARE(a->workload, b->workload);
}

void spells_sort(struct spells *spells)
{
	if (spells->count > 1)
		qsort(spells->items, spells->count, sizeof(*spells->items), compare_harm);
}

int spell_narrow(struct spell *spell, const struct series *closer)
{
	auto_free double *delays = calloc(closer->step_count + 1, sizeof(*delays));
	bool begun = false;
	double least;

	if (!delays)
		return -ENOMEM;
	least = threshold(spell->usual,
			  list_delays(closer, &closer->tracks[spell->workload], delays));
	for (size_t i = 0; i < closer->step_count; i++) {
		if (delays[i] < least)
			continue;
		/* If the clock was set back, the steps go over these times twice. */
		spell->start = fmin(begun ? spell->start : NAN, closer->steps[i].start);
		spell->end = fmax(begun ? spell->end : NAN, closer->steps[i].end);
		begun = true;
	}
	return 0;
}

bool spells_coincide(const struct spell *a, const struct spell *b)
{
	double both = MIN(a->end, b->end) - MAX(a->start, b->start);
	double either = MAX(a->end, b->end) - MIN(a->start, b->start);

	return both >= 0.45 * either; /* a half, whatever the ticks' jitter */
}
