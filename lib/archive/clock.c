/* SPDX-License-Identifier: MIT */
#include "archive/clock.h"

uint64_t clock_from_time(uint64_t time_ns, uint64_t shift_ns)
{
	return (int64_t)shift_ns < 0 ? count_since(MIN(time_ns, COUNT_MAX), -shift_ns)
				     : count_add(time_ns, shift_ns);
}

uint64_t clock_next_shift(uint64_t clock_ns, uint64_t shift_ns, const struct record *record,
			  bool adjoins)
{
	uint64_t before_ns = clock_to_time(clock_ns, shift_ns), start_ns = record_start(record);
	uint64_t passed_ns = adjoins ? 0 : MIN(count_since(start_ns, before_ns), DOWNTIME_MAX_NS);

	if (record->first_time_ns > before_ns && !record_is_stepped(record, before_ns + passed_ns))
		return shift_ns;
	return clock_ns + passed_ns - MIN(start_ns, record->first_time_ns - 1);
}
