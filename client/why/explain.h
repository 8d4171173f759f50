/* SPDX-License-Identifier: MIT */
/* `why` for a row of top: with who waited for it, and from replies that are small on any host. */
#pragma once

#include "why/ask.h"

/* Writes nothing if a request fails. */
int explain(struct cgperf_client *client, const struct question *question, FILE *out,
	    struct error *error);
