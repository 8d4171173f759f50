/* SPDX-License-Identifier: MIT */
#include "report/series.h"

#include <errno.h>
#include <math.h>

#include "util/span.h"

#define STEPS_WANTED 150

uint64_t series_choose_step(uint64_t extent_ns)
{
	static const uint64_t lengths_s[] = { 1,   2,	5,    10,   15,	  30,	 60,	120,  300,
					      600, 900, 1800, 3600, 7200, 10800, 21600, 43200 };
	uint64_t least_ns = extent_ns / STEPS_WANTED, day_ns = 86400 * NS_PER_S;

	if (least_ns <= 100 * NS_PER_MS)
		return 100 * NS_PER_MS;
	for (size_t i = 0; i < ARRAY_SIZE(lengths_s); i++)
		if (lengths_s[i] * NS_PER_S >= least_ns)
			return lengths_s[i] * NS_PER_S;
	return roundup(least_ns, day_ns);
}

int series_init(struct series *series, const struct workloads *workloads, uint64_t step_ns)
{
	series->tracks = calloc(workloads->count + 1, sizeof(*series->tracks));
	if (!series->tracks)
		return -ENOMEM;
	series->track_count = workloads->count;
	series->step_ns = step_ns;
	return 0;
}

void series_clear(struct series *series)
{
	for (size_t i = 0; i < series->track_count; i++)
		free(series->tracks[i].samples);
	free(series->tracks);
	free(series->steps);
	*series = (struct series){ 0 };
}

static struct sample *sample_of(struct track *track, uint32_t step)
{
	if (track->count == 0 || track->samples[track->count - 1].step != step) {
		if (!GROW(track->samples, track->capacity, track->count + 1))
			return NULL;
		track->samples[track->count++] = (struct sample){ .step = step };
	}
	return &track->samples[track->count - 1];
}

/* `blank` is the line's usage_start(). */
static int add_cgroup(struct series *series, struct track *track, const struct cgperf_row *group,
		      struct usage blank)
{
	struct sample *sample = sample_of(track, (uint32_t)series->step_count - 1);
	struct step *step = &series->steps[series->step_count - 1];
	struct usage usage = blank;

	if (!sample)
		return -ENOMEM;
	usage_add(&usage, group, CGPERF_DELTA);
	/* It ran only while one of the two was off the PMU, so the other would bend the ratio. */
	if (isnan(usage.of[MEASURE_CYCLES] + usage.of[MEASURE_INSTRUCTIONS]))
		usage.of[MEASURE_CYCLES] = usage.of[MEASURE_INSTRUCTIONS] = NAN;
	track->usage.estimated |= usage.estimated;
	for (enum measure measure = 0; measure < MEASURES; measure++) {
		if (isnan(usage.of[measure]))
			continue;
		sample->of[measure] += (float)usage.of[measure];
		step->usage.of[measure] += usage.of[measure];
		track->usage.of[measure] += usage.of[measure];
		series->usage.of[measure] += usage.of[measure];
	}
	return 0;
}

/* A line's `missing_ns` has both the gap before it and those within it. */
static int add_step(struct series *series, const struct cgperf_snapshot *line, struct usage blank)
{
	struct step step = { span_start(line), cgperf_snapshot_time(line), .usage = blank };

	if (!GROW(series->steps, series->step_capacity, series->step_count + 1))
		return -ENOMEM;
	step.missing_ns = (double)(span_extent_ns(line) - cgperf_snapshot_interval_ns(line));
	if (series->step_count > 0) {
		double apart_s = step.start - series->steps[series->step_count - 1].end;

		if (cgperf_snapshot_missing_ns(line) && apart_s > 0.002) /* times are in ms */
			step.gap_ns = apart_s * NS_PER_S;
		else if (fabs(apart_s) > CLOCK_STEP_MIN_S)
			step.clock_set_s = apart_s;
	}
	series->steps[series->step_count++] = step;
	series->usage.interval_ns += blank.interval_ns;
	series->usage.estimated |= blank.estimated;
	for (enum measure measure = 0; measure < MEASURES; measure++)
		series->measured_ns[measure] += isnan(blank.of[measure]) ? 0 : blank.interval_ns;
	return 0;
}

int series_add(struct series *series, const struct workloads *workloads,
	       const struct cgperf_snapshot *line)
{
	struct usage blank = usage_start(line);
	const struct cgperf_row *group;
	int r = add_step(series, line, blank);

	for (size_t i = 0; r == 0 && (group = cgperf_snapshot_group(line, i)); i++) {
		int workload = workloads_find(workloads, cgperf_row_label(group, "cgroup") ?: "");

		if (workload >= 0)
			r = add_cgroup(series, &series->tracks[workload], group, blank);
	}
	return r;
}

double series_mean(const struct series *series, const struct usage *usage, enum measure measure)
{
	return series->measured_ns[measure] > 0 ? usage->of[measure] / series->measured_ns[measure]
						: NAN;
}
