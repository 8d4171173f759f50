/* SPDX-License-Identifier: MIT */
/* Which flags and operands go with which command, and with each other. */
#pragma once

#include "options/options.h"

/* `timed` if any flag chooses intervals. Complains and returns -EINVAL. */
int check_usage(const struct options *options, bool timed);
