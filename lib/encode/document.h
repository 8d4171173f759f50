/* SPDX-License-Identifier: MIT */
/* What the encoders that use jansson share. A NULL value stands for a failed allocation. */
#pragma once

#include <jansson.h>

#include "encode/text.h"
#include "model/selection.h"

/* A string from any bytes. */
json_t *document_text(const char *bytes);

/* Takes both, and returns the object with the member added, or NULL. */
json_t *document_with(json_t *object, const char *key, json_t *value);
json_t *document_append(json_t *array, json_t *value);

/* The `events` object. `states` is indexed like the set; a NULL `choice` takes all. */
json_t *document_events(const struct event_set *events, const struct event_state *states,
			const struct event_choice *choice);

const char *event_status_name(enum event_status status);

/* Both take the value. */
void document_write(struct text *text, json_t *value);
void document_write_line(struct text *text, json_t *value);
