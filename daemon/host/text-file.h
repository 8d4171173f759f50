/* SPDX-License-Identifier: MIT */
/* The text files of sysfs and procfs. */
#pragma once

#include "common/util.h"

/* Reads the file whose path `format` gives, less its last newline. -EFBIG if it does not fit. */
int text_file_read(char *text, size_t size, const char *format, ...) PRINTF(3, 4);

/* The same for a file that holds one decimal number. -EBADMSG if it holds anything else. */
int text_file_read_number(long *number, const char *format, ...) PRINTF(2, 3);

/* For a file of many lines. As fopen(), it returns NULL and sets errno. */
FILE *text_file_open(const char *format, ...) PRINTF(1, 2);

/* Returns 0 if there is such a file or directory, and otherwise why it cannot be reached. */
int text_file_find(const char *format, ...) PRINTF(1, 2);
