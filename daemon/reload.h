/* SPDX-License-Identifier: MIT */
/* SIGHUP: the new config takes effect whole, or not at all. */
#pragma once

#include "manager.h"

/* If one is under way, another follows it. */
void reload_start(struct manager *manager);

/* Makes the other parts follow `manager->config`. After -ENOMEM the archive has the old one. */
int reload_apply(struct manager *manager);
