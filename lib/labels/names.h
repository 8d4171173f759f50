/* SPDX-License-Identifier: MIT */
/* What a container runtime calls a container or a pod. These become labels too. */
#pragma once

#define CONTAINER_ID_LENGTH 64 /* hex digits */
/* Longer than any that Kubernetes, Docker or a registry allows. */
#define NAME_VALUE_MAX 512

enum name_kind {
	NAME_NAMESPACE,
	NAME_POD,
	NAME_CONTAINER,
	NAME_IMAGE,
	NAME_KINDS,
};

/* Each is any bytes, up to NAME_VALUE_MAX of them, or NULL or empty if it is not known. */
struct names {
	const char *values[NAME_KINDS];
};
