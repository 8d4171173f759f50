/* SPDX-License-Identifier: MIT */
/* Each command returns an exit status, or a negative errno that it has complained of. */
#pragma once

#include "options/options.h"

int command_snapshot(const struct options *options);
int command_watch(const struct options *options);
int command_history(const struct options *options);
int command_diff(const struct options *options);
int command_top(const struct options *options);
int command_why(const struct options *options);
int command_waits(const struct options *options);
int command_ps(const struct options *options);
int command_export(const struct options *options);
int command_report(const struct options *options);
int command_run(const struct options *options);
int command_status(const struct options *options);
int command_events(const struct options *options);
int command_doctor(const struct options *options);
