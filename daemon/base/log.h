/* SPDX-License-Identifier: MIT */
/* Messages to the journal or to stderr: escaped, rate-limited, and never blocking the caller. */
#pragma once

#include <stdatomic.h>
#include <syslog.h>

#include "common/util.h"

/* Each place in the source may log this often in each window; the rest is counted. */
#define LOG_BURST 10
#define LOG_WINDOW_NS (60 * NS_PER_S)

struct log_site {
	const char *file, *function;
	int line;
	_Atomic uint64_t window_start_ns;
	atomic_uint messages; /* in this window, those held back included */
};

void log_write(struct log_site *site, int priority, const char *format, ...) PRINTF(3, 4);

#define log_at(priority, ...)                                          \
	do {                                                           \
		static struct log_site site_ = { .file = __FILE__,     \
						 .function = __func__, \
						 .line = __LINE__ };   \
		log_write(&site_, (priority), __VA_ARGS__);            \
	} while (0)

#define log_error(...) log_at(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_at(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_at(LOG_INFO, __VA_ARGS__)

/* Messages of less urgency are dropped, uncounted. Only for before there are threads. */
void log_set_level(int priority);

/* From here on a thread does the writing, and messages are dropped when it cannot keep up. */
int log_start(void);

/* Gives that thread a moment to write what is queued, and ends it. */
void log_stop(void);

/* Messages lost to the rate limit or to a full queue. */
uint64_t log_dropped(void);
