/* SPDX-License-Identifier: MIT */
/* Numbers as people read them. Each function returns `text`. */
#pragma once

#include <stdint.h>

#define NUMBER_SIZE 48

/* Exact up to 99999, then with three digits and a prefix: "1.23M". */
const char *format_count(double count, char text[NUMBER_SIZE]);
const char *format_ns(double ns, char text[NUMBER_SIZE]);
/* For time that has passed: "2.00d" where format_ns() gives "48.0h". */
const char *format_length(uint64_t ns, char text[NUMBER_SIZE]);
const char *format_bytes(double bytes, char text[NUMBER_SIZE]);
/* Two decimals. What is not 0 never reads as 0. */
const char *format_real(double value, char text[NUMBER_SIZE]);
/* "12%". What is neither nothing nor all never reads as 0% or 100%. */
const char *format_share(double part, double whole, char text[NUMBER_SIZE]);
/* Every digit, in groups: "1,234,567". */
const char *format_grouped(uint64_t count, char text[NUMBER_SIZE]);
/* Local date and time, with milliseconds if the interval is below a second. */
const char *format_wall_time(double epoch_s, uint64_t interval_ns, char text[NUMBER_SIZE]);
/* The same, with its offset from UTC if the clocks show that time twice. */
const char *format_time(double epoch_s, uint64_t interval_ns, char text[NUMBER_SIZE]);
