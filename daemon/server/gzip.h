/* SPDX-License-Identifier: MIT */
/* Compresses a reply as it is taken, so that bodies stay shared and no step is long. */
#pragma once

#include <sys/types.h>

#include "common/util.h"

/* Whether the value of an Accept-Encoding header allows it. NULL allows nothing. */
bool gzip_is_accepted(const char *codings);

/* Takes about 54 KiB. NULL if out of memory. */
struct gzip *gzip_new(void);
void gzip_free(struct gzip *gzip);

/*
 * Takes some of the `*length` bytes, and sets that to how many. What it writes is all that a reader
 * needs to have them. A length of 0 ends the reply. Returns the bytes written, which are 0 only
 * after the end; or -EIO. `size` is at least 100.
 */
ssize_t gzip_write(struct gzip *gzip, const char *data, size_t *length, char *buffer, size_t size);
