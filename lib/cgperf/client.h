/* SPDX-License-Identifier: MIT */
/* Where the daemon is, and how to write the URL of a request to it. */
#pragma once

#include <curl/curl.h>

#include "common/error.h"

struct cgperf_client {
	char *socket_path; /* NULL for TCP */
	char *base_url;	   /* with no final slash or password */
	char *user, *password;
	bool local; /* so no proxy may come between */
	uint64_t timeout_ns;
};

/* The socket or URL, for messages. */
const char *client_address(const struct cgperf_client *client);

/* Release it with free(). */
int client_url(const struct cgperf_client *client, const char *route, const char *const *query,
	       char **url, struct error *error);
