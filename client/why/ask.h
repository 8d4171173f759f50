/* SPDX-License-Identifier: MIT */
/* The requests that `why` makes. */
#pragma once

#include "options/options.h"
#include "why/findings.h"

/* Clear `replies` even if it fails. */
int ask_daemon(struct cgperf_client *client, const struct options *options, struct replies *replies,
	       struct error *error);
