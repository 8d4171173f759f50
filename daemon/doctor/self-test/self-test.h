/* SPDX-License-Identifier: MIT */
/* cgperfd --doctor --self-test: counts workloads whose right answers are known. */
#pragma once

#include "config/config.h"

/* Prints the report, and returns the exit status: 1 for a wrong answer, or if it could not run. */
int self_test_run(const struct config *config);
