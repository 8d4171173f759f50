/* SPDX-License-Identifier: MIT */
/* cgperfd --list-events: what this machine can count. */
#pragma once

#include "config/config.h"

/* Prints the list, and returns the exit status. */
int list_events(const struct config *config);
