/* SPDX-License-Identifier: MIT */
/* The command line. */
#pragma once

#include "options/when.h"
#include "util/query-list.h"

enum command {
	COMMAND_SNAPSHOT,
	COMMAND_WATCH,
	COMMAND_HISTORY,
	COMMAND_DIFF,
	COMMAND_TOP,
	COMMAND_WHY,
	COMMAND_WAITS,
	COMMAND_PS,
	COMMAND_RUN,
	COMMAND_EXPORT,
	COMMAND_REPORT,
	COMMAND_STATUS,
	COMMAND_EVENTS,
	COMMAND_DOCTOR,
	COMMANDS,
};

enum flag_id {
	FLAG_SOCKET,
	FLAG_URL,
	FLAG_ARCHIVE,
	FLAG_TIMEOUT,
	FLAG_JSON,
	FLAG_CSV,
	FLAG_CGROUP,
	FLAG_LABEL,
	FLAG_GROUP_BY,
	FLAG_DEPTH,
	FLAG_EVENTS,
	FLAG_ACTIVE,
	FLAG_TOP,
	FLAG_BY,
	FLAG_RAW,
	FLAG_PER_CPU,
	FLAG_WINDOW,
	FLAG_SINCE,
	FLAG_AT,
	FLAG_FROM,
	FLAG_TO,
	FLAG_STEP,
	FLAG_NOW,
	FLAG_VS_WINDOW,
	FLAG_VS_SINCE,
	FLAG_VS_AT,
	FLAG_VS_FROM,
	FLAG_VS_TO,
	FLAG_FORMAT,
	FLAG_SELF,
	FLAG_TOTAL,
	FLAG_FLAT,
	FLAG_COUNT,
	FLAG_REPLAY,
	FLAG_DURATION,
	FLAG_OUTPUT,
	FLAG_WAIT,
	FLAG_REPEAT,
	FLAG_CONFIG,
	FLAG_SELF_TEST,
	FLAG_HELP,
	FLAG_VERSION,
	FLAGS,
};

/* The flags that take a point in time, for one span. */
struct span_flags {
	struct when from, to, at;
};

struct options {
	enum command command;
	const char *value[FLAGS]; /* NULL if not given, and "1" for a flag that takes nothing */
	char **arguments;	  /* CMD, for run */
	char *events;		  /* the `value` of --events, if that was repeated */
	struct span_flags span, vs_span; /* their `value` is the text in here */
	unsigned timeout_ms;
	uint64_t count, top, repeat; /* 0 if not given */
	uint64_t step_ns;	     /* likewise; only report reads it */
	bool has_default_span;	     /* the time in `value` was not asked for */

	struct query_list query; /* what is the daemon's business */
	size_t cgroup_count;
};

/*
 * Complains of wrong usage and returns -EINVAL. With --help or --version nothing else is checked.
 */
int options_parse(struct options *options, int argc, char **argv);
void options_clear(struct options *options);

static inline const char *const *options_query(const struct options *options)
{
	return query_list_items(&options->query);
}

/* Whether any flag chooses intervals. The second adds those flags to a query. */
bool options_have_time(const struct options *options);
void options_add_time(const struct options *options, struct query_list *query);
/* Whether --from, --to or --step is given. */
bool options_have_span(const struct options *options);

/* when_parse(), but that with --archive a time of day is on the file's last day. */
int options_parse_when(const struct options *options, const char *typed, const struct when *start,
		       struct when *when, struct error *error);

/* The first cgroup that was asked for, or NULL. */
const char *options_cgroup(const struct options *options);

/* Complains if it fails. */
int options_client(const struct options *options, struct cgperf_client **client);
