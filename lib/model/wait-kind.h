/* SPDX-License-Identifier: MIT */
/* The events of waiting. The BPF program includes this too. */
#pragma once

enum wait_kind {
	WAIT_CPU,
	WAIT_THROTTLED,
	WAIT_IO,
	WAIT_LONG,
	WAIT_KINDS,
};
