/* SPDX-License-Identifier: MIT */
#include "top/source/describe.h"

static bool is_found(const struct search *search, const struct cgperf_row *row)
{
	unsigned found = search_text(search, 0, cgperf_row_cgroup(row));
	const char *name;

	for (size_t i = 0; search->count && (name = cgperf_row_label_name(row, i)); i++)
		found = search_label(search, found, name, cgperf_row_label(row, name));
	return search_is_met(search, found);
}

static bool has_counted(const struct cgperf_row *row, bool own)
{
	enum cgperf_count kind = own && *cgperf_row_cgroup(row) ? CGPERF_SELF : CGPERF_DELTA;
	const char *key;
	uint64_t count;

	for (size_t i = 0; (key = cgperf_row_key(row, i)); i++)
		if (cgperf_row_count(row, kind, key, &count) == 0 && count > 0)
			return true;
	return false;
}

static struct layout_value value_of(const struct sort_terms *terms,
				    const struct cgperf_snapshot *snapshot,
				    const struct cgperf_row *row, bool own)
{
	return (struct layout_value){ sort_value(terms, snapshot, row, own),
				      sort_value(terms, snapshot, row, true) };
}

void describe_rows(struct layout *layout, const struct cgperf_snapshot *snapshot,
		   const struct outline *outline, const struct choices *choices)
{
	const struct entry *entries = outline->entries;
	bool is_tree = choices_layout(choices).tree;
	struct search search;

	search_init(&search, choices->search);
	for (size_t i = 0; i < layout->row_count; i++) {
		const struct cgperf_row *row = entries[i].row;
		bool ran = has_counted(row, choices->own);

		layout->rows[i] = (struct layout_row){
			.parent = is_tree && entries[i].parent
					  ? &layout->rows[entries[i].parent - entries]
					  : NULL,
			.id = cgperf_row_id(row),
			.sort = value_of(&choices->sort, snapshot, row, choices->own),
			.also = value_of(&choices->also, snapshot, row, choices->own),
			.wanted = is_found(&search, row) && (ran || !choices->only_active),
			.ran = ran,
			.starts_folded =
				!choices->own && cgperf_row_label(row, LAYOUT_FOLDED_LABEL),
		};
	}
}
