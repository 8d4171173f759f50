/* SPDX-License-Identifier: MIT */
/* Reads the values of parameters. A failure is -EINVAL, in words that follow "NAME=VALUE: ". */
#pragma once

#include "common/error.h"
#include "model/layout.h"

/* Undoes URL encoding in place. */
int value_decode(char *text, struct error *error);

int value_flag(const char *text, bool *flag, struct error *error);

/* Numbers with commas between them. It takes the text apart. */
int value_ids(char *text, struct id_list *list, struct error *error);

/* More than 0. */
int value_duration(const char *text, uint64_t *ns, struct error *error);

/* Seconds since the epoch, RFC 3339, or a duration after a minus sign. */
int value_time(const char *text, uint64_t *ns, bool *relative, struct error *error);

/* The key of an event, from its key or its name. The caller frees it. */
int value_event(const char *text, char **key, struct error *error);

/* Any text as printed, from either that or the bytes. NULL if out of memory. */
char *value_printed(const char *text);

/* A path as printed, from one that was URL-encoded or pasted, once decoded. The caller frees it. */
int value_cgroup(const char *text, char **path, struct error *error);
