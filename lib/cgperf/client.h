/* SPDX-License-Identifier: MIT */
/* Where the daemon is, and how to write the URL of a request to it. */
#pragma once

#include <curl/curl.h>

#include "common/error.h"

#define LOCAL_URL "http://localhost"

struct response;

/* Answers in the caller's own process, in place of a daemon. */
struct responder {
	int (*start)(struct responder *responder, const char *target, struct response **response,
		     struct error *error);
	/* Returns 1 with more of the reply, which holds until the next call; or 0 at its end. */
	int (*next)(struct response *response, const char **data, size_t *size,
		    struct error *error);
	void (*end)(struct response *response);
	void (*release)(struct responder *responder);
};

struct cgperf_client {
	struct responder *responder; /* or NULL */
	char *socket_path;	     /* NULL for TCP */
	char *base_url;		     /* with no final slash or password */
	char *user, *password;
	bool local; /* so no proxy may come between */
	uint64_t timeout_ns;
	bool hollow; /* its snapshots are only to be passed on, so their rows are not read */
};

/* On success the client releases the responder. `name` is for messages. */
int client_new_responder(struct responder *responder, const char *name,
			 struct cgperf_client **client, struct error *error);

/* The socket or URL, for messages. */
const char *client_address(const struct cgperf_client *client);

/* Release it with free(). */
int client_url(const struct cgperf_client *client, const char *route, const char *const *query,
	       char **url, struct error *error);
