/* SPDX-License-Identifier: MIT */
/* Picks the names out of what each runtime writes. No I/O. */
#pragma once

#include "names/record.h"

enum name_format {
	/* JSON about one container. */
	FORMAT_CONTAINERD,
	FORMAT_CRIO,
	FORMAT_DOCKER,
	/* JSON about all of them. */
	FORMAT_PODMAN,
	/* The name of an entry in a directory. */
	FORMAT_POD_LOGS,
	FORMAT_CONTAINER_LOG,
	FORMATS,
};

/*
 * Gives `sink` a record for each container and pod that `text` names. `id` is the container's, for
 * the formats that are about one. Fails with -EBADMSG, and has then given none.
 */
int format_parse(enum name_format format, const char *text, size_t size, const char *id,
		 const struct record_sink *sink);
