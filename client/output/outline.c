/* SPDX-License-Identifier: MIT */
#include "output/outline.h"

#include "util/terminal.h"

void outline_clear(struct outline *outline)
{
	free(outline->lines);
	free(outline->entries);
	*outline = (struct outline){ 0 };
}

const char *path_below(const char *path, const char *ancestor)
{
	const char *rest = skip_prefix(path, streq(ancestor, "/") ? "" : ancestor);

	return rest && rest[0] == '/' && rest[1] ? rest + 1 : NULL;
}

/* Rows come depth first, so the parent is the previous row or one of its ancestors. */
static void find_parent(struct entry *entry, const struct entry *previous)
{
	const char *path = cgperf_row_cgroup(entry->row);

	for (entry->parent = previous; entry->parent; entry->parent = entry->parent->parent) {
		entry->tail = path_below(path, cgperf_row_cgroup(entry->parent->row));
		if (entry->tail)
			return;
	}
	entry->tail = path;
}

static struct entry *parent_of(struct outline *outline, const struct entry *entry)
{
	return entry->parent ? &outline->entries[entry->parent - outline->entries] : NULL;
}

static void choose_lines(struct outline *outline, size_t count,
			 const struct outline_options *options)
{
	for (size_t i = count; i-- > 0;) {
		struct entry *entry = &outline->entries[i];

		if (!entry->shown && options->keep && !options->keep(entry, options->userdata))
			continue;
		entry->shown = true;
		if (entry->parent && !options->flat)
			parent_of(outline, entry)->shown = true;
		if (options->sort)
			entry->value = output_column_value(options->sort, entry->row);
		outline->lines[outline->count++] = entry;
	}
}

static int compare_lines(const void *left, const void *right, void *rising)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;

	return compare_values(a->value, b->value, *(bool *)rising) ?: (a > b) - (a < b);
}

/* Siblings keep the order that they have in `lines`. */
static void arrange_as_tree(struct outline *outline)
{
	struct entry *entry = NULL;
	size_t count = 0;

	for (size_t i = outline->count; i-- > 0;) {
		struct entry *line = outline->lines[i], *parent = parent_of(outline, line);
		struct entry **first = parent ? &parent->first_child : &entry;

		line->next_sibling = *first;
		line->last = !*first;
		*first = line;
	}
	while (entry) {
		entry->depth = entry->parent ? entry->parent->depth + 1 : 0;
		outline->lines[count++] = entry;
		if (entry->first_child) {
			entry = entry->first_child;
			continue;
		}
		while (entry->last && entry->parent)
			entry = parent_of(outline, entry);
		entry = entry->next_sibling;
	}
}

int outline_build(struct outline *outline, const struct cgperf_snapshot *snapshot,
		  const struct outline_options *options)
{
	size_t count = cgperf_snapshot_row_count(snapshot);
	bool rising = options->rising;

	outline_clear(outline);
	outline->entries = calloc(count + 1, sizeof(*outline->entries));
	outline->lines = calloc(count + 1, sizeof(struct entry *));
	if (!outline->entries || !outline->lines)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		outline->entries[i].row = cgperf_snapshot_row(snapshot, i);
		find_parent(&outline->entries[i], i > 0 ? &outline->entries[i - 1] : NULL);
	}
	choose_lines(outline, count, options);
	qsort_r(outline->lines, outline->count, sizeof(struct entry *), compare_lines, &rising);
	if (!options->flat)
		arrange_as_tree(outline);
	return 0;
}

const char *entry_branch(const struct entry *entry, size_t levels, char text[BRANCH_SIZE])
{
	static const char *const glyphs[2][2][2] = {
		{ { "| ", "  " }, { "|-", "`-" } },
		{ { "│ ", "  " }, { "├─", "└─" } },
	};
	size_t shown = MIN(entry->depth, MIN(levels, BRANCH_LEVELS_MAX));
	char *start = text + BRANCH_SIZE - 1;
	const struct entry *at = entry;
	bool utf8 = locale_is_utf8();

	*start = '\0';
	for (size_t level = 1; level <= shown; level++, at = at->parent) {
		const char *glyph = glyphs[utf8][at == entry][at->last];

		if (level == shown && shown < entry->depth)
			glyph = "..";
		start -= strlen(glyph);
		mempcpy(start, glyph, strlen(glyph));
	}
	return start;
}
