/* SPDX-License-Identifier: MIT */
/*
 * An entry is its index and a flag, `folded` if flagged, its time, and then for each event its
 * value and a flag. Three differences follow a flagged value; otherwise the value is the raw count,
 * and the event ran for exactly the entry's time.
 */
#include "history/record.h"

#define NUMBER_MAX_SIZE 10

static uint8_t *put(uint8_t *end, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*end++ = (uint8_t)(number | 0x80);
	*end++ = (uint8_t)number;
	return end;
}

static uint64_t get(const uint8_t **next)
{
	uint64_t number = 0;

	for (unsigned shift = 0;; shift += 7) {
		uint8_t byte = *(*next)++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
}

/* Short when `number` is near `base`, or is 0 as it is for an event that is not counted. */
static uint8_t *put_near(uint8_t *end, uint64_t number, uint64_t base)
{
	if (number == 0)
		return put(end, 0);
	return put(end, number >= base ? 2 * (number - base) + 1 : 2 * (base - number));
}

static uint64_t get_near(const uint8_t **next, uint64_t base)
{
	uint64_t code = get(next);

	if (code == 0)
		return 0;
	return code & 1 ? base + code / 2 : base - code / 2;
}

static uint8_t *put_amount(uint8_t *end, struct amount amount, uint64_t time_ns)
{
	bool plain = amount.value == amount.raw && amount.enabled_ns == time_ns &&
		     amount.running_ns == time_ns;

	end = put(end, amount.value << 1 | !plain);
	if (plain)
		return end;
	end = put_near(end, amount.raw, amount.value);
	end = put_near(end, amount.enabled_ns, time_ns);
	return put_near(end, amount.running_ns, amount.enabled_ns);
}

static struct amount get_amount(const uint8_t **next, uint64_t time_ns)
{
	uint64_t head = get(next);
	struct amount amount = { head >> 1, head >> 1, time_ns, time_ns };

	if (head & 1) {
		amount.raw = get_near(next, amount.value);
		amount.enabled_ns = get_near(next, time_ns);
		amount.running_ns = get_near(next, amount.enabled_ns);
	}
	return amount;
}

/* `chain` links the shares of one owner, by position plus one; `first` is 0 if it has none. */
static uint8_t *put_entry(uint8_t *end, const struct life *life, const struct interval *interval,
			  const uint32_t *chain, uint32_t first)
{
	size_t events = interval->events->count;
	struct estimate estimates[EVENTS_MAX];
	uint64_t time_ns = 0;

	memset(estimates, 0, events * sizeof(estimates[0]));
	for (uint32_t link = first; link; link = chain[link - 1]) {
		const struct share *share = interval_share(interval, link - 1);

		time_ns = count_add(time_ns, share->time_ns);
		for (size_t i = 0; i < events; i++)
			estimate_add(&estimates[i], &share->readings[i]);
	}

	end = put(end, (uint64_t)life->index << 1 | (life->folded > 0));
	if (life->folded)
		end = put(end, life->folded);
	end = put(end, time_ns);
	for (size_t i = 0; i < events; i++)
		end = put_amount(end, estimate_finish(&estimates[i]), time_ns);
	return end;
}

static uint8_t *put_entries(uint8_t *end, const struct interval *interval,
			    const struct roster *roster, uint32_t *first, uint32_t *chain)
{
	for (uint32_t i = 0; i < interval->share_count; i++) {
		uint32_t slot = interval_share(interval, i)->slot;

		chain[i] = first[slot];
		first[slot] = i + 1;
	}
	for (uint32_t slot = 0; slot < roster->slot_capacity; slot++)
		if (first[slot])
			end = put_entry(end, roster->by_slot[slot], interval, chain, first[slot]);
	for (size_t i = 0; roster->folding_count && i < roster->tracked_count; i++)
		if (roster->tracked[i]->folded && !first[roster->tracked[i]->slot])
			end = put_entry(end, roster->tracked[i], interval, chain, 0);
	return end;
}

struct record *record_pack(const struct interval *interval, const struct roster *roster,
			   struct columns *columns)
{
	size_t entries = MIN(interval->share_count, roster->slot_capacity) + roster->folding_count;
	size_t most = entries * (3 + 4 * columns->count) * NUMBER_MAX_SIZE;
	auto_free uint32_t *links =
		calloc(roster->slot_capacity + interval->share_count, sizeof(uint32_t));
	auto_free uint8_t *bytes = malloc(most + 1);
	struct record *record;
	size_t size;

	if (!links || !bytes)
		return NULL;
	size = put_entries(bytes, interval, roster, links, links + roster->slot_capacity) - bytes;
	record = malloc(sizeof(*record) + size);
	if (!record)
		return NULL;
	*record = (struct record){
		.time_ns = interval->time_ns,
		.length_ns = interval->length_ns,
		.elapsed_ns = interval->elapsed_ns,
		.gap_ns = interval->gap_ns,
		.cpus = interval->cpus,
		.columns = columns,
		.size = size,
	};
	memcpy(record->bytes, bytes, size);
	return record;
}

void record_open(struct record_reader *reader, const struct record *record)
{
	*reader = (struct record_reader){ .record = record, .next = record->bytes };
}

const struct entry *record_read(struct record_reader *reader)
{
	const struct columns *columns = reader->record->columns;
	struct entry *entry = &reader->entry;
	uint64_t head;

	if (reader->next == reader->record->bytes + reader->record->size)
		return NULL;
	head = get(&reader->next);
	entry->index = (uint32_t)(head >> 1);
	entry->folded = head & 1 ? (uint32_t)get(&reader->next) : 0;
	entry->time_ns = get(&reader->next);
	for (size_t i = 0; i < columns->count; i++) {
		struct amount amount = get_amount(&reader->next, entry->time_ns);

		if (columns->current[i] >= 0)
			entry->amounts[columns->current[i]] = amount;
	}
	return entry;
}
