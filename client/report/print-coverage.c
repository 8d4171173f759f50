/* SPDX-License-Identifier: MIT */
/* What the page lacks, and which of its figures are not exact. */
#include <math.h>

#include "report/print.h"
#include "util/span.h"
#include "views/process-list.h"

#define GAPS_LISTED 20
#define UNATTRIBUTED_SHARE_MIN 0.01

static void print_gap(struct page *page, size_t *count, double ns, const char *where, double start,
		      double end)
{
	if (ns <= 0 || ++*count > GAPS_LISTED)
		return;
	html_markup(&page->html, "<li><b>Gap.</b> ");
	html_ns(&page->html, ns);
	html_text(&page->html, " is missing %s ", where);
	html_times(&page->html, start, end, page->has_days);
	html_text(&page->html, ".");
}

static size_t print_gaps(struct page *page)
{
	const struct series *series = &page->report->series;
	double outside_ns = page_missing_ns(page);
	size_t count = 0;

	for (const struct step *at = series->steps; at < series->steps + series->step_count; at++) {
		if (at->gap_ns > 0)
			print_gap(page, &count, at->gap_ns, "from", at[-1].end, at->start);
		print_gap(page, &count, at->missing_ns, "within", at->start, at->end);
		outside_ns -= at->gap_ns + at->missing_ns;
	}
	if (count > GAPS_LISTED)
		html_element(&page->html, "li", "And %zu more gaps.", count - GAPS_LISTED);
	if (outside_ns > (double)((count + 1) * 2 * NS_PER_MS)) {
		html_markup(&page->html, "<li><b>Gap.</b> ");
		html_text(
			&page->html,
			"%s of the span asked for is missing before or after what the charts show.",
			LENGTH(outside_ns));
		count++;
	}
	if (count > 0)
		html_element(&page->html, "li",
			     "The time in a gap was never counted, or is no longer kept. Means are "
			     "over the time that was recorded.");
	return count;
}

static void print_clock_steps(struct page *page)
{
	const struct series *series = &page->report->series;
	double span_ns = (double)cgperf_snapshot_interval_ns(page->report->span);
	size_t count = 0;

	for (const struct step *at = series->steps; at < series->steps + series->step_count; at++) {
		if (at->clock_set_s == 0 || ++count > GAPS_LISTED)
			continue;
		html_markup(&page->html, "<li><b>The clock was set %s.</b> ",
			    at->clock_set_s < 0 ? "back" : "forward, or the host slept");
		html_times(&page->html, MIN(at->start, at[-1].end), MAX(at->start, at[-1].end),
			   page->has_days);
		html_text(&page->html,
			  at->clock_set_s < 0
				  ? " came twice. The bars overlap, and totals have both."
				  : " has no record.");
	}
	if (series->usage.interval_ns < span_ns - CLOCK_STEP_MIN_S * NS_PER_S)
		html_element(&page->html, "li",
			     "Of the %s recorded, %s is in no chart or table: it was forgotten "
			     "meanwhile, or the clock was set back.",
			     LENGTH(span_ns), LENGTH(span_ns - series->usage.interval_ns));
}

static void print_event(struct page *page, enum measure measure)
{
	const struct series *series = &page->report->series;
	const struct measure_info *info = &measure_infos[measure];
	const struct cgperf_event *event =
		cgperf_snapshot_find_event(page->report->span, info->key);
	const char *lack = measure_lack(page->report->span, measure);

	if (lack && series->measured_ns[measure] > 0) {
		html_markup(&page->html, "<li><b>Partly measured.</b> ");
		html_text(&page->html, "%s covers %s of the %s: %s.", info->name,
			  LENGTH(series->measured_ns[measure]), LENGTH(series->usage.interval_ns),
			  lack);
	} else if (lack) {
		html_markup(&page->html, "<li><b>Not measured.</b> ");
		html_text(&page->html, "%s: %s.", info->name, lack);
	} else if (cgperf_event_status(event) == CGPERF_SCALED) {
		html_markup(&page->html, "<li><b>Estimated.</b> ");
		html_text(
			&page->html,
			"%s was counted for %s of the time, and scaled up. What rests on it has a "
			"~, or a dashed line.",
			info->name, SHARE(cgperf_event_running(event), 1));
	}
}

static void print_blind_spots(struct page *page)
{
	const struct cgperf_snapshot *span = page->report->span;
	const struct cgperf_waits *waits = page->report->whole.replies.waits;
	double system_ns = row_cpu_ns(cgperf_snapshot_system(span));
	double idle_ns = row_cpu_ns(cgperf_snapshot_idle(span));
	double unattributed_ns = row_cpu_ns(cgperf_snapshot_unattributed(span));

	if (!isnan(system_ns) && isnan(idle_ns))
		html_element(&page->html, "li",
			     "The %s engine cannot tell idle time from that of the cgroup /.",
			     cgperf_snapshot_engine(span));
	if (unattributed_ns > UNATTRIBUTED_SHARE_MIN * system_ns)
		html_element(
			&page->html, "li",
			"%s of CPU time is in no chart, since no cgroup could be charged with it.",
			NS(unattributed_ns));
	if (waits && cgperf_waits_count(waits) == WAITS_READ)
		html_element(&page->html, "li",
			     "Waits of up to %s behind one cgroup count as behind unknown tasks.",
			     NS((double)cgperf_wait_ns(cgperf_waits_at(waits, WAITS_READ - 1))));
}

void print_coverage(struct page *page)
{
	static const enum measure shown[] = {
		MEASURE_RAN,	 MEASURE_WAITED, MEASURE_THROTTLED,
		MEASURE_BLOCKED, MEASURE_CYCLES, MEASURE_INSTRUCTIONS
	};
	uint64_t resolution_ns = cgperf_snapshot_resolution_ns(page->report->span);

	html_markup(&page->html, "<section id=coverage><h2>Gaps and estimates</h2><ul>");
	if (print_gaps(page) == 0)
		html_element(&page->html, "li", "All of this span was recorded.");
	print_clock_steps(page);
	if (resolution_ns)
		html_element(&page->html, "li",
			     "Some of it is kept only in summaries of %s, so times are rounded to "
			     "those.",
			     LENGTH(resolution_ns));
	for (size_t i = 0; i < ARRAY_SIZE(shown); i++)
		print_event(page, shown[i]);
	print_blind_spots(page);
	html_markup(&page->html, "</ul></section>\n");
}
