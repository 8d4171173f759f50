/* SPDX-License-Identifier: MIT */
/* The words that go with a negative errno, carried up to where they are logged or sent. */
#pragma once

#include <errno.h>

#include "common/util.h"

/*
 * There is one error type: libcgperf's public one, which the tree knows as `struct error`. So
 * include this header, and never <cgperf.h> before it.
 */
#define cgperf_error error
#include "cgperf/cgperf.h"

/*
 * Both accept a NULL error. The arguments may come from anywhere, so what is not printable is
 * escaped. Text that does not fit ends in "...".
 */
void error_format(struct error *error, const char *format, ...) PRINTF(2, 3);
void error_prepend(struct error *error, const char *format, ...) PRINTF(2, 3);

/* For `return error_set(error, -ENOENT, "no cgroup %s", path);`. */
#define error_set(error, code, ...)                 \
	({                                          \
		int code_ = (code);                 \
		error_format((error), __VA_ARGS__); \
		code_;                              \
	})

#define error_no_memory(error) error_set((error), -ENOMEM, "out of memory")
