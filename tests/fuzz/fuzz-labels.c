/* SPDX-License-Identifier: MIT */
/* The first line is a label rule. The rest is a cgroup's path as the kernel has it. */
#include <assert.h>
#include <jansson.h>

#include "../fixtures/fuzz.h"
#include "common/escape.h"
#include "labels/labels.h"

/* jansson refuses what is not UTF-8, which makes it an independent judge. */
static void check_printable(const char *text)
{
	json_t *string = json_string(text);

	assert(string);
	json_decref(string);
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		assert(*c >= 0x20 && *c != 0x7f && !(c[0] == 0xc2 && c[1] < 0xa0));
}

static char *escape_and_check(const char *raw)
{
	char *escaped = malloc(ESCAPED_SIZE(strlen(raw)));
	size_t length = escape_text(raw, escaped);
	auto_free char *back = NULL;
	int r;

	assert(length == strlen(escaped));
	check_printable(escaped);
	length = escape_name(raw, escaped);
	assert(length == strlen(escaped));
	check_printable(escaped);
	back = strdup(escaped);
	r = unescape_name(back);
	assert(r == 0 && streq(back, raw));
	return escaped;
}

static void check_labels(const struct label_rules *rules, const char *path)
{
	auto_free struct labels *labels = labels_from_path(rules, path);

	for (size_t i = 0; i < labels->count; i++) {
		const struct label *label = &labels->items[i];

		assert(label->value[0] && label->name[0] >= 'a' && label->name[0] <= 'z');
		assert(!label->name[strspn(label->name, "abcdefghijklmnopqrstuvwxyz0123456789_")]);
		check_printable(label->value);
		for (size_t j = 0; j < i; j++)
			assert(!streq(labels->items[j].name, label->name));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = strndup((const char *)data, size);
	CLEANUP(label_rules_free) struct label_rules *rules = label_rules_new();
	char *raw = text, *rule = strsep(&raw, "\n");
	auto_free char *path = escape_and_check(raw ?: "/");
	struct error error = { "" };
	int r = label_rules_define(rules, "mine", rule, &error);

	assert(r == 0 || (r == -EINVAL && error.text[0]));
	check_labels(rules, path);
	check_labels(rules, raw ?: "");
	return 0;
}
