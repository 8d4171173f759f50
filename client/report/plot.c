/* SPDX-License-Identifier: MIT */
#include "report/plot.h"

#include <math.h>

#include "report/axis.h"
#include "util/span.h"

#define PEAK_MIN 0.005
/* A peak that passes a tick by less than a pixel does not call for another. */
#define OVERSHOOT 1.004

static double percent(const struct page *page, double time)
{
	return 100 * (MIN(MAX(time, page->start), page->end) - page->start) /
	       (page->end - page->start);
}

int plot_x(const struct plot *plot, double time)
{
	return (int)lround(percent(plot->page, time) * PLOT_WIDTH / 100);
}

int plot_y(const struct plot *plot, double value)
{
	return (int)lround(PLOT_HEIGHT * (1 - MIN(value / plot->top, 1)));
}

static void draw_stretch(struct page *page, const char *class, double start, double end)
{
	html_markup(&page->html, "<rect class=%s x=%.2f%% width=%.2f%% height=100%% />", class,
		    percent(page, start), MAX(percent(page, end) - percent(page, start), 0.1));
}

static void draw_values(struct plot *plot, double peak)
{
	double spacing = axis_spacing(peak / OVERSHOOT);
	int ticks = (int)ceil(peak / OVERSHOOT / spacing);

	plot->top = ticks * spacing;
	for (int i = 0; i <= ticks; i++) {
		double y = 100.0 * (ticks - i) / ticks;

		html_markup(&plot->page->html,
			    "<line class=grid x2=100%% y1=%.4g%% y2=%.4g%% />"
			    "<text class=y x=-6 y=%.4g%% dy=4>%g</text>",
			    y, y, y, i * spacing);
	}
}

static void draw_times(struct page *page)
{
	struct tick ticks[TICKS_MAX];
	size_t count = axis_of_time(page->start, page->end, ticks);

	for (size_t i = 0; i < count; i++) {
		double x = percent(page, ticks[i].time);

		html_markup(&page->html,
			    "<line class=tick x1=%.2f%% x2=%.2f%% y1=100%% y2=102.5%% />"
			    "<text class='x%s' x=%.2f%% y=100%% dy=19>%s</text>",
			    x, x, ticks[i].is_minor ? " minor" : "", x, ticks[i].label);
	}
}

static void draw_episodes(struct page *page)
{
	for (size_t i = 0; i < page->report->episode_count; i++) {
		const struct cgperf_snapshot *span = page->report->episodes[i].replies.subject;
		double start = span_start(span), end = cgperf_snapshot_time(span);

		draw_stretch(page, "episode", start, end);
		html_markup(&page->html,
			    "<a href=#episode-%zu><circle class=mark cx=%.2f%% cy=-11 r=9 />"
			    "<text class=mark x=%.2f%% y=-7>%zu</text></a>",
			    i + 1, percent(page, (start + end) / 2),
			    percent(page, (start + end) / 2), i + 1);
	}
}

/* No step is shorter than the intervals or summaries that are kept of its time. */
static void print_step_length(struct page *page)
{
	const struct series *series = &page->report->series;
	double longest_ns = 0;

	for (size_t i = 0; i < series->step_count; i++)
		longest_ns = MAX(longest_ns, series->steps[i].usage.interval_ns);
	if (longest_ns > 1.5 * (double)series->step_ns)
		html_text(&page->html, "in steps of up to %s", LENGTH(longest_ns));
	else
		html_text(&page->html, "in steps of %s", LENGTH(series->step_ns));
}

void plot_begin(struct plot *plot, struct page *page, const char *title, double peak)
{
	plot->page = page;
	html_markup(&page->html, "<figure><figcaption>");
	html_text(&page->html, "%s, ", title);
	print_step_length(page);
	html_markup(&page->html, "</figcaption><div class=plot><svg role=img aria-label='");
	html_text(&page->html, "%s", title);
	html_markup(&page->html, "'>");
	draw_episodes(page);
	draw_values(plot, MAX(peak, PEAK_MIN));
	draw_times(page);
	html_markup(&page->html, "\n<svg viewBox='0 0 %d %d' preserveAspectRatio=none>", PLOT_WIDTH,
		    PLOT_HEIGHT);
}

static bool is_hatched(const struct step *step, enum measure measure)
{
	return step->missing_ns > 0 || isnan(step->usage.of[measure]);
}

bool plot_end_drawing(struct plot *plot, enum measure measure)
{
	const struct series *series = &plot->page->report->series;
	const struct step *end = series->steps + series->step_count;
	bool any = false;

	html_markup(&plot->page->html, "</svg>");
	for (const struct step *at = series->steps; at < end; at++) {
		double start = at->start;

		if (at->gap_ns > 0)
			draw_stretch(plot->page, "gap", at[-1].end, start);
		any |= at->gap_ns > 0 || is_hatched(at, measure);
		if (!is_hatched(at, measure))
			continue;
		while (at + 1 < end && step_adjoins(at + 1) && is_hatched(at + 1, measure))
			at++;
		draw_stretch(plot->page, "gap", start, at->end);
	}
	html_markup(&plot->page->html, "</svg><div class=tips>\n");
	return any;
}

/* Each lies over its time, and over any earlier one of the same time. */
static void begin_tip(struct page *page, double start, double end)
{
	html_markup(&page->html, "<div%s style=margin-left:%.2f%%;width:%.2f%%><p><small>",
		    percent(page, start) > 50 ? " class=late" : "", percent(page, start),
		    MAX(percent(page, end) - percent(page, start), 0));
	html_times(&page->html, start, end, page->has_days);
	html_markup(&page->html, "</small>");
}

void plot_begin_tip(struct plot *plot, size_t step)
{
	const struct step *at = &plot->page->report->series.steps[step];

	if (at->gap_ns > 0) {
		begin_tip(plot->page, at[-1].end, at->start);
		html_element(&plot->page->html, "em", "A gap: nothing was recorded");
		plot_end_tip(plot);
	}
	begin_tip(plot->page, at->start, at->end);
	if (at->missing_ns > 0)
		html_element(&plot->page->html, "em", "%s of this has no record",
			     LENGTH(at->missing_ns));
}

void plot_end_tip(struct plot *plot)
{
	html_markup(&plot->page->html, "</div>\n");
}

void plot_begin_legend(struct plot *plot)
{
	html_markup(&plot->page->html, "</div></div><ul class=legend>");
}

void plot_end(struct plot *plot, bool has_hatching)
{
	if (has_hatching)
		html_markup(&plot->page->html,
			    "<li><i class=hatched></i><a href=#coverage>gap, or not measured</a>");
	html_markup(&plot->page->html, "</ul></figure>\n");
}
