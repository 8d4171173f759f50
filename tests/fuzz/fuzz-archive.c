/* SPDX-License-Identifier: MIT */
/* A file for cgperfctl --archive; or, if it starts with a brace, only the settings of one. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "archive/archive-file.h"

static void ask(struct archive_file *file, const char *target)
{
	CLEANUP(query_free) struct query *query = NULL;
	CLEANUP(answer_free) struct answer *answer = NULL;
	CLEANUP(text_clear) struct text text = { 0 };
	struct error error;
	int r = query_parse(target, &query, NULL);

	assert(r == 0);
	answer = answer_new(&file->context, query, UINT64_C(1800000000) * NS_PER_S);
	while (archive_file_next(file, answer, &text, &error) > 0)
		text_clear(&text);
}

static void read_file(const char *path)
{
	static const char *const targets[] = {
		"/v1/snapshot",		 "/v1/snapshot?from=0&group_by=pod",
		"/v1/waits?window=30d",	 "/v1/history?step=1h",
		"/v1/processes?since=3", "/v1/export?at=1700000100&window=1min",
	};
	CLEANUP(archive_file_close) struct archive_file file = { 0 };
	CLEANUP(text_clear) struct text text = { 0 };
	struct error error;

	if (archive_file_open(&file, path, &error) < 0 || archive_file_refresh(&file, &error) < 0)
		return;
	archive_file_status(&file, &text);
	assert(!text.failure);
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		ask(&file, targets[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char path[] = P_tmpdir "/cgperf-fuzz-XXXXXX";
	auto_close int fd = -1;

	if (size > 0 && data[0] == '{') {
		CLEANUP(archive_settings_clear) struct archive_settings known = { 0 };
		auto_free char *json = strndup((const char *)data, size);

		archive_settings_read(json, &known, NULL);
		return 0;
	}
	fd = mkstemp(path);
	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	read_file(path);
	unlink(path);
	return 0;
}
