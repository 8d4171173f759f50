/* SPDX-License-Identifier: MIT */
/* A client whose requests are answered from an archive, by the code that the daemon answers with.
 */
#pragma once

#include "common/error.h"

/* When its last record ended. 0 if it cannot be read, which the first request will explain. */
uint64_t archive_end_ns(const char *path);

/* Free it with cgperf_client_free(). */
int archive_client_new(const char *path, struct cgperf_client **client, struct error *error);
