/* SPDX-License-Identifier: MIT */
/*
 * The *reader* is a child of the helper that sweeps when the main process asks. It keeps only the
 * capability to read, and nobody ever waits for it.
 */
#pragma once

#include "config/config.h"

/* For helper_grants. Returns when the socket is closed. */
void reader_serve(int socket, const struct config *config, void *notes);
