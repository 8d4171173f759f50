/* SPDX-License-Identifier: MIT */
/* The list of `run -e`. Splitting loses only separators, and gives items that are whole. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "model/event-list.h"
#include "run/event-choice.h"

#define STATUS                                                                           \
	"{\"instance\": \"1\", \"events\": {\"cs_h\": {\"name\": \"cs:h\", \"status\": " \
	"\"exact\"}}}"

static void check_items(const char *list)
{
	for (size_t length = 1; length > 0; list += length) {
		const char *before = list, *again;
		auto_free char *item = NULL;

		length = event_list_next(&list);
		assert(before + strspn(before, ", \t\n\r") == list && (length > 0) == !!*list);
		again = item = strndup(list, length);
		assert(event_list_next(&again) == length && again == item);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	auto_free char *typed = strndup((const char *)data, size), *list = NULL;
	struct run_events events = { 0 };
	int r = cgperf_status_parse(STATUS, strlen(STATUS), &status, NULL);

	assert(r == 0);
	check_items(typed);
	run_events_find(typed, status, &events, NULL);
	assert(events.count <= 1);
	if (run_events_ask(typed, status, &list) == 0)
		check_items(list);
	return 0;
}
