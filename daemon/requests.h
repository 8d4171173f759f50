/* SPDX-License-Identifier: MIT */
/* The server's requests that need the counting thread, or the machine. */
#pragma once

#include "manager.h"

struct previews *previews_new(struct manager *manager);
void previews_free(struct previews *previews);

/*
 * Answers those who wait with this partial interval, which has just been appended to the history.
 */
void previews_answer(struct previews *previews, struct interval *partial);

/* The members of a server_backend, with the manager as their userdata. */
void request_status(void *manager, struct status *status);
void request_preview(void *manager, preview_done done, void *request);
void request_processes(void *manager, const char *path, uint64_t duration_ns,
		       const atomic_bool *abandoned, processes_done done, void *request);
