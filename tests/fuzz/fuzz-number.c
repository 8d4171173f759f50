/* SPDX-License-Identifier: MIT */
/* Holds the integer parser to strtoull(), on the texts that both accept. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "common/number.h"

static void compare(const char *text, unsigned base, const char *alphabet)
{
	size_t length = strspn(text, alphabet);
	auto_free char *digits = strndup(text, length);
	uint64_t expected, scanned = 1, parsed = 1;
	const char *rest = text;
	int r;

	errno = 0;
	expected = strtoull(digits, NULL, (int)base);
	r = length ? -errno : -EINVAL;
	assert(number_scan(&rest, base, &scanned) == r && rest == text + length);
	assert(scanned == (r ? 1 : expected));
	if (*rest)
		r = -EINVAL;
	assert(number_parse(text, base, &parsed) == r && parsed == (r ? 1 : expected));
	if (base == 10) {
		assert(!number_parse_range(text, 1, 9, &parsed, NULL) ==
		       (r == 0 && expected >= 1 && expected <= 9));
		assert(!length || number_leading(text) == (expected > INT_MAX ? 0 : (int)expected));
	} else if (length < 2) {
		assert(number_hex_byte(text) == -EINVAL);
	} else {
		digits[2] = '\0';
		assert(number_hex_byte(text) == strtol(digits, NULL, 16));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *lines = strndup((const char *)data, size);

	for (char *rest = lines; rest;) {
		const char *text = strsep(&rest, "\n");

		compare(text, 10, "0123456789");
		compare(text, 16, "0123456789abcdefABCDEF");
	}
	return 0;
}
