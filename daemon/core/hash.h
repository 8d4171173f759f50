/* SPDX-License-Identifier: MIT */
/* uthash and utlist, set up so that a failed insertion leaves `hh.tbl` NULL and does not exit. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>
