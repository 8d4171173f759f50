/* SPDX-License-Identifier: MIT */
/* cgperfd --doctor: what this host allows, what it does not, and how to mend it. */
#pragma once

#include "config/config.h"

/* Prints the findings, and returns the exit status: 1 if the daemon could not run. */
int doctor_run(const struct config *config);
