/* SPDX-License-Identifier: MIT */
/* One HTTP request, whose reply is read a line at a time. */
#pragma once

#include "cgperf/client.h"

#define NEVER UINT64_MAX

struct transfer;

struct line {
	const char *text; /* not terminated; valid until the transfer's next call */
	size_t length;
};

/* Each line may take the client's timeout, and `patience_ns` more. */
int transfer_start(const struct cgperf_client *client, const char *route, const char *const *query,
		   uint64_t patience_ns, struct transfer **transfer, struct error *error);
void transfer_free(struct transfer *transfer);
DEFINE_CLEANUP(struct transfer *, transfer_free)

/* Returns 1 with a line, 0 at the reply's end, or -EAGAIN at `until_ns` on the monotonic clock. */
int transfer_next(struct transfer *transfer, uint64_t until_ns, struct line *line,
		  struct error *error);

/* The same for a reply that is one document, so that its absence is an error. Returns 0. */
int transfer_document(struct transfer *transfer, uint64_t until_ns, struct line *line,
		      struct error *error);

static inline uint64_t deadline_after(int wait_ms)
{
	return wait_ms < 0 ? NEVER : now_ns(CLOCK_MONOTONIC) + (uint64_t)wait_ms * NS_PER_MS;
}
