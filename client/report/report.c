/* SPDX-License-Identifier: MIT */
/* cgperfctl report. */
#include <locale.h>

#include "commands/commands.h"
#include "commands/output-file.h"
#include "report/print.h"
#include "util/span.h"
#include "util/terminal.h"
#include "util/zone.h"
#include "views/coverage.h"

DEFINE_CLEANUP(locale_t, freelocale)

static const char page_style[] = {
#include "report/style.inc"
};

static const char *host_of(const struct report *report)
{
	return report->span ? cgperf_snapshot_host(report->span)
			    : cgperf_status_text(report->source->status, "host") ?: "";
}

static void print_span(struct page *page)
{
	const struct cgperf_snapshot *span = page->report->span;

	if (page->clock_was_set)
		html_times(&page->html, page->start, page->end, true);
	else if (span)
		html_times(&page->html, span_start(span), cgperf_snapshot_time(span), true);
	else
		html_text(&page->html, "nothing recorded");
}

/* Should a name ever get past the escaping, the policy lets it neither run nor fetch anything. */
static void print_head(struct page *page)
{
	html_markup(&page->html,
		    "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
		    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		    "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
		    "<meta name=viewport content='width=device-width, initial-scale=1'>\n<title>");
	html_text(&page->html, "%s, ", host_of(page->report));
	print_span(page);
	html_markup(&page->html,
		    " – cgperf</title>\n<style>%s</style>\n"
		    "<svg class=defs aria-hidden=true><pattern id=hatch width=6 height=6 "
		    "patternUnits=userSpaceOnUse patternTransform=rotate(45)>"
		    "<rect width=1.5 height=6 /></pattern></svg>\n<main>",
		    page_style);
}

static void print_facts(struct page *page)
{
	const struct cgperf_snapshot *span = page->report->span;
	const struct query_list *query = &page->report->source->options->query;
	char offset[ZONE_OFFSET_SIZE];

	html_markup(&page->html, "<ul class=facts>");
	html_element(&page->html, "li", "%s recorded", LENGTH(cgperf_snapshot_interval_ns(span)));
	if (page_missing_ns(page) > 0)
		html_markup(&page->html, "<li><a class=warning href=#coverage>%s missing</a>",
			    LENGTH(page_missing_ns(page)));
	if (page->clock_was_set)
		html_markup(&page->html,
			    "<li><a class=warning href=#coverage>the clock jumped</a>");
	html_element(&page->html, "li", "%u CPU%s", cgperf_snapshot_cpus(span),
		     cgperf_snapshot_cpus(span) == 1 ? "" : "s");
	html_element(&page->html, "li", "%zu cgroups",
		     cgperf_snapshot_row_count(page->report->whole.replies.labelled
						       ?: page->report->whole.replies.host));
	html_element(&page->html, "li", "times are UTC%s",
		     zone_format_offset((time_t)page->end, offset));
	for (size_t i = 0; i < query->count; i++) {
		const char *filter = skip_prefix(query->items[i], "cgroup=")
					     ?: skip_prefix(query->items[i], "label=");

		if (filter)
			html_element(&page->html, "li class=warning", "only %s", filter);
	}
	html_markup(&page->html, "</ul>");
}

static void print_page(struct page *page)
{
	static void (*const sections[])(struct page *) = {
		print_verdicts, print_stacks, print_matrix,   print_processes,
		print_ipc,	print_totals, print_coverage,
	};
	const struct report *report = page->report;

	print_head(page);
	html_markup(&page->html, "<header><h1>");
	html_name(&page->html, host_of(report));
	html_markup(&page->html, " <span>");
	print_span(page);
	html_markup(&page->html, "</span></h1>");
	if (report->span)
		print_facts(page);
	html_markup(&page->html, "</header>\n");
	for (size_t i = 0; report->span && i < ARRAY_SIZE(sections); i++)
		sections[i](page);
	if (!report->span) {
		html_markup(&page->html, "<article><h3>Nothing was recorded in this span</h3>");
		html_element(&page->html, "p", "So there is no verdict and no chart: %s.",
			     report->emptiness.text);
		html_markup(&page->html, "</article>");
	}
	html_markup(&page->html, "<footer>Made by cgperfctl " PACKAGE_VERSION "</footer></main>\n");
}

static int make_page(const struct report *report, char **text, size_t *size)
{
	FILE *out = open_memstream(text, size);
	struct page page;
	int r = out ? page_init(&page, report, out) : -ENOMEM;

	if (r == 0) {
		print_page(&page);
		r = page.html.out_of_memory || ferror(out) ? -ENOMEM : 0;
	}
	return out && fclose(out) != 0 ? -ENOMEM : r;
}

static void tell(const struct report *report, const char *path, size_t size)
{
	char span[SPAN_TEXT_SIZE], bytes[NUMBER_SIZE];

	if (!report->span)
		notice("warning: the report is empty: %s", report->emptiness.text);
	else if (!report->source->options->has_default_span)
		notice_coverage(report->span);
	if (!output_file_is_stdout(path))
		print_line(stdout, "%s: %s in %s", path,
			   report->span ? describe_span(report->span, span) : "nothing",
			   format_bytes((double)size, bytes));
}

/* With the status had, a later -ENOENT is about the time and not about the socket. */
static int open_source(struct source *source)
{
	struct error error;
	int r = options_client(source->options, &source->second);

	if (r < 0)
		return r;
	r = cgperf_get_status(source->client, &source->status, &error);
	return r < 0 ? complain_of_request(r, &error) : 0;
}

int command_report(const struct options *options, struct cgperf_client *client)
{
	CLEANUP(source_clear) struct source source = { .options = options, .client = client };
	CLEANUP(report_clear) struct report report = { .source = &source };
	CLEANUP(freelocale) locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	const char *path = options->value[FLAG_OUTPUT];
	auto_free char *text = NULL;
	struct error error;
	size_t size = 0;
	int r = open_source(&source);

	if (r < 0)
		return r;
	/* The page is UTF-8, and has the same names whatever the terminal can show. */
	uselocale(utf8);
	r = output_file_check(path, "a report", options->value[FLAG_ARCHIVE], &error)
		    ?: report_gather(&report, &error);
	if (r == 0 && make_page(&report, &text, &size) < 0)
		r = error_no_memory(&error);
	uselocale(LC_GLOBAL_LOCALE);
	r = r ?: output_file_write(path, text, size, &error);
	if (r < 0)
		return complain_of_request(r, &error);
	tell(&report, path, size);
	return 0;
}
