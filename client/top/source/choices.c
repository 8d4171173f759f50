/* SPDX-License-Identifier: MIT */
#include "top/source/choices.h"

#include <inttypes.h>
#include <math.h>

#include "output/column.h"

static bool same_ids(const struct id_list *a, const struct id_list *b)
{
	return a->count == b->count && memcmp(a->ids, b->ids, a->count * sizeof(*a->ids)) == 0;
}

bool choices_agree(const struct choices *a, const struct choices *b)
{
	const struct layout_options *x = &a->layout, *y = &b->layout;

	return memcmp(&a->sort, &b->sort, sizeof(a->sort)) == 0 && streq(a->search, b->search) &&
	       a->group_by == b->group_by && a->own == b->own && a->only_active == b->only_active &&
	       x->tree == y->tree && x->rising == y->rising && x->fit == y->fit &&
	       same_ids(&x->fold, &y->fold) && same_ids(&x->unfold, &y->unfold);
}

struct layout_options choices_layout(const struct choices *choices)
{
	struct layout_options layout = choices->layout;

	layout.tree &= !choices->group_by;
	if (!layout.tree || *choices->search)
		layout.fit = layout.fold.count = layout.unfold.count = 0;
	return layout;
}

void choices_add_filters(const struct choices *choices, const struct options *options,
			 struct query_list *query)
{
	for (size_t i = 0; i < options->query.count; i++)
		if (!skip_prefix(options->query.items[i], "group_by="))
			query_list_add(query, "%s", options->query.items[i]);
	if (choices->group_by)
		query_list_add(query, "group_by=%s", choices->group_by);
}

void query_add_ids(struct query_list *query, const char *name, const struct id_list *list)
{
	char text[ID_LIST_MAX * sizeof(",18446744073709551615")], *end = text;

	for (size_t i = 0; i < list->count; i++)
		end += sprintf(end, ",%" PRIu64, list->ids[i]);
	if (list->count)
		query_list_add(query, "%s=%s", name, text + 1);
}

void choices_add_layout(const struct choices *choices, struct query_list *query)
{
	struct layout_options layout = choices_layout(choices);

	query_list_add(query, "layout=%s", layout.tree ? "tree" : "list");
	for (size_t i = 0; i < choices->sort.count; i++)
		query_list_add(query, "sort=%s", choices->sort.keys[i]);
	for (size_t i = 0; layout.fit && i < choices->also.count; i++)
		query_list_add(query, "also=%s", choices->also.keys[i]);
	query_list_add(query, "rising=%d", layout.rising);
	query_list_add(query, "self=%d", choices->own);
	query_list_add(query, "active=%d", choices->only_active);
	if (*choices->search)
		query_list_add(query, "search=%s", choices->search);
	query_list_add(query, "skip=%" PRIu64, layout.skip);
	query_list_add(query, "lines=%" PRIu64, layout.lines);
	query_list_add(query, "selected=%" PRIu64, layout.selected);
	query_list_add(query, "fit=%" PRIu64, layout.fit);
	query_add_ids(query, "fold", &layout.fold);
	query_add_ids(query, "unfold", &layout.unfold);
}

double sort_value(const struct sort_terms *sort, const struct cgperf_snapshot *snapshot,
		  const struct cgperf_row *row, bool own)
{
	double sum = NAN;

	for (size_t i = 0; i < sort->count; i++) {
		struct output_column column = {
			.key = sort->keys[i],
			.event = cgperf_snapshot_find_event(snapshot, sort->keys[i]),
			.kind = own ? CGPERF_SELF : CGPERF_DELTA,
		};
		double value = output_column_value(&column, row);

		if (!isnan(value))
			sum = (isnan(sum) ? 0 : sum) + value;
	}
	return sum;
}
