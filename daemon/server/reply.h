/* SPDX-License-Identifier: MIT */
/* Hands the answer to a request over to the client's transport. */
#pragma once

#include "encode/encode.h"
#include "server/client.h"

#define CONTENT_JSON "application/json"
#define CONTENT_JSON_LINES "application/x-ndjson"
#define CONTENT_PROMETHEUS "text/plain; version=0.0.4; charset=utf-8"

/* Takes the body, which is a whole reply or the next piece, and may be NULL. */
void reply_send(struct client *client, struct body *body);

/* Takes the text's bytes, or returns the failure in it. */
int reply_text(struct client *client, struct text *text, struct error *error);

/* Sends the status that goes with `r`. In a reply that has begun, this is the last line. */
void reply_error(struct client *client, int r, const struct error *error);

/*
 * For a client that is sending: the number of bytes at `*data`, or 0 if there are none. Then the
 * reply is complete if the client is still sending; otherwise it will be woken.
 */
size_t reply_pending(struct client *client, const char **data);
void reply_advance(struct client *client, size_t length);
