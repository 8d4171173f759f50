/* SPDX-License-Identifier: MIT */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "host/cpu-list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char written[5 * CPUS_MAX + 1];
	auto_free char *text = strndup((const char *)data, size);
	struct cpu_list list, again;
	struct error error = { "" };
	unsigned count = 0, limit = 0;
	char *end = written;
	int r = cpu_list_parse(text, &list, &error);

	assert(r == 0 || (r == -EINVAL && error.text[0]));
	if (r < 0)
		return 0;
	*end = '\0';
	cpu_list_for_each(cpu, &list) {
		end += sprintf(end, "%u,", cpu);
		count++;
		limit = cpu + 1;
	}
	assert(count == cpu_list_count(&list) && limit == cpu_list_limit(&list));
	r = cpu_list_parse(written, &again, NULL);
	assert(r == 0 && memcmp(&list, &again, sizeof(list)) == 0);
	return 0;
}
