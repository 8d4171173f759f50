/* SPDX-License-Identifier: MIT */
/* The input is a runtime's file, or the name of one. It is tried in every format. */
#include <assert.h>
#include <errno.h>

#include "../fixtures/fuzz.h"
#include "names/formats.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void check_record(void *count, const struct name_record *record)
{
	assert(name_record_is_sound(record));
	/* Nothing rides along after the end of a name. */
	for (size_t i = 0; i < NAME_KINDS; i++)
		for (size_t at = strlen(record->values[i]); at < NAME_VALUE_MAX; at++)
			assert(!record->values[i][at]);
	++*(size_t *)count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum name_format format = 0; format < FORMATS; format++) {
		size_t count = 0;
		int r = format_parse(format, (const char *)data, size, ID,
				     &(struct record_sink){ check_record, &count });

		assert(r == 0 || (r == -EBADMSG && count == 0));
		assert(format == FORMAT_PODMAN || count <= 2);
	}
	return 0;
}
