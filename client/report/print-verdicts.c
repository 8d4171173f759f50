/* SPDX-License-Identifier: MIT */
/* What `why` says of each episode, and of the whole span. */
#include <math.h>

#include "report/print.h"
#include "util/span.h"
#include "views/process-list.h"
#include "why/print.h"

#define HOLDERS_LISTED 3
#define PROCESSES_NAMED 3
#define PART_SHARE_MIN 0.01

static void print_cause(struct page *page, const struct judgement *judgement,
			const struct finding *finding)
{
	auto_free char *cause = describe_cause(finding, &judgement->findings.names);

	page->html.out_of_memory |= !cause;
	html_name(&page->html, cause ?: "");
}

static void print_sentences(struct page *page, const struct finding *finding)
{
	const struct verdict *verdict = &finding->verdict;
	struct html *html = &page->html;

	html_markup(html, "<p>It ");
	if (!isnan(finding->facts.now.of[MEASURE_RAN])) {
		html_text(html, "ran for ");
		html_ns(html, finding->facts.now.of[MEASURE_RAN]);
		html_text(html, ", and ");
	}
	html_text(html, "lost ");
	html_ns(html, verdict->by_cause_ns[verdict->cause]);
	html_text(html, " %s.", describe_loss(verdict->cause));
	for (enum cause also = 0; also < DELAY_CAUSES; also++)
		if (verdict->also[also])
			html_text(html, " It also lost %s %s.", NS(verdict->by_cause_ns[also]),
				  describe_loss(also));
	html_markup(html, "</p>");
}

/* Returns false, having printed nothing, for a part that is too small to matter. */
static bool begin_part(struct page *page, double ns, double whole_ns)
{
	if (!(ns >= PART_SHARE_MIN * whole_ns))
		return false;
	html_markup(&page->html, "<tr>");
	html_ns_cell(&page->html, ns);
	html_markup(&page->html, "<td class=bar><span style=width:%.0f%%></span><td>",
		    100 * ns / whole_ns);
	return true;
}

static void print_neighbours(struct page *page, const struct judgement *judgement,
			     const struct facts *facts, double whole_ns)
{
	double rest_ns = facts->behind_ns[HOLDER_NEIGHBOUR];

	for (size_t i = 0; i < MIN(facts->culprits.count, HOLDERS_LISTED); i++) {
		const struct culprit *culprit = &facts->culprits.items[i];

		if (!begin_part(page, culprit->ns, whole_ns))
			break;
		rest_ns -= culprit->ns;
		html_text(&page->html, "waited behind ");
		if (culprit->members == 1)
			print_cgroup(page, &judgement->findings.names, culprit->path);
		else
			html_text(&page->html, "%zu cgroups in %s", culprit->members,
				  name_index_shorten(&judgement->findings.names, culprit->path));
	}
	if (begin_part(page, rest_ns, whole_ns))
		html_text(&page->html, "waited behind other neighbours");
}

/* Where its tasks' time went, when they wanted to work. */
static void print_parts(struct page *page, const struct judgement *judgement,
			const struct facts *facts)
{
	const double *ns = facts->now.of;
	double whole_ns = 1;

	for (enum measure measure = 0; measure < TIME_MEASURES; measure++)
		whole_ns += fmax(ns[measure], 0);
	html_markup(&page->html, "<table class=parts>");
	if (begin_part(page, ns[MEASURE_RAN], whole_ns))
		html_text(&page->html, "ran");
	print_neighbours(page, judgement, facts, whole_ns);
	for (enum holder holder = HOLDER_ITSELF; holder < HOLDERS; holder++)
		if (begin_part(page, facts->behind_ns[holder], whole_ns))
			html_text(&page->html, "waited behind %s", describe_holder(holder));
	if (begin_part(page, ns[MEASURE_THROTTLED], whole_ns))
		html_text(&page->html, "was throttled");
	if (begin_part(page, ns[MEASURE_BLOCKED], whole_ns))
		html_text(&page->html, "was blocked on I/O");
	html_markup(&page->html, "</table>");
}

static void print_processes_in_way(struct page *page, const struct finding *finding)
{
	char text[NUMBER_SIZE];

	for (size_t i = 0; i < MIN(finding->process_count, PROCESSES_NAMED); i++) {
		const struct cgperf_process *process = finding->processes[i];

		if (row_cpu_ns(cgperf_process_row(process)) <
		    PART_SHARE_MIN * row_cpu_ns(cgperf_process_row(finding->processes[0])))
			break;
		html_markup(&page->html, i == 0 ? "<p class=aside>In its way: " : ", ");
		html_element(&page->html, "code", "%s", cgperf_process_comm(process));
		if (cgperf_process_gathered(process))
			html_text(&page->html, " (smaller ones");
		else
			html_text(&page->html, " (pid %s", format_pid(process, false, text));
		html_text(&page->html, ", ran for %s)",
			  NS(row_cpu_ns(cgperf_process_row(process))));
	}
	if (finding->process_count)
		html_markup(&page->html, ".</p>");
}

static void print_victims(struct page *page, const struct judgement *judgement, size_t first)
{
	if (first >= judgement->listed_count)
		return;
	html_markup(&page->html,
		    "<table class=victims><thead><tr><th>%s<th>Held up by<th class=n>Ran"
		    "<th class=n>Lost<tbody>",
		    first ? "Also then" : "Cgroup");
	for (size_t i = first; i < judgement->listed_count; i++) {
		const struct finding *finding = judgement->listed[i];

		html_markup(&page->html, "<tr><td>");
		print_cgroup(page, &judgement->findings.names, finding->facts.cgroup);
		html_markup(&page->html, "<td>");
		print_cause(page, judgement, finding);
		if (finding->process_count) {
			html_text(&page->html, " (");
			html_element(&page->html, "code", "%s",
				     cgperf_process_comm(finding->processes[0]));
			html_text(&page->html, ")");
		}
		html_ns_cell(&page->html, finding->facts.now.of[MEASURE_RAN]);
		html_ns_cell(&page->html, finding->verdict.delay_ns);
	}
	html_markup(&page->html, "</table>");
	if (judgement->left_out)
		html_element(&page->html, "p class=aside", "And %zu more.", judgement->left_out);
}

static void print_worst(struct page *page, const struct judgement *judgement)
{
	const struct finding *finding = judgement->listed[0];

	html_markup(&page->html, "<h3>");
	html_name(&page->html,
		  name_index_shorten(&judgement->findings.names, finding->facts.cgroup));
	html_markup(&page->html, " <span>was held up by</span> ");
	print_cause(page, judgement, finding);
	html_markup(&page->html, "</h3>");
	print_sentences(page, finding);
	print_parts(page, judgement, &finding->facts);
	print_processes_in_way(page, finding);
	print_victims(page, judgement, 1);
}

static void print_episode(struct page *page, size_t index)
{
	const struct judgement *episode = &page->report->episodes[index];
	const struct cgperf_snapshot *span = episode->replies.subject;

	html_markup(&page->html, "<article id=episode-%zu><p class=when><b class=mark>%zu</b>",
		    index + 1, index + 1);
	html_times(&page->html, span_start(span), cgperf_snapshot_time(span), page->has_days);
	html_text(&page->html, " · %s", LENGTH(span_extent_ns(span)));
	html_markup(&page->html, "</p>");
	print_worst(page, episode);
	html_markup(&page->html, "</article>\n");
}

static bool lacks_a_wait(const struct cgperf_snapshot *span)
{
	return measure_lack(span, MEASURE_WAITED) || measure_lack(span, MEASURE_THROTTLED) ||
	       measure_lack(span, MEASURE_BLOCKED);
}

static void print_whole(struct page *page)
{
	const struct report *report = page->report;

	html_markup(&page->html, "<article id=whole><p class=when>Over the whole span</p>");
	if (report->whole.listed_count > 0 && report->episode_count == 0)
		print_worst(page, &report->whole);
	else if (report->whole.listed_count > 0)
		print_victims(page, &report->whole, 0);
	else if (lacks_a_wait(report->span))
		html_element(&page->html, "h3",
			     "Cannot tell who was held up: not every wait is measured");
	else if (report->episode_count > 0)
		html_element(&page->html, "p", "On average, no cgroup was held up.");
	else
		html_element(&page->html, "h3", "No cgroup was held up");
	html_markup(&page->html, "</article>\n");
}

void print_verdicts(struct page *page)
{
	const struct report *report = page->report;

	html_markup(&page->html, "<section id=verdicts><h2>Verdicts</h2>");
	for (size_t i = 0; i < report->episode_count; i++)
		print_episode(page, i);
	print_whole(page);
	html_markup(&page->html, "<p class=aside>");
	if (report->episode_count)
		html_text(&page->html,
			  "A number marks an episode, here and in the charts: a time in "
			  "which the delay was far above the usual. ");
	if (report->has_more_spells)
		html_text(&page->html,
			  "Only the worst rises in delay were judged; the charts have more. ");
	html_text(&page->html, "Times are sums over tasks, so they can exceed the clock's. ");
	if (lacks_a_wait(report->span))
		html_markup(&page->html, "Some waits were <a href=#coverage>not measured</a>. ");
	html_text(&page->html,
		  "Not looked at: locks, memory, caches, the network and other services.");
	html_markup(&page->html, "</p></section>\n");
}
