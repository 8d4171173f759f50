/* SPDX-License-Identifier: MIT */
/* The records that one file had when it was last read, so that only differences are reported. */
#pragma once

#include "names/record.h"

/* Start from zeros. With no records left, it holds no memory. */
struct holdings {
	struct holding *items; /* sorted */
	size_t count, capacity;
};

/* One reading of the file. */
struct holdings_update {
	struct holdings *holdings;
	uint32_t owner, rank;
	size_t *total, *own; /* the records of all files, and of the owner's */
	void (*report)(void *userdata, const struct name_report *report);
	void *userdata;
	size_t added; /* these lie after the sorted ones */
};

/* For a record_sink. Reports the record if it is new. */
void holdings_take(void *update, const struct name_record *record);

/* If the reading was complete, reports as gone what it did not have. */
void holdings_finish(struct holdings_update *update, bool complete);
