/* SPDX-License-Identifier: MIT */
/* Changes as one line of JSON. */
#include "diff/print.h"
#include "names/short-name.h"
#include "output/json.h"

static json_t *pack_subject(const struct cgperf_row *row, const struct cgperf_snapshot *span)
{
	char name[SHORT_NAME_SIZE];
	const char *label;
	json_t *labels;

	if (!cgperf_snapshot_group_by(span, 0))
		return json_pack("{ss so sb}", "cgroup", cgperf_row_cgroup(row), "name",
				 pack_text(short_name_with_tail(row, name)), "cut_off",
				 cgperf_row_cut_off(row));
	labels = json_object();
	for (size_t i = 0; (label = cgperf_snapshot_group_by(span, i)); i++)
		labels = document_with(labels, label, pack_text(cgperf_row_label(row, label)));
	return json_pack("{so}", "labels", labels);
}

static json_t *pack_change(const struct changes *changes, const struct change *change)
{
	json_t *object = pack_subject(change_row(change), changes->spans->of[AFTER]);
	json_t *before = json_object(), *after = json_object(), *difference = json_object();

	for (size_t i = 0; i < changes->columns.count; i++) {
		const struct output_column *column = &changes->columns.items[i];
		struct rates rates = change_rates(change, column, changes->spans);

		before = document_with(before, column->key, pack_real(rates.of[BEFORE]));
		after = document_with(after, column->key, pack_real(rates.of[AFTER]));
		difference = document_with(difference, column->key, pack_real(rates.change));
	}
	object = document_with(object, "state", pack_text(change_state(change)));
	object = document_with(document_with(object, "before", before), "after", after);
	return document_with(object, "change", difference);
}

int print_changes_json(const struct changes *changes, FILE *out)
{
	json_t *list = json_array(), *estimated = json_array();
	const struct spans *spans = changes->spans;

	for (size_t i = 0; i < changes->count; i++)
		list = document_append(list, pack_change(changes, &changes->items[i]));
	for (size_t i = 0; i < changes->columns.count; i++)
		if (changes->columns.items[i].estimated)
			estimated = document_append(estimated,
						    json_string(changes->columns.items[i].key));
	return print_packed(out,
			    json_pack("{ss so so ss so so sI}", "host",
				      cgperf_snapshot_host(spans->of[AFTER]), "before",
				      with_span(json_object(), spans->headings[BEFORE]), "after",
				      with_span(json_object(), spans->headings[AFTER]), "by",
				      changes->by.key, "estimated", estimated, "changes", list,
				      "left_out", (json_int_t)changes->left_out));
}
