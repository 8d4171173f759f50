/* SPDX-License-Identifier: MIT */
/* The server's requests that need the counting thread, or the machine. */
#pragma once

#include "manager.h"

/* The members of a server_backend, with the manager as their userdata. */
void request_status(void *manager, struct status *status);
void request_partial(void *manager, partial_done done, void *request);
void request_processes(void *manager, const char *path, uint64_t duration_ns,
		       const atomic_bool *abandoned, processes_done done, void *request);
