/* SPDX-License-Identifier: MIT */
/* Reads %XX back into bytes. */
#include "common/escape.h"
#include "common/number.h"

int unescape_name(char *name)
{
	char *end = name;

	while (*name) {
		int byte = *name == '%' ? number_hex_byte(name + 1) : (unsigned char)*name;

		if (byte <= 0)
			return -EINVAL;
		name += *name == '%' ? 3 : 1;
		*end++ = (char)byte;
	}
	*end = '\0';
	return 0;
}
