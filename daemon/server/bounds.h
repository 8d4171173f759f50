/* SPDX-License-Identifier: MIT */
/* What clients may cost. docs/api.md states each of these. */
#pragma once

#include "common/util.h"

/* For each connection: the request's line and headers, and the piece that is being sent. */
#define CONNECTION_BUFFER_SIZE ((size_t)32 << 10)

/*
 * For replies and the snapshots behind them. Work starts only below it, and may pass it.
 */
#define REPLY_MEMORY_MAX ((size_t)64 << 20)

/* Requests at the backend, whose answers are encoded as they come and not in turn. */
#define CALLS_MAX 8

/* For each listening socket. */
#define REQUESTS_PER_S 5000
#define REQUEST_BURST 10000

/* How long a client may take to send a request, or to take more of a reply. */
#define CLIENT_TIMEOUT_NS (45 * NS_PER_S)

/* The same while another client needs its descriptor or its memory. */
#define IDLE_GRACE_NS (250 * NS_PER_MS)
#define STALL_GRACE_NS NS_PER_S
