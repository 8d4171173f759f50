/* SPDX-License-Identifier: MIT */
#include "report/page.h"

#include <errno.h>

#include "report/rank.h"
#include "util/span.h"
#include "util/zone.h"

/* A short burst is what a post-mortem is about, though it adds little to the mean. */
#define PEAK_WEIGHT 0.25
#define EPISODES_COLOURED 2
#define PROMINENCE_SHARE_MIN 0.001
#define NOTABLE_TASKS 0.005

static double prominence(const struct series *series, const struct track *track,
			 enum measure measure)
{
	double peak = 0;

	for (size_t i = 0; i < track->count; i++)
		peak = MAX(peak, track->samples[i].of[measure] /
					 series->steps[track->samples[i].step].usage.interval_ns);
	return track->usage.of[measure] / series->usage.interval_ns + PEAK_WEIGHT * peak;
}

static void give_colour(struct palette *palette, int workload)
{
	if (workload >= 0 && palette->count < COLOURS &&
	    place_among(palette->workloads, palette->count, workload) == palette->count)
		palette->workloads[palette->count++] = workload;
}

static void colour_verdict(struct palette *palette, const struct workloads *workloads,
			   const struct finding *finding)
{
	give_colour(palette, workloads_find(workloads, finding->facts.cgroup));
	if (finding->verdict.cause == CAUSE_NEIGHBOUR &&
	    finding->facts.culprits.items->members == 1)
		give_colour(palette,
			    workloads_find(workloads, finding->facts.culprits.items->path));
}

/* Those that the verdicts lead with, then the first of each chart, then the most prominent. */
static int choose_colours(struct palette *palette, const struct report *report)
{
	const struct series *series = &report->series;
	size_t count = series->track_count;
	auto_free double *overall = calloc(2 * count + 1, sizeof(*overall));
	int prominent[COLOURS];
	size_t found;

	if (!overall)
		return -ENOMEM;
	for (size_t i = 0; i < MIN(report->episode_count, EPISODES_COLOURED); i++)
		colour_verdict(palette, &report->workloads, report->episodes[i].listed[0]);
	for (enum measure measure = 0; measure < TIME_MEASURES; measure++) {
		double *scores = overall + count;

		for (size_t i = 0; i < count; i++) {
			scores[i] = prominence(series, &series->tracks[i], measure);
			overall[i] += scores[i];
			scores[i] -= NOTABLE_TASKS;
		}
		give_colour(palette, take_highest(scores, count));
	}
	found = take_several(overall, count, prominent, COLOURS, PROMINENCE_SHARE_MIN);
	for (size_t i = 0; i < found; i++)
		give_colour(palette, prominent[i]);
	return 0;
}

static long day_of(double epoch_s)
{
	return ((time_t)epoch_s + zone_offset_s((time_t)epoch_s)) / S_PER_DAY;
}

int page_init(struct page *page, const struct report *report, FILE *out)
{
	const struct series *series = &report->series;

	*page = (struct page){ .html.out = out, .report = report };
	if (series->step_count == 0)
		return 0;
	/* After the clock was set back, the steps are not in the order of their times. */
	page->start = series->steps->start;
	for (const struct step *at = series->steps; at < series->steps + series->step_count; at++) {
		page->start = MIN(page->start, at->start);
		page->end = MAX(page->end, at->end);
		page->clock_was_set |= at->clock_set_s != 0;
	}
	page->end = MAX(page->end, page->start + 0.001);
	page->has_days = day_of(page->start + 0.001) != day_of(page->end);
	return choose_colours(&page->palette, report);
}

size_t band_of(const struct page *page, int workload)
{
	size_t place = place_among(page->palette.workloads, page->palette.count, workload);

	return place < page->palette.count ? place : OTHERS;
}

static void print_colour(struct page *page, int workload)
{
	if (band_of(page, workload) != OTHERS)
		html_markup(&page->html, "<i class=c%zu></i>", band_of(page, workload));
}

void print_workload(struct page *page, int workload)
{
	print_colour(page, workload);
	html_name(&page->html, page->report->workloads.names[workload]);
}

void print_cgroup(struct page *page, const struct name_index *names, const char *path)
{
	print_colour(page, workloads_find(&page->report->workloads, path));
	html_name(&page->html, name_index_shorten(names, path));
}

void print_band(struct page *page, size_t band, bool cut)
{
	const char *name = "all others";

	if (band != OTHERS)
		name = page->report->workloads.names[page->palette.workloads[band]];
	html_markup(&page->html, "<i class=c%zu></i>", band);
	if (cut)
		html_short_name(&page->html, name);
	else
		html_name(&page->html, name);
}

/* A default span asks for no more than there is. */
double page_missing_ns(const struct page *page)
{
	const struct cgperf_snapshot *span = page->report->span;

	if (page->report->source->options->has_default_span)
		return (double)(span_extent_ns(span) - cgperf_snapshot_interval_ns(span));
	return (double)cgperf_snapshot_missing_ns(span);
}
