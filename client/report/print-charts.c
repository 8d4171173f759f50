/* SPDX-License-Identifier: MIT */
/* The charts over time. */
#include <math.h>

#include "report/plot.h"
#include "report/print.h"
#include "report/rank.h"

/* A band that never has this much of a chart's height would be a name without a colour. */
#define VISIBLE_MIN 0.004
/* A delay that never reaches this many tasks gets a sentence, and no chart. */
#define CHARTED_MIN 0.005
/* The IPC of less CPU use than this is noise. */
#define IPC_CPUS_MIN COMPARED_CPUS_MIN

/* What is drawn of one step. */
struct column {
	double bands[BANDS], all;
};

struct chart {
	struct plot plot;
	enum measure measure;
	struct column *columns;
	double peak;
	int order[BANDS]; /* of the bands that are shown, from the bottom */
	size_t band_count;
	double total_ns[BANDS];
};

static void chart_clear_at(struct chart *chart)
{
	free(chart->columns);
}

static double tasks(const struct series *series, const struct sample *sample, enum measure measure)
{
	return sample->of[measure] / series->steps[sample->step].usage.interval_ns;
}

static void add_track(struct chart *chart, const struct series *series, const struct track *track,
		      size_t band)
{
	double peak = 0;

	for (size_t i = 0; i < track->count; i++)
		peak = MAX(peak, tasks(series, &track->samples[i], chart->measure));
	if (peak < VISIBLE_MIN * chart->peak)
		band = OTHERS;
	for (size_t i = 0; i < track->count; i++)
		chart->columns[track->samples[i].step].bands[band] +=
			tasks(series, &track->samples[i], chart->measure);
	chart->total_ns[band] += track->usage.of[chart->measure];
}

/* The steadiest lie lowest, since each band takes on the shape of those below it. */
static void order_bands(struct chart *chart, size_t step_count)
{
	double steadiness[BANDS] = { 0 };

	for (size_t band = 0; band < BANDS; band++) {
		double peak = 0;

		for (size_t i = 0; i < step_count; i++)
			peak = MAX(peak, chart->columns[i].bands[band]);
		if (peak > 0)
			steadiness[band] = chart->total_ns[band] / peak;
	}
	chart->band_count = take_several(steadiness, BANDS, chart->order, BANDS, 0);
}

static void stack_up(struct chart *chart, const struct page *page)
{
	const struct series *series = &page->report->series;

	for (size_t i = 0; i < series->step_count; i++) {
		const struct usage *usage = &series->steps[i].usage;

		chart->columns[i].all = usage->of[chart->measure] / usage->interval_ns;
		chart->peak = fmax(chart->peak, chart->columns[i].all);
	}
	for (size_t i = 0; i < series->track_count; i++)
		add_track(chart, series, &series->tracks[i], band_of(page, (int)i));
	order_bands(chart, series->step_count);
}

/* From the axis up to the top of the band at `level`. Lower ones are painted over it. */
static void draw_band(struct chart *chart, size_t level)
{
	struct plot *plot = &chart->plot;
	const struct series *series = &plot->page->report->series;
	struct html *html = &plot->page->html;

	html_markup(html, "<path class=c%d d='", chart->order[level]);
	for (size_t i = 0; i < series->step_count; i++) {
		const struct step *step = &series->steps[i];
		double top = 0;

		for (size_t below = 0; below <= level; below++)
			top += chart->columns[i].bands[chart->order[below]];
		if (i == 0 || !step_adjoins(step))
			html_markup(html, "M%d %d", plot_x(plot, step->start), PLOT_HEIGHT);
		html_markup(html, "V%dH%d", plot_y(plot, top), plot_x(plot, step->end));
		if (i + 1 == series->step_count || !step_adjoins(step + 1))
			html_markup(html, "V%dZ", PLOT_HEIGHT);
	}
	html_markup(html, "'/>\n");
}

/* The bands are listed as they lie, from the top. */
static void print_stack_tip(struct chart *chart, size_t step)
{
	const struct column *column = &chart->columns[step];
	struct page *page = chart->plot.page;

	plot_begin_tip(&chart->plot, step);
	for (size_t level = chart->band_count; level-- > 0;) {
		if (column->bands[chart->order[level]] == 0)
			continue;
		print_band(page, (size_t)chart->order[level], true);
		html_real(&page->html, column->bands[chart->order[level]], false);
	}
	if (isnan(column->all)) {
		html_element(&page->html, "em", "Not measured");
	} else {
		html_element(&page->html, "b", "in all");
		html_real(&page->html, column->all, false);
	}
	plot_end_tip(&chart->plot);
}

static void draw_stack(struct chart *chart, struct page *page, const char *title)
{
	double totals_ns[BANDS];
	bool has_hatching;
	int band;

	plot_begin(&chart->plot, page, title, chart->peak);
	for (size_t level = chart->band_count; level-- > 0;)
		draw_band(chart, level);
	has_hatching = plot_end_drawing(&chart->plot, chart->measure);
	for (size_t i = 0; i < page->report->series.step_count; i++)
		print_stack_tip(chart, i);
	plot_begin_legend(&chart->plot);
	memcpy(totals_ns, chart->total_ns, sizeof(totals_ns));
	while ((band = take_highest(totals_ns, BANDS)) >= 0) {
		html_markup(&page->html, "<li>");
		print_band(page, (size_t)band, false);
		html_ns(&page->html, chart->total_ns[band]);
	}
	plot_end(&chart->plot, has_hatching);
}

static void say_not_measured(struct page *page, enum measure measure)
{
	html_element(&page->html, "p class=absent", "Not measured: %s (%s).",
		     measure_infos[measure].name,
		     measure_lack(page->report->span, measure) ?: "no step has it");
}

static void print_stack(struct page *page, enum measure measure, const char *title)
{
	const struct series *series = &page->report->series;
	CLEANUP(chart_clear)
	struct chart chart = {
		.measure = measure,
		.columns = calloc(series->step_count + 1, sizeof(struct column)),
	};

	page->html.out_of_memory |= !chart.columns;
	if (!chart.columns)
		return;
	stack_up(&chart, page);
	if (series->measured_ns[measure] == 0)
		say_not_measured(page, measure);
	else if (measure == MEASURE_RAN || chart.peak >= CHARTED_MIN)
		draw_stack(&chart, page, title);
	else if (series->usage.of[measure] == 0)
		html_element(&page->html, "p class=absent", "None in the %s that was measured.",
			     LENGTH(series->measured_ns[measure]));
	else
		html_element(&page->html, "p class=absent",
			     "Next to none: %s in the %s that was measured.",
			     NS(series->usage.of[measure]), LENGTH(series->measured_ns[measure]));
}

void print_stacks(struct page *page)
{
	static const struct {
		const char *id, *heading, *title;
	} words[TIME_MEASURES] = {
		[MEASURE_RAN] = { "cpu", "CPU use", "CPUs in use" },
		[MEASURE_WAITED] = { "waiting", "Waiting for a CPU",
				     "Tasks that were ready and had no CPU" },
		[MEASURE_THROTTLED] = { "throttled", "Throttling",
					"Tasks that were held back by a CPU limit" },
		[MEASURE_BLOCKED] = { "blocked", "Blocked on I/O",
				      "Tasks that were blocked on I/O" },
	};

	for (enum measure measure = 0; measure < TIME_MEASURES; measure++) {
		html_markup(&page->html, "<section id=%s><h2>%s</h2>", words[measure].id,
			    words[measure].heading);
		print_stack(page, measure, words[measure].title);
		html_markup(&page->html, "</section>\n");
	}
}

static void find_ipc(struct chart *chart, const struct page *page, size_t band)
{
	const struct series *series = &page->report->series;
	const struct track *track = &series->tracks[page->palette.workloads[band]];
	bool any = false;

	for (size_t i = 0; i < track->count; i++) {
		const struct sample *sample = &track->samples[i];
		double *ipc = &chart->columns[sample->step].bands[band];

		if (sample->of[MEASURE_CYCLES] == 0 ||
		    (series->measured_ns[MEASURE_RAN] > 0 &&
		     tasks(series, sample, MEASURE_RAN) < IPC_CPUS_MIN))
			continue;
		*ipc = sample->of[MEASURE_INSTRUCTIONS] / sample->of[MEASURE_CYCLES];
		chart->peak = MAX(chart->peak, *ipc);
		any = true;
	}
	if (any)
		chart->order[chart->band_count++] = (int)band;
}

/* The exact steps of a band, or the estimated ones. */
static void draw_line(struct chart *chart, int band, bool estimated)
{
	struct plot *plot = &chart->plot;
	const struct series *series = &plot->page->report->series;
	bool goes_on = false;

	html_markup(&plot->page->html, "<path class='line c%d%s' d='", band,
		    estimated ? " estimated" : "");
	for (size_t i = 0; i < series->step_count; i++) {
		const struct step *step = &series->steps[i];
		double ipc = chart->columns[i].bands[band];
		bool has = !isnan(ipc) && step->usage.estimated == estimated;

		if (has && goes_on && step_adjoins(step))
			html_markup(&plot->page->html, "V%d", plot_y(plot, ipc));
		else if (has)
			html_markup(&plot->page->html, "M%d %d", plot_x(plot, step->start),
				    plot_y(plot, ipc));
		if (has)
			html_markup(&plot->page->html, "H%d", plot_x(plot, step->end));
		goes_on = has;
	}
	html_markup(&plot->page->html, "'/>\n");
}

static void print_ipc_tip(struct chart *chart, size_t step)
{
	struct page *page = chart->plot.page;
	const struct usage *usage = &page->report->series.steps[step].usage;

	plot_begin_tip(&chart->plot, step);
	for (size_t i = 0; i < chart->band_count; i++) {
		if (isnan(chart->columns[step].bands[chart->order[i]]))
			continue;
		print_band(page, (size_t)chart->order[i], true);
		html_real(&page->html, chart->columns[step].bands[chart->order[i]],
			  usage->estimated);
	}
	html_element(&page->html, "b", "of all");
	html_real(&page->html, usage_ipc(usage), usage->estimated);
	plot_end_tip(&chart->plot);
}

static void draw_ipc(struct chart *chart, struct page *page)
{
	const struct series *series = &page->report->series;
	bool has_hatching;

	plot_begin(&chart->plot, page, "Instructions per cycle", chart->peak);
	for (size_t i = chart->band_count; i-- > 0;) {
		draw_line(chart, chart->order[i], false);
		draw_line(chart, chart->order[i], true);
	}
	has_hatching = plot_end_drawing(&chart->plot, MEASURE_INSTRUCTIONS);
	for (size_t i = 0; i < series->step_count; i++)
		print_ipc_tip(chart, i);
	plot_begin_legend(&chart->plot);
	for (size_t i = 0; i < chart->band_count; i++) {
		const struct track *track =
			&series->tracks[page->palette.workloads[chart->order[i]]];

		html_markup(&page->html, "<li>");
		print_band(page, (size_t)chart->order[i], false);
		html_real(&page->html, usage_ipc(&track->usage), track->usage.estimated);
	}
	if (series->usage.estimated)
		html_markup(&page->html,
			    "<li><i class=dashed></i><a href=#coverage>~ estimated</a>");
	plot_end(&chart->plot, has_hatching);
}

void print_ipc(struct page *page)
{
	const struct series *series = &page->report->series;
	CLEANUP(chart_clear)
	struct chart chart = {
		.columns = calloc(series->step_count + 1, sizeof(struct column)),
	};

	page->html.out_of_memory |= !chart.columns;
	if (!chart.columns)
		return;
	for (size_t i = 0; i < series->step_count * COLOURS; i++)
		chart.columns[i / COLOURS].bands[i % COLOURS] = NAN;
	for (size_t band = 0; band < page->palette.count; band++)
		find_ipc(&chart, page, band);
	html_markup(&page->html, "<section id=ipc><h2>Instructions per cycle (IPC)</h2>");
	if (series->measured_ns[MEASURE_CYCLES] == 0)
		say_not_measured(page, MEASURE_CYCLES);
	else if (series->measured_ns[MEASURE_INSTRUCTIONS] == 0)
		say_not_measured(page, MEASURE_INSTRUCTIONS);
	else if (chart.band_count == 0)
		html_element(&page->html, "p class=absent", "Nothing ran for long enough to tell.");
	else
		draw_ipc(&chart, page);
	html_markup(&page->html, "</section>\n");
}
