/* SPDX-License-Identifier: MIT */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "doctor/self-test/machine.h"

/* The text goes into a JSON report, and is one line of the other. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_fclose FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
	json_auto_t *string = NULL;
	struct error model = { "" };

	if (!file)
		return 0;
	read_cpu_model(file, &model);
	string = json_string(model.text);
	assert(string && !strchr(model.text, '\n'));
	return 0;
}
