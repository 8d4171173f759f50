/* SPDX-License-Identifier: MIT */
/* The names that libpfm4 takes for another event than perf does. */
#pragma once

#include "common/util.h"

/* `model` is libpfm4's name for a PMU, such as "spr". */
bool name_is_disputed(const char *model, const char *name);
