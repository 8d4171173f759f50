/* SPDX-License-Identifier: MIT */
/*
 * Text on its way into the page. Whatever a format gives is escaped, so no name can be markup. A
 * `tag` is trusted, and may have attributes, as in "td class=n".
 */
#pragma once

#include "common/util.h"
#include "output/format.h"

#define NS(ns) format_ns((ns), (char[NUMBER_SIZE]){ 0 })
#define LENGTH(ns) format_length((uint64_t)(ns), (char[NUMBER_SIZE]){ 0 })
#define REAL(value) format_real((value), (char[NUMBER_SIZE]){ 0 })
#define SHARE(part, whole) format_share((part), (whole), (char[NUMBER_SIZE]){ 0 })

struct html {
	FILE *out;
	bool out_of_memory;
};

/* Not escaped: for literals and numbers only. */
void html_markup(struct html *html, const char *format, ...) PRINTF(2, 3);

void html_text(struct html *html, const char *format, ...) PRINTF(2, 3);
void html_element(struct html *html, const char *tag, const char *format, ...) PRINTF(3, 4);

/* A name that may break after each slash or dot. A very long one is whole only on hover. */
void html_name(struct html *html, const char *name);
/* The same where it is repeated many times, and so cut short. */
void html_short_name(struct html *html, const char *name);

/* Rounded for people, and exact in the attribute `value`. NAN is a dash. */
void html_ns(struct html *html, double ns);
void html_real(struct html *html, double value, bool estimated);
/* The same as cells of a table. */
void html_ns_cell(struct html *html, double ns);
void html_real_cell(struct html *html, double value, bool estimated);

/* Such as "03:10:00 to 03:20:00 CET", with the date where `dated` or the two differ in it. */
void html_times(struct html *html, double start, double end, bool dated);
