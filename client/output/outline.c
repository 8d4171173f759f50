/* SPDX-License-Identifier: MIT */
#include "output/outline.h"

#include "names/short-name.h"
#include "util/path.h"
#include "util/terminal.h"

void outline_clear(struct outline *outline)
{
	free(outline->entries);
	*outline = (struct outline){ 0 };
}

size_t snapshot_subject_count(const struct cgperf_snapshot *snapshot)
{
	return cgperf_snapshot_row_count(snapshot) ?: cgperf_snapshot_group_count(snapshot);
}

const struct cgperf_row *snapshot_subject(const struct cgperf_snapshot *snapshot, size_t index)
{
	return cgperf_snapshot_row(snapshot, index) ?: cgperf_snapshot_group(snapshot, index);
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

struct named_entry {
	struct entry *entry;
	char *name, *with_id;
};

static int compare_named(const void *left, const void *right)
{
	const struct named_entry *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->with_id, b->with_id);
}

static void mark_namesakes(struct named_entry *named, size_t count)
{
	qsort(named, count, sizeof(*named), compare_named);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && streq(named[end].name, named[first].name))
			end++;
		for (size_t i = first; i < end; i++)
			named[i].entry->has_namesake =
				!streq(named[first].with_id, named[end - 1].with_id);
	}
}

static int find_namesakes(struct entry *entries, size_t entry_count)
{
	auto_free struct named_entry *named = calloc(entry_count + 1, sizeof(*named));
	char name[SHORT_NAME_SIZE], with_id[SHORT_NAME_SIZE];
	int r = named ? 0 : -ENOMEM;
	size_t count = 0;

	for (struct entry *entry = entries; r == 0 && entry < entries + entry_count; entry++) {
		if (!*short_name(entry->row, NAME_WITH_ID, with_id))
			continue;
		short_name(entry->row, NAME_PLAIN, name);
		named[count] = (struct named_entry){ entry, strdup(name), strdup(with_id) };
		r = named[count].name && named[count].with_id ? 0 : -ENOMEM;
		count++;
	}
	if (r == 0)
		mark_namesakes(named, count);
	for (size_t i = 0; i < count; i++) {
		free(named[i].name);
		free(named[i].with_id);
	}
	return r;
}

/* An entry is the last among its siblings until another comes. */
static void place(struct entry *entries, struct entry *entry)
{
	const struct entry *before = entry > entries ? entry - 1 : NULL;

	find_parent(entry, before);
	entry->depth = entry->parent ? entry->parent->depth + 1 : 0;
	entry->last = true;
	while (before && before->depth > entry->depth)
		before = before->parent;
	if (before && before != entry->parent)
		entries[before - entries].last = false;
}

int outline_build(struct outline *outline, const struct cgperf_snapshot *snapshot)
{
	size_t count = snapshot_subject_count(snapshot);

	outline_clear(outline);
	outline->entries = calloc(count + 1, sizeof(*outline->entries));
	if (!outline->entries)
		return -ENOMEM;
	for (; outline->count < count; outline->count++) {
		outline->entries[outline->count].row = snapshot_subject(snapshot, outline->count);
		place(outline->entries, &outline->entries[outline->count]);
	}
	return find_namesakes(outline->entries, count);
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

char *entry_short_name(const struct entry *entry, bool flat)
{
	const char *path = cgperf_row_cgroup(entry->row);
	char name[SHORT_NAME_SIZE], above[SHORT_NAME_SIZE];
	size_t extent = short_name_extent(entry->row);
	const struct entry *top = entry;

	if (!*short_name(entry->row, NAME_PLAIN, name))
		return terminal_format("%s", flat ? path : entry->tail);
	while (top->parent && streq(short_name(top->parent->row, NAME_PLAIN, above), name)) {
		if (!flat)
			return terminal_format("%s", entry->tail);
		top = top->parent;
	}
	if (entry->has_namesake)
		short_name(entry->row, NAME_WITH_ID, name);
	return terminal_format("%s%s", name,
			       path + (extent ?: strlen(cgperf_row_cgroup(top->row))));
}
