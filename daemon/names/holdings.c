/* SPDX-License-Identifier: MIT */
#include "names/holdings.h"

#include "common/hash.h"

struct holding {
	unsigned digest; /* of the names */
	bool seen;
	char id[NAME_ID_SIZE];
};

static int compare(const void *a, const void *b)
{
	const struct holding *x = a, *y = b;

	return strcmp(x->id, y->id) ?: COMPARE(x->digest, y->digest);
}

void holdings_take(void *userdata, const struct name_record *record)
{
	struct holdings_update *update = userdata;
	struct holdings *holdings = update->holdings;
	struct holding fresh = { .seen = true }, *old = NULL;

	memcpy(fresh.id, record->id, sizeof(fresh.id));
	HASH_VALUE(record->values, sizeof(record->values), fresh.digest);
	if (holdings->count)
		old = bsearch(&fresh, holdings->items, holdings->count, sizeof(fresh), compare);
	if (old) {
		old->seen = true;
		return;
	}
	if (!name_has_room(update->owner, *update->total, *update->own) ||
	    !GROW(holdings->items, holdings->capacity, holdings->count + update->added + 1))
		return;
	holdings->items[holdings->count + update->added++] = fresh;
	++*update->total;
	++*update->own;
	update->report(update->userdata, &(struct name_report){ .kind = REPORT_FOUND,
								.owner = update->owner,
								.rank = update->rank,
								.record = *record });
}

static void report_gone(struct holdings_update *update, const struct holding *holding)
{
	struct name_report report = { .kind = REPORT_GONE };

	memcpy(report.record.id, holding->id, sizeof(holding->id));
	update->report(update->userdata, &report);
	--*update->total;
	--*update->own;
}

void holdings_finish(struct holdings_update *update, bool complete)
{
	struct holdings *holdings = update->holdings;
	size_t kept = 0;

	for (size_t i = 0; i < holdings->count + update->added; i++) {
		if (complete && !holdings->items[i].seen) {
			report_gone(update, &holdings->items[i]);
			continue;
		}
		holdings->items[kept] = holdings->items[i];
		holdings->items[kept++].seen = false;
	}
	if (kept == 0) {
		free(holdings->items);
		*holdings = (struct holdings){ 0 };
		return;
	}
	holdings->count = kept;
	qsort(holdings->items, kept, sizeof(struct holding), compare);
	SHRINK(holdings->items, holdings->capacity, kept);
}
