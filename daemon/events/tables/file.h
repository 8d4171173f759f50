/* SPDX-License-Identifier: MIT */
/* Reading the files of perf's tables, within limits. */
#pragma once

#include "common/error.h"

#define TABLE_FILE_MIB_MAX 4

/* What is left for the files that are read for one purpose. */
struct table_allowance {
	unsigned files_max, mib_max;
	size_t files, bytes;
};

/* The caller frees the text. A file that is too much, or is no plain one, gives -EFBIG or -EBADMSG.
 */
int table_file_read(const char *path, struct table_allowance *allowance, char **text,
		    struct error *error);

/* Whether a file of this name can hold events. */
bool table_file_has_events(const char *name);
