/* SPDX-License-Identifier: MIT */
#include "archive/settings.h"

#include <jansson.h>

#include "common/escape.h"

/* A config is bytes, and JSON is UTF-8. */
static json_t *escaped(const char *bytes)
{
	auto_free char *text = malloc(ESCAPED_SIZE(strlen(bytes)));

	return text ? json_stringn(text, escape_name(bytes, text)) : NULL;
}

char *archive_settings_write(const struct archive_settings *known,
			     const struct definition *definitions, size_t count)
{
	json_auto_t *root = json_pack("{s:I, s:I, s:o, s:i, s:[], s:[]}", "interval_ns",
				      (json_int_t)known->interval_ns, "long_wait_ns",
				      (json_int_t)known->long_wait_ns, "cgroup_root",
				      escaped(known->cgroup_root), "cgroup_version",
				      (int)known->cgroup_version, "labels", "metrics");

	for (size_t i = 0; root && i < count; i++)
		if (json_array_append_new(
			    json_object_get(root, definitions[i].is_metric ? "metrics" : "labels"),
			    json_pack("[o, o]", escaped(definitions[i].name),
				      escaped(definitions[i].text))) < 0)
			return NULL;
	return root ? json_dumps(root, JSON_COMPACT) : NULL;
}

static int define(struct archive_settings *known, json_t *pairs, bool are_metrics,
		  struct error *error)
{
	json_t *pair;
	size_t i;

	json_array_foreach(pairs, i, pair) {
		const char *name = json_string_value(json_array_get(pair, 0)) ?: "";
		auto_free char *text = strdup(json_string_value(json_array_get(pair, 1)) ?: "%");
		int r;

		if (!text)
			return error_no_memory(error);
		if (unescape_name(text) < 0 || strlen(text) > DEFINITION_BYTES_MAX)
			return error_set(error, -EINVAL, "%.100s has no sound definition", name);
		r = are_metrics
			    ? metric_set_define(known->metrics, name, text, "the archive", error)
			    : label_rules_define(known->rules, name, text, error);
		if (r < 0)
			return r;
	}
	return 0;
}

int archive_settings_read(const char *json, struct archive_settings *known, struct error *error)
{
	json_auto_t *root = strlen(json) <= SETTINGS_BYTES_MAX ? json_loads(json, 0, NULL) : NULL;
	json_int_t interval_ns, long_wait_ns;
	json_t *labels, *metrics;
	const char *cgroup_root;
	int version;

	if (json_unpack(root, "{s:I, s:I, s:s, s:i, s:o, s:o}", "interval_ns", &interval_ns,
			"long_wait_ns", &long_wait_ns, "cgroup_root", &cgroup_root,
			"cgroup_version", &version, "labels", &labels, "metrics", &metrics) < 0 ||
	    interval_ns <= 0 || long_wait_ns < 0)
		return error_set(error, -EINVAL, "they are not the JSON that cgperf writes");
	*known = (struct archive_settings){ (uint64_t)interval_ns, (uint64_t)long_wait_ns,
					    strdup(cgroup_root),   (unsigned)version,
					    label_rules_new(),	   metric_set_new() };
	if (!known->cgroup_root || !known->rules || !known->metrics)
		return error_no_memory(error);
	unescape_name(known->cgroup_root);
	return define(known, labels, false, error) ?: define(known, metrics, true, error);
}

void archive_settings_clear_at(struct archive_settings *known)
{
	free(known->cgroup_root);
	label_rules_free(known->rules);
	metric_set_free(known->metrics);
	*known = (struct archive_settings){ 0 };
}
