/* SPDX-License-Identifier: MIT */
/* libcgperf must read from any text what jansson does, and refuse what jansson refuses. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "../fixtures/nodes-peer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bool taken;

	assert(agrees_with_jansson((const char *)data, size, &taken));
	return 0;
}
