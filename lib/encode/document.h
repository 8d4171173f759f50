/* SPDX-License-Identifier: MIT */
/* What the encoders that use jansson share. A NULL value stands for a failed allocation. */
#pragma once

#include "encode/compose.h"
#include "encode/text.h"
#include "model/selection.h"

/* A string from any bytes. */
json_t *document_text(const char *bytes);

/* The `events` object. `states` is indexed like the set; a NULL `choice` takes all. */
json_t *document_events(const struct event_set *events, const struct event_state *states,
			const struct event_choice *choice);

const char *event_status_name(enum event_status status);

/* Both take the value. */
void document_write(struct text *text, json_t *value);
void document_write_line(struct text *text, json_t *value);
