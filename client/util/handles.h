/* SPDX-License-Identifier: MIT */
/* libcgperf's handles, as variables that free themselves. */
#pragma once

#include "common/error.h"

DEFINE_CLEANUP(struct cgperf_client *, cgperf_client_free)
DEFINE_CLEANUP(struct cgperf_processes *, cgperf_processes_free)
DEFINE_CLEANUP(struct cgperf_snapshot *, cgperf_snapshot_free)
DEFINE_CLEANUP(struct cgperf_status *, cgperf_status_free)
DEFINE_CLEANUP(struct cgperf_stream *, cgperf_stream_free)
DEFINE_CLEANUP(struct cgperf_waits *, cgperf_waits_free)
