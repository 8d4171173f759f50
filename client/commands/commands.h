/* SPDX-License-Identifier: MIT */
/* Each command returns an exit status, or a negative errno that it has complained of. */
#pragma once

#include "options/options.h"

/* `client` asks the daemon or the archive. It is NULL for top with --replay. */
int command_snapshot(const struct options *options, struct cgperf_client *client);
int command_watch(const struct options *options, struct cgperf_client *client);
int command_history(const struct options *options, struct cgperf_client *client);
int command_diff(const struct options *options, struct cgperf_client *client);
int command_top(const struct options *options, struct cgperf_client *client);
int command_why(const struct options *options, struct cgperf_client *client);
int command_waits(const struct options *options, struct cgperf_client *client);
int command_ps(const struct options *options, struct cgperf_client *client);
int command_export(const struct options *options, struct cgperf_client *client);
int command_report(const struct options *options, struct cgperf_client *client);
int command_status(const struct options *options, struct cgperf_client *client);

/* These need no running daemon. */
int command_run(const struct options *options);
int command_events(const struct options *options);
int command_doctor(const struct options *options);
