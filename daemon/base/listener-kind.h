/* SPDX-License-Identifier: MIT */
/* The sockets that the daemon can listen on. The helper opens them, and the server serves them. */
#pragma once

enum listener_kind {
	LISTENER_UNIX,
	LISTENER_TCP, /* no /v1/processes */
	LISTENER_PLAIN,
	LISTENER_KINDS,
};
