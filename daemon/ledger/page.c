/* SPDX-License-Identifier: MIT */
#include "ledger/page.h"

#include <errno.h>

/* Always free, for the system and for the unattributed when memory runs out. */
#define SPARE_LINES 2

/* A page grows this far ahead of need, so that a failure to grow costs nobody their counts. */
#define HEADROOM_LINES 64

static size_t line_size(size_t events)
{
	return sizeof(struct line) + events * sizeof(struct reading);
}

static struct line *line_at(const struct page *page, size_t position)
{
	return (struct line *)(page->lines + position * line_size(page->events));
}

static uint32_t *find_entry(const struct page *page, uint32_t slot, uint32_t cpu)
{
	uint64_t hash = ((uint64_t)cpu << 32 | slot) * UINT64_C(0x9e3779b97f4a7c15);

	for (size_t i = hash >> 32;; i++) {
		uint32_t *entry = &page->index[i & (2 * page->capacity - 1)];
		const struct line *line = *entry ? line_at(page, *entry - 1) : NULL;

		if (!line || (line->slot == slot && line->cpu == cpu))
			return entry;
	}
}

static int resize(struct page *page, size_t capacity)
{
	auto_free uint32_t *index = calloc(2 * capacity, sizeof(uint32_t));
	char *lines = index ? reallocarray(page->lines, capacity, line_size(page->events)) : NULL;

	if (!lines)
		return -ENOMEM;
	page->lines = lines;
	page->capacity = capacity;
	SWAP(page->index, index);
	for (uint32_t i = 0; i < page->count; i++)
		*find_entry(page, line_at(page, i)->slot, line_at(page, i)->cpu) = i + 1;
	return 0;
}

int page_init(struct page *page, size_t events)
{
	*page = (struct page){ .events = events };
	return resize(page, (size_t)2 * HEADROOM_LINES);
}

void page_release(struct page *page)
{
	free(page->lines);
	free(page->index);
}

static void append(struct page *page, uint32_t *entry, const struct line *head,
		   const struct reading *readings)
{
	struct line *line = line_at(page, page->count);

	*line = *head;
	memcpy(line->readings, readings, page->events * sizeof(*readings));
	*entry = (uint32_t)++page->count;
}

/* Gives `head` the system or the unattributed, on a CPU where it has a line if there is one. */
static void disown(const struct page *page, struct line *head)
{
	if (head->slot != SLOT_SYSTEM)
		head->slot = SLOT_UNATTRIBUTED;
	for (size_t i = page->count; i-- > 0;) {
		if (line_at(page, i)->slot == head->slot) {
			head->cpu = line_at(page, i)->cpu;
			return;
		}
	}
}

bool page_add(struct page *page, uint32_t slot, unsigned cpu, uint64_t time_ns,
	      const struct reading *readings)
{
	struct line head = { slot, cpu, time_ns }, *line;
	uint32_t *entry;
	bool has_room;

	if (page->count + HEADROOM_LINES >= page->capacity)
		resize(page, 2 * page->capacity);
	entry = find_entry(page, slot, cpu);
	has_room = *entry || page->count + SPARE_LINES < page->capacity;
	if (!has_room) {
		disown(page, &head);
		entry = find_entry(page, head.slot, head.cpu);
	}
	if (!*entry) {
		append(page, entry, &head, readings);
		return has_room;
	}
	line = line_at(page, *entry - 1);
	line->time_ns = count_add(line->time_ns, time_ns);
	for (size_t i = 0; i < page->events; i++)
		reading_add(&line->readings[i], &readings[i]);
	return has_room;
}

const struct line *page_last(const struct page *page)
{
	return page->count ? line_at(page, page->count - 1) : NULL;
}

/* No search has passed over the last line's entry to reach another's. */
void page_drop_last(struct page *page)
{
	const struct line *line = line_at(page, page->count - 1);

	*find_entry(page, line->slot, line->cpu) = 0;
	page->count--;
}

void page_clear(struct page *page)
{
	while (page->count > 0)
		page_drop_last(page);
}
