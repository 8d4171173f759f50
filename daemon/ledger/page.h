/* SPDX-License-Identifier: MIT */
/* The shares that were charged lately, in a form that is quick to add to. */
#pragma once

#include "model/shares.h"

struct line {
	uint32_t slot, cpu;
	uint64_t time_ns;
	struct reading readings[]; /* one for each event */
};

/* It has an open-addressed index by slot and CPU. */
struct page {
	char *lines;
	size_t events, count, capacity;
	uint32_t *index; /* twice `capacity` entries: a line's position plus one, or 0 */
};

int page_init(struct page *page, size_t events);
void page_release(struct page *page);

/* Short of memory it gives false, and keeps the counts without their owner and their CPU. */
bool page_add(struct page *page, uint32_t slot, unsigned cpu, uint64_t time_ns,
	      const struct reading *readings);

/* The line that was made last, or NULL if there is none. */
const struct line *page_last(const struct page *page);
void page_drop_last(struct page *page);
void page_clear(struct page *page);
