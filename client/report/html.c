/* SPDX-License-Identifier: MIT */
#include "report/html.h"

#include <math.h>

#include "util/shorten.h"
#include "util/terminal.h"

#define NAME_COLUMNS 100
#define SHORT_NAME_COLUMNS 40
#define DATE_LENGTH (sizeof("2026-12-24 ") - 1)
#define SHORT_TIME_S 0.9

void html_markup(struct html *html, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vfprintf(html->out, format, arguments);
	va_end(arguments);
}

/* `text` is from terminal_format(), which has made it printable, or NULL. */
static void put(struct html *html, const char *text, bool breaks)
{
	html->out_of_memory |= !text;
	for (const char *at = text; at && *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(html->out, "&#%d;", *at);
		else
			putc(*at, html->out);
		if (breaks && strchr("/.", *at) && at > text)
			fputs("<wbr>", html->out);
	}
}

PRINTF(2, 0) static void put_formatted(struct html *html, const char *format, va_list arguments)
{
	auto_free char *text = terminal_vformat(format, arguments);

	put(html, text, false);
}

void html_text(struct html *html, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	put_formatted(html, format, arguments);
	va_end(arguments);
}

void html_element(struct html *html, const char *tag, const char *format, ...)
{
	va_list arguments;

	html_markup(html, "<%s>", tag);
	va_start(arguments, format);
	put_formatted(html, format, arguments);
	va_end(arguments);
	html_markup(html, "</%.*s>", (int)strcspn(tag, " "), tag);
}

/* A name in a script that runs from right to left must not carry its neighbours along. */
void html_name(struct html *html, const char *name)
{
	auto_free char *text = terminal_format("%s", name);
	auto_free char *cut = text ? terminal_shorten(text, NAME_COLUMNS) : NULL;

	html_markup(html, "<bdi");
	if (cut && !streq(cut, text)) {
		html_markup(html, " title='");
		put(html, text, false);
		html_markup(html, "'");
	}
	html_markup(html, ">");
	put(html, cut, true);
	html_markup(html, "</bdi>");
}

void html_short_name(struct html *html, const char *name)
{
	auto_free char *text = terminal_format("%s", name);
	auto_free char *cut = text ? terminal_shorten(text, SHORT_NAME_COLUMNS) : NULL;

	html_markup(html, "<bdi>");
	put(html, cut, false);
	html_markup(html, "</bdi>");
}

void html_ns(struct html *html, double ns)
{
	if (isnan(ns)) {
		html_text(html, "–");
		return;
	}
	html_markup(html, "<data value=%.0f>", ns);
	html_text(html, "%s", NS(ns));
	html_markup(html, "</data>");
}

void html_real(struct html *html, double value, bool estimated)
{
	if (isnan(value)) {
		html_text(html, "–");
		return;
	}
	html_markup(html, "<data value=%.6g>", value);
	html_text(html, "%s%s", estimated ? "~" : "", value == 0 ? "0" : REAL(value));
	html_markup(html, "</data>");
}

void html_ns_cell(struct html *html, double ns)
{
	html_markup(html, "<td class=n>");
	html_ns(html, ns);
}

void html_real_cell(struct html *html, double value, bool estimated)
{
	html_markup(html, "<td class=n>");
	html_real(html, value, estimated);
}

static const char *format_zone(double epoch_s, char text[NUMBER_SIZE])
{
	time_t seconds = (time_t)epoch_s;
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	return strftime(text, NUMBER_SIZE, "%Z", &local) ? text : "";
}

void html_times(struct html *html, double start, double end, bool dated)
{
	/* A start is worked out from an end that was rounded down to a millisecond. */
	double true_start = start + 0.001;
	uint64_t length_ns = end - start < SHORT_TIME_S ? 0 : NS_PER_S;
	char from[NUMBER_SIZE], to[NUMBER_SIZE], zones[2][NUMBER_SIZE];
	bool same_day, same_zone;

	format_wall_time(length_ns ? true_start : start, length_ns, from);
	format_wall_time(end, length_ns, to);
	same_day = strncmp(from, to, DATE_LENGTH) == 0;
	same_zone = streq(format_zone(true_start, zones[0]), format_zone(end, zones[1]));
	html_text(html, "%s%s%s to %s %s", same_day && !dated ? from + DATE_LENGTH : from,
		  same_zone ? "" : " ", same_zone ? "" : zones[0], same_day ? to + DATE_LENGTH : to,
		  zones[1]);
}
