/* SPDX-License-Identifier: MIT */
/* uthash and utlist, set up so that a failed insertion leaves `hh.tbl` NULL and does not exit. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

/* Each step along a chain is a cache miss, and a tick looks up every cgroup that ran. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U
