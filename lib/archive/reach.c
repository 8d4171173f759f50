/* SPDX-License-Identifier: MIT */
#include "archive/reach.h"

#define LOG_BYTES_MAX ((uint64_t)32 << 20)

/* The log's index grows by so much for so many pages. */
#define INDEX_BYTES 32768
#define INDEX_PAGES 4062

/* The pages that hold the schema and lead to rows, and those that are partly filled. */
#define TABLES_BYTES ((uint64_t)12 * ARCHIVE_PAGE_BYTES)

/* Until a level has so many packed records, one is taken to be so much larger than a finer one. */
#define SAMPLE_RECORDS 10
#define SUMMARY_GROWTH 2

const struct stored *reach_latest(const struct reach *reach)
{
	const struct stored *latest = &reach->levels[0].last;

	for (enum level level = 1; level < LEVELS; level++)
		if (reach->levels[level].last.clock_ns > latest->clock_ns)
			latest = &reach->levels[level].last;
	return latest;
}

static uint64_t start_of(const struct stored *row)
{
	return MIN(row->first_clock_ns - 1, count_since(row->clock_ns, row->ns));
}

uint64_t reach_first_clock(const struct reach *reach)
{
	uint64_t clock_ns = COUNT_MAX;

	for (enum level level = 0; level < LEVELS; level++)
		if (reach->levels[level].first.clock_ns)
			clock_ns = MIN(clock_ns, start_of(&reach->levels[level].first));
	return clock_ns;
}

static int read_times(struct store *store, struct reach *reach)
{
	uint64_t clock_ns = reach_first_clock(reach), last_ns = reach_clock(reach);

	while (clock_ns < last_ns) {
		struct era era;
		int r = store_era(store, clock_ns + 1, &era);
		uint64_t start_ns;

		if (r < 0)
			return r;
		start_ns = MAX(clock_to_time(clock_ns, era.shift_ns), 1);
		reach->start_ns = MIN(reach->start_ns ?: start_ns, start_ns);
		reach->repeated_ns = MAX(reach->repeated_ns, reach->end_ns);
		clock_ns = MIN(era.until_ns, last_ns);
		reach->end_ns = clock_to_time(clock_ns, era.shift_ns);
	}
	return 0;
}

int reach_read(struct store *store, struct reach *reach)
{
	*reach = (struct reach){ 0 };
	for (enum level level = 0; level < LEVELS; level++) {
		int r = store_find(store, level, ROW_AFTER, 0, &reach->levels[level].first);

		if (r > 0)
			r = store_find(store, level, ROW_UP_TO, COUNT_MAX,
				       &reach->levels[level].last);
		if (r > 0)
			r = store_find(store, level, OPENING_UP_TO, COUNT_MAX,
				       &reach->levels[level].opening);
		if (r < 0)
			return r;
	}
	return read_times(store, reach);
}

struct space space_of(uint64_t bytes)
{
	uint64_t log_bytes = MIN(bytes / 4, LOG_BYTES_MAX);
	uint64_t index_bytes = INDEX_BYTES * (1 + log_bytes / ARCHIVE_PAGE_BYTES / INDEX_PAGES);
	uint64_t file_bytes = count_since(bytes, log_bytes + index_bytes + ARCHIVE_PAGE_BYTES);

	return (struct space){ log_bytes, file_bytes, count_since(file_bytes, log_bytes / 2) };
}

enum level level_to_shrink(const double bytes[LEVELS])
{
	double share = (bytes[LEVEL_INTERVALS] + bytes[LEVEL_MINUTES] + bytes[LEVEL_HOURS]) / 4;
	enum level level = 0;

	while (level < LEVEL_HOURS && bytes[level] <= share)
		level++;
	return level;
}

/* In bytes for each nanosecond that was recorded. The last block, which is loose, would mislead. */
static void find_rates(const struct reach *reach, uint64_t interval_ns, double rates[LEVELS])
{
	for (enum level level = 0; level < LEVELS; level++) {
		const struct level_ends *ends = &reach->levels[level];
		uint64_t ns = count_since(ends->opening.ns_before, ends->first.ns_before);
		uint64_t bytes = count_since(ends->opening.bytes_before, ends->first.bytes_before);
		uint64_t length_ns = MAX(level_length(level), interval_ns);

		if (ns >= SAMPLE_RECORDS * length_ns) {
			rates[level] = (double)bytes / (double)ns;
		} else if (level == LEVEL_INTERVALS) {
			ns = count_since(ends->last.ns_before + ends->last.ns,
					 ends->first.ns_before);
			rates[level] = (double)level_bytes(ends) / (double)MAX(ns, 1);
		} else {
			ns = SUMMARY_GROWTH * MAX(level_length(level - 1), interval_ns);
			rates[level] =
				rates[level - 1] * (double)MIN(ns, length_ns) / (double)length_ns;
		}
	}
}

/* On average a block's worth is lost: the newest are loose, and the oldest go whole. */
static uint64_t room_for_packed(uint64_t bytes)
{
	return count_since(space_of(bytes).used_bytes,
			   TABLES_BYTES + MIN(bytes / BLOCKS_IN_LIMIT, FULL_BYTES));
}

static void project(const struct reach *reach, const struct archive_limits *limits,
		    uint64_t interval_ns, uint64_t projected_ns[LEVELS])
{
	double room = (double)room_for_packed(limits->bytes), excess = -room, rates[LEVELS];

	find_rates(reach, interval_ns, rates);
	for (enum level level = 0; level < LEVELS; level++)
		excess += rates[level] * (double)limits->keep_ns[level];
	for (enum level level = 0; level < LEVELS; level++) {
		double wanted = rates[level] * (double)limits->keep_ns[level];
		double cut = MIN(excess, wanted - room / 4);

		projected_ns[level] = limits->keep_ns[level];
		if (cut <= 0)
			continue;
		projected_ns[level] = (uint64_t)((wanted - cut) / rates[level]);
		excess -= cut;
	}
}

static void add_by_level(struct stats *stats, const char *name, const uint64_t values[LEVELS],
			 const char *help)
{
	static const char *const levels[LEVELS] = { "intervals", "minutes", "hours" };

	for (enum level level = 0; level < LEVELS; level++)
		stats_add(stats, (struct statistic){ "archive", name, help, STATISTIC_GAUGE,
						     values[level], levels[level] });
}

void reach_stats(const struct reach *reach, const struct archive_limits *limits,
		 uint64_t interval_ns, struct stats *stats)
{
	uint64_t bytes[LEVELS], reach_ns[LEVELS] = { 0 }, projected_ns[LEVELS];

	for (enum level level = 0; level < LEVELS; level++) {
		const struct level_ends *ends = &reach->levels[level];

		bytes[level] = level_bytes(ends);
		if (ends->first.clock_ns)
			reach_ns[level] = count_since(reach_clock(reach), start_of(&ends->first));
	}
	add_by_level(stats, "bytes", bytes, "What the blocks of this level take.");
	add_by_level(stats, "reach_ns", reach_ns, "How far back this level reaches.");
	if (!limits)
		return;
	project(reach, limits, interval_ns, projected_ns);
	add_by_level(stats, "projected_ns", projected_ns,
		     "How far back it will reach at this rate.");
	add_by_level(stats, "keep_ns", limits->keep_ns, "Its part of the archive_keep setting.");
}
