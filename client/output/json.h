/* SPDX-License-Identifier: MIT */
/* JSON of our own. jansson passes a NULL up, so a lack of memory shows at the end. */
#pragma once

#include <stdio.h>

#include "encode/compose.h"
#include "util/handles.h"

/* Both give null for NAN. */
json_t *pack_whole(double value);
json_t *pack_real(double value);
/* null for "" and NULL. */
json_t *pack_text(const char *text);

/* Takes the reference, and adds the members that say which time `span` is of. */
json_t *with_span(json_t *object, const struct cgperf_snapshot *span);

/* Takes the reference, and writes one line. Complains if it fails. */
int print_packed(FILE *out, json_t *root);
