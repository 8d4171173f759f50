/* SPDX-License-Identifier: MIT */
/* The first line is a request target. Any others name cgroups, each a child of the one before. */
#include <assert.h>
#include <jansson.h>

#include "../support/fuzz.h"
#include "../support/sample.h"
#include "common/escape.h"
#include "encode/encode.h"
#include "query/glob.h"

#define DEPTH_MAX 8

static const struct identity identity = { "host", "abc", "bpf", NS_PER_S };

static void check_json(struct text *text)
{
	json_auto_t *value = json_loadb(text->data, text->length, JSON_REJECT_DUPLICATES, NULL);

	assert(value && memchr(text->data, '\n', text->length) == text->data + text->length - 1);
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
	CLEANUP(sample_free) struct sample *sample = sample_new(1);
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;
	auto_free struct selection *selection = NULL;
	uint32_t slot = SLOT_ROOT;
	struct text text = { 0 };
	struct error error;

	for (char *name; slot < SLOT_ROOT + DEPTH_MAX && (name = strsep(&names, "/\n"));)
		if (*name && strlen(name) <= NAME_MAX)
			slot = sample_add(sample, slot, name);
	sample_run(sample, slot, 0, 1000, 1);
	sample_tick(sample);
	snapshot = sample_latest(sample);

	if (select_rows(query, snapshot, &selection, &error) < 0) {
		check_error(&error);
		return;
	}
	if (selection_check_matched(selection, snapshot, &error) < 0)
		check_error(&error);
	assert(selection->row_count <= (query->top ?: snapshot->row_count));
	(query->format == FORMAT_KEYED ? encode_keyed : encode_snapshot)(
		&text, &(struct view){ &identity, sample->metrics, query, snapshot, selection, 0 });
	check_json(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *input = strndup((const char *)data, size);
	CLEANUP(query_free) struct query *query = NULL;
	struct error error = { "" };
	char *names = input;

	if (query_parse(strsep(&names, "\n"), &query, &error) < 0) {
		check_error(&error);
		return 0;
	}
	for (size_t i = 0; i < query->cgroup_count; i++)
		check_filter(query->cgroups[i]);
	answer(query, names);
	return 0;
}
