/* SPDX-License-Identifier: MIT */
/* A client whose requests are answered from an archive, by the code that the daemon answers with.
 */
#pragma once

#include "common/error.h"

/* Free it with cgperf_client_free(). */
int archive_client_new(const char *path, struct cgperf_client **client, struct error *error);
