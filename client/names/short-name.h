/* SPDX-License-Identifier: MIT */
/* What to call a cgroup for short, going by its labels. */
#pragma once

#include "util/handles.h"

#define SHORT_NAME_SIZE 1024 /* a longer one is cut */

/* In the order of preference. */
enum name_form {
	NAME_PLAIN,   /* "shop/checkout/api" */
	NAME_WITH_ID, /* "shop/checkout/api:c5bcd38f04df", which tells it from a namesake */
	NAME_OF_ID,   /* "containerd:c5bcd38f04df", as it is called until its name is known */
	NAME_FORMS,
};

/* It is "" if the row has no labels for that form. */
const char *short_name(const struct cgperf_row *row, enum name_form form,
		       char text[SHORT_NAME_SIZE]);

/*
 * Labels are inherited, so a name may be that of an ancestor. This is the length of the path of
 * the cgroup that it stands for, or 0 if the row alone does not tell.
 */
size_t short_name_extent(const struct cgperf_row *row);

/* The plain name, and then the path from the cgroup that it stands for: "web/init.scope". */
const char *short_name_with_tail(const struct cgperf_row *row, char text[SHORT_NAME_SIZE]);

/* Whether its path has only an id where its short name has a name. */
bool row_is_named_by_runtime(const struct cgperf_row *row);

/* Whether it is the container that holds a pod's namespaces. */
bool row_is_sandbox(const struct cgperf_row *row);

/* Appends `before`, and at most `length` bytes of `value`. */
void name_append(char text[SHORT_NAME_SIZE], const char *before, const char *value, int length);
