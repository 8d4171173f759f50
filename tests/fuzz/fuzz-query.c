/* SPDX-License-Identifier: MIT */
/*
 * The first line is a request target. Any others name cgroups, each a child of the one before. The
 * whole is also read as an Accept-Encoding header.
 */
#include <assert.h>
#include <jansson.h>

#include "../fixtures/fuzz.h"
#include "../fixtures/sample.h"
#include "common/escape.h"
#include "encode/encode.h"
#include "query/glob.h"
#include "query/select.h"
#include "server/gzip.h"

#define DEPTH_MAX 8

static void check_json(struct text *text)
{
	for (size_t at = 0, end; at < text->length; at = end + 1) {
		json_auto_t *value = NULL;

		end = (size_t)((char *)memchr(text->data + at, '\n', text->length - at) -
			       text->data);
		assert(end < text->length);
		value = json_loadb(text->data + at, end - at, JSON_REJECT_DUPLICATES, NULL);
		assert(json_is_object(value));
	}
	text_clear(text);
}

static void check_error(const struct error *error)
{
	struct text text = { 0 };

	assert(error->text[0]);
	encode_error(&text, error->text);
	check_json(&text);
}

/* A filter is a path as printed, and matches itself whatever it has in it. */
static void check_filter(const char *path)
{
	auto_free char *bytes = strdup(path), *printed = malloc(ESCAPED_SIZE(strlen(path)));
	int64_t steps = SELECT_STEPS_MAX;
	bool matches = glob_match(path, path, &steps);
	int r = unescape_name(bytes);

	escape_name(bytes, printed);
	assert(r == 0 && streq(printed, path) && path[0] == '/' && !strstr(path, "//"));
	assert(matches || steps < 0);
}

static void answer(const struct query *query, char *names)
{
	CLEANUP(sample_free) struct sample *sample = sample_new(2);
	uint32_t slot = SLOT_ROOT;
	struct text text = { 0 };
	struct error error;

	for (char *name; slot < SLOT_ROOT + DEPTH_MAX && (name = strsep(&names, "/\n"));)
		if (*name && strlen(name) <= NAME_MAX)
			slot = sample_add(sample, slot, name);
	sample_run(sample, slot, 0, 1000, 1);
	sample->open->has_processes = true;
	sample_tick(sample);
	sample->open->has_processes = true;
	if (slot != SLOT_ROOT)
		sample_remove(sample, slot);
	sample_tick(sample);

	if (sample_answer(sample, history_source(sample->history), query, &text, &error) < 0)
		check_error(&error);
	if (query->format != FORMAT_PROMETHEUS)
		check_json(&text);
	text_clear(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *input = strndup((const char *)data, size);
	CLEANUP(query_free) struct query *query = NULL;
	struct error error = { "" };
	char *names = input;

	assert(!gzip_is_accepted(input) || strcasestr(input, "gzip"));
	if (query_parse(strsep(&names, "\n"), &query, &error) < 0) {
		check_error(&error);
		return 0;
	}
	for (size_t i = 0; i < query->cgroup_count; i++)
		check_filter(query->cgroups[i]);
	answer(query, names);
	return 0;
}
