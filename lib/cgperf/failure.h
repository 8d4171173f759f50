/* SPDX-License-Identifier: MIT */
/* Fills in a struct cgperf_error. */
#pragma once

#include <errno.h>

#include "cgperf/cgperf.h"
#include "common/util.h"

/* The arguments may come from the daemon or a file: what is not printable is escaped. */
void failure_format(struct cgperf_error *error, const char *format, ...) PRINTF(2, 3);

#define failure(error, code, ...)                     \
	({                                            \
		int code_ = (code);                   \
		failure_format((error), __VA_ARGS__); \
		code_;                                \
	})

#define failure_no_memory(error) failure((error), -ENOMEM, "out of memory")
