/* SPDX-License-Identifier: MIT */
#include "model/shares.h"

#include <endian.h>
#include <errno.h>

_Static_assert(EVENTS_MAX <= 64, "each event has a bit");

/*
 * A share starts with a byte that gives a width, and a varint with a bit for each event whose two
 * times are not the share's. Its slot, its time, the counts and those events' times follow, all of
 * that width: unlike varints, they take no branch. These bytes never leave the process.
 */
#define SHARE_SIZE_MAX(events) (1 + VARINT_SIZE_MAX + (2 + 3 * (events)) * sizeof(uint64_t))

/* Numbers are written and read as whole words, so there is this much room after the last. */
#define OVERHANG sizeof(uint64_t)

#define bit_for_each(i, bits)                                                                   \
	for (uint64_t rest_ = (bits), i; rest_ && (i = (uint64_t)__builtin_ctzll(rest_), true); \
	     rest_ &= rest_ - 1)

static uint64_t find_multiplexed(const struct reading *readings, size_t events)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < events; i++)
		bits |= (uint64_t)(readings[i].running_ns < readings[i].enabled_ns) << i;
	return bits;
}

static uint8_t *put_number(uint8_t *end, uint64_t number, unsigned width)
{
	number = htole64(number);
	memcpy(end, &number, sizeof(number));
	return end + width;
}

static uint64_t get_number(struct scanner *scanner, unsigned width)
{
	uint64_t word;

	memcpy(&word, scanner->next, sizeof(word));
	scanner->next += width;
	return le64toh(word) & UINT64_MAX >> (64 - 8 * width);
}

int shares_put(struct shares *shares, uint32_t slot, uint64_t time_ns,
	       const struct reading *readings, size_t events)
{
	uint8_t *end = bytes_reserve(&shares->bytes, SHARE_SIZE_MAX(events) + OVERHANG);
	uint64_t timed = 0, all_bits = 1 | slot | time_ns;
	unsigned width;

	if (!end)
		return -ENOMEM;
	for (size_t i = 0; i < events; i++) {
		const struct reading *each = &readings[i];

		all_bits |= each->count;
		if (each->enabled_ns == time_ns && each->running_ns == time_ns)
			continue;
		all_bits |= each->enabled_ns | each->running_ns;
		timed |= UINT64_C(1) << i;
	}
	width = 8 - (unsigned)__builtin_clzll(all_bits) / 8;
	*end++ = (uint8_t)width;
	end = put_number(put_number(put_varint(end, timed), slot, width), time_ns, width);
	for (size_t i = 0; i < events; i++)
		end = put_number(end, readings[i].count, width);
	bit_for_each(i, timed) {
		end = put_number(end, readings[i].enabled_ns, width);
		end = put_number(end, readings[i].running_ns, width);
	}
	if (slot == SLOT_SYSTEM)
		shares->multiplexed = find_multiplexed(readings, events);
	shares->slot_limit = MAX(shares->slot_limit, slot + 1);
	shares->count++;
	return bytes_finish(&shares->bytes, end);
}

bool shares_get(const struct shares *shares, size_t *offset, size_t events, struct share *share)
{
	struct scanner scanner = scanner_of(&shares->bytes);
	struct reading *readings = share->readings;
	uint64_t time_ns, timed;
	unsigned width;

	if (*offset == shares->bytes.size)
		return false;
	scanner.next += *offset;
	width = *scanner.next++;
	timed = get_varint(&scanner, UINT64_MAX);
	share->slot = (uint32_t)get_number(&scanner, width);
	share->time_ns = time_ns = get_number(&scanner, width);
	for (size_t i = 0; i < events; i++)
		readings[i] = (struct reading){ get_number(&scanner, width), time_ns, time_ns };
	bit_for_each(i, timed) {
		readings[i].enabled_ns = get_number(&scanner, width);
		readings[i].running_ns = get_number(&scanner, width);
	}
	*offset = (size_t)(scanner.next - shares->bytes.data);
	return true;
}

/*
 * An engine cannot always tell who ran while an event was off the PMU, but the owner's time says
 * so. Times that differ only by the moment of their reading are left alone.
 */
bool shares_read(const struct shares *shares, size_t *offset, size_t events, struct share *share)
{
	if (!shares_get(shares, offset, events, share))
		return false;
	bit_for_each(i, share->slot == SLOT_SYSTEM ? 0 : shares->multiplexed)
		if (share->readings[i].enabled_ns < share->time_ns - share->time_ns / 64)
			share->readings[i].enabled_ns = share->time_ns;
	return true;
}

int shares_copy(struct shares *copy, const struct shares *shares)
{
	struct bytes bytes = { 0 };

	if (!bytes_reserve(&bytes, shares->bytes.size + OVERHANG) ||
	    !bytes_append(&bytes, shares->bytes.data, 0, shares->bytes.size))
		return -ENOMEM;
	*copy = *shares;
	copy->bytes = bytes;
	return 0;
}

void shares_free(struct shares *by_cpu, size_t count)
{
	for (size_t cpu = 0; by_cpu && cpu < count; cpu++)
		bytes_clear_at(&by_cpu[cpu].bytes);
	free(by_cpu);
}
