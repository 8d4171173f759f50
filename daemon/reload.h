/* SPDX-License-Identifier: MIT */
/* SIGHUP: the new config takes effect whole, or not at all. */
#pragma once

#include "manager.h"

/* If one is under way, another follows it. */
void reload_start(struct manager *manager);

/* Makes the history and the server follow `manager->config`. */
void reload_apply(struct manager *manager);
