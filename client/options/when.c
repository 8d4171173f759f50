/* SPDX-License-Identifier: MIT */
#include "options/when.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "common/duration.h"
#include "common/number.h"
#include "util/zone.h"

#define TYPED_SIZE 128
#define WALL_TEXT_SIZE 32
/* 1973. A clock that has been set is past it, and 0310 or 20261224 are not. */
#define PLAUSIBLE_EPOCH_NS (100000000 * NS_PER_S)

/* A date, a time of day or both, as they were typed. */
struct reading {
	struct timestamp stamp;
	enum {
		DAY_NONE,
		DAY_DATE,
		DAY_TODAY,
		DAY_YESTERDAY
	} day;
	bool has_clock;
};

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

static const char *skip_word(const char *text, const char *word)
{
	return strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

static const char *scan_day(const char *text, struct reading *reading)
{
	const char *end;

	if ((end = skip_word(text, "today"))) {
		reading->day = DAY_TODAY;
	} else if ((end = skip_word(text, "yesterday"))) {
		reading->day = DAY_YESTERDAY;
	} else if ((end = timestamp_scan_date(text, &reading->stamp))) {
		reading->day = DAY_DATE;
		end += (*end == 'T' || *end == 't') && isdigit((unsigned char)end[1]);
	}
	return end;
}

/* After `hour`, "am" or "pm". */
static const char *scan_half_of_day(const char *text, uint64_t hour, struct timestamp *stamp)
{
	const char *am = skip_word(skip_blanks(text), "am");
	const char *pm = skip_word(skip_blanks(text), "pm");

	if ((!am && !pm) || hour < 1 || hour > 12)
		return NULL;
	stamp->tm.tm_hour = (int)hour % 12 + (pm ? 12 : 0);
	return am ?: pm;
}

static const char *scan_clock(const char *text, struct timestamp *stamp)
{
	const char *end = timestamp_scan_clock(text, stamp);
	uint64_t hour;

	if (end)
		return scan_half_of_day(end, (uint64_t)stamp->tm.tm_hour, stamp) ?: end;
	if ((end = skip_word(text, "noon"))) {
		stamp->tm.tm_hour = 12;
		return end;
	}
	if (number_scan(&text, 10, &hour) == 0)
		return scan_half_of_day(text, hour, stamp);
	return skip_word(text, "midnight");
}

/* The parts may come in any order, but an offset is not the first. */
static bool read_parts(const char *text, struct reading *reading)
{
	while (*(text = skip_blanks(text))) {
		const char *end = reading->day == DAY_NONE ? scan_day(text, reading) : NULL;

		if (!end && !reading->has_clock) {
			end = scan_clock(text, &reading->stamp);
			reading->has_clock = end;
		}
		if (!end && !reading->stamp.has_offset &&
		    (reading->has_clock || reading->day != DAY_NONE))
			end = timestamp_scan_offset(text, &reading->stamp);
		if (!end)
			return false;
		text = end;
	}
	return reading->has_clock || reading->day != DAY_NONE;
}

/* Gives `stamp` the date that it is at `epoch_ns` in its zone. */
static void set_date(struct timestamp *stamp, uint64_t epoch_ns)
{
	time_t wall_s = (time_t)(epoch_ns / NS_PER_S);
	struct tm date = { 0 };

	wall_s += stamp->has_offset ? stamp->offset_s : zone_offset_s(wall_s);
	gmtime_r(&wall_s, &date);
	stamp->tm.tm_year = date.tm_year;
	stamp->tm.tm_mon = date.tm_mon;
	stamp->tm.tm_mday = date.tm_mday;
}

/* When the clocks show a date and time. If they skip it, `at_s[0]` is when they would have. */
struct occurrences {
	time_t wall_s, at_s[2];
	size_t count, chosen;
};

static struct occurrences find_occurrences(const struct timestamp *stamp, int days_later)
{
	struct occurrences found = { .count = 1 };

	found.wall_s = timestamp_wall_s(stamp) + (time_t)days_later * S_PER_DAY;
	found.at_s[0] = found.wall_s - stamp->offset_s;
	if (!stamp->has_offset)
		found.count = zone_find(found.wall_s, found.at_s);
	if (found.count == 0)
		found.at_s[0] = found.wall_s - zone_offset_s(found.wall_s - S_PER_DAY);
	return found;
}

static bool is_later(time_t epoch_s, const struct timestamp *stamp, uint64_t than_ns)
{
	return (__int128)epoch_s * NS_PER_S + stamp->ns > than_ns;
}

static struct occurrences find_latest(struct timestamp *stamp, uint64_t present_ns)
{
	set_date(stamp, present_ns);
	for (int days = 0;; days--) {
		struct occurrences found = find_occurrences(stamp, days);

		found.chosen = found.count == 2 && !is_later(found.at_s[1], stamp, present_ns);
		if (!is_later(found.at_s[found.chosen], stamp, present_ns))
			return found;
	}
}

static struct occurrences find_next(struct timestamp *stamp, uint64_t start_ns)
{
	set_date(stamp, start_ns);
	for (int days = 0;; days++) {
		struct occurrences found = find_occurrences(stamp, days);

		found.chosen = found.count == 2 && !is_later(found.at_s[0], stamp, start_ns);
		if (is_later(found.at_s[found.chosen], stamp, start_ns))
			return found;
	}
}

static struct occurrences locate(struct reading *reading, uint64_t present_ns,
				 const struct when *start)
{
	struct timestamp *stamp = &reading->stamp;

	if (reading->day == DAY_NONE)
		return start ? find_next(stamp, start->epoch_ns) : find_latest(stamp, present_ns);
	if (reading->day != DAY_DATE)
		set_date(stamp, present_ns);
	return find_occurrences(stamp, reading->day == DAY_YESTERDAY ? -1 : 0);
}

static const char *format_wall(time_t wall_s, char text[WALL_TEXT_SIZE])
{
	struct tm wall = { 0 };

	gmtime_r(&wall_s, &wall);
	strftime(text, WALL_TEXT_SIZE, "%F %T", &wall);
	return text;
}

static int refuse_skipped(const struct occurrences *found, struct error *error)
{
	char wall[WALL_TEXT_SIZE], before[ZONE_OFFSET_SIZE], after[ZONE_OFFSET_SIZE];

	return error_set(error, -EINVAL,
			 "%s does not exist here: the clocks went forward past it, from %s to %s, "
			 "as they do for summer time",
			 format_wall(found->wall_s, wall),
			 zone_format_offset(found->wall_s - S_PER_DAY, before),
			 zone_format_offset(found->wall_s + S_PER_DAY, after));
}

static void remark_on_repeat(const struct occurrences *found, struct error *remark)
{
	char wall[WALL_TEXT_SIZE], chosen[ZONE_OFFSET_SIZE], other[ZONE_OFFSET_SIZE];

	format_wall(found->wall_s, wall);
	error_format(remark,
		     "%s is ambiguous, as the clocks went back: taking the %s (%s); "
		     "for the other, write '%s %s'",
		     wall, found->chosen ? "second" : "first",
		     zone_format_offset(found->at_s[found->chosen], chosen), wall,
		     zone_format_offset(found->at_s[!found->chosen], other));
}

static int take_reading(struct reading *reading, uint64_t present_ns, const struct when *start,
			struct when *when, struct error *error)
{
	struct occurrences found = locate(reading, present_ns, start);

	when->is_time_of_day = reading->day == DAY_NONE;
	if (found.count == 0)
		return refuse_skipped(&found, error);
	if (timestamp_join(found.at_s[found.chosen], reading->stamp.ns, &when->epoch_ns) < 0)
		return error_set(error, -EINVAL, "expected a year from 1970 to 2553");
	if (found.count == 2)
		remark_on_repeat(&found, &when->remark);
	return 0;
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789.")];
}

static int take_epoch(const char *text, uint64_t present_ns, struct when *when, struct error *error)
{
	bool marked = text[0] == '@';
	int r = is_number(text + marked) ? duration_parse(text + marked, &when->epoch_ns) : -EINVAL;

	if (r == -ERANGE)
		return error_set(error, -EINVAL,
				 "too many digits for seconds since the epoch; if these are "
				 "milliseconds, put a point before the last three");
	if (r < 0)
		return error_set(error, -EINVAL, "expected seconds since the epoch");
	if (!marked && !strchr(text, '.') && when->epoch_ns > 0 &&
	    when->epoch_ns < PLAUSIBLE_EPOCH_NS && present_ns > PLAUSIBLE_EPOCH_NS)
		return error_set(error, -EINVAL,
				 "a plain number is seconds since 1970; write 03:10, 2026-12-24 or "
				 "-2h, or @%s if that is what you mean",
				 text);
	return 0;
}

/* "now", "-2h" or "2h ago". */
static bool read_time_ago(const char *text, uint64_t *ns)
{
	const char *ago = strcasestr(text, "ago");
	char length[TYPED_SIZE];

	if (strcasecmp(text, "now") == 0)
		text = "-0s";
	if (text[0] == '-')
		return duration_parse(text + 1, ns) == 0;
	if (!ago || ago[strlen("ago")])
		return false;
	snprintf(length, sizeof(length), "%.*s", (int)(ago - text), text);
	return duration_parse(length, ns) == 0;
}

static int refuse(const char *text, struct error *error)
{
	uint64_t ns;

	if (duration_parse(text, &ns) == 0)
		return error_set(error, -EINVAL,
				 "that is a length of time; for so long ago, write -%s", text);
	if (strspn(text, "0123456789-") >= strlen("2026-12-24") && strchr(text, '-') &&
	    !timestamp_scan_date(text, &(struct timestamp){ 0 }))
		return error_set(error, -EINVAL, "there is no such date; write YEAR-MONTH-DAY");
	return error_set(error, -EINVAL,
			 "expected a time such as 03:10, 'yesterday 22:00', '2026-12-24 03:10:05', "
			 "-2h or seconds since the epoch, with UTC or +01:00 for another zone");
}

static bool copy_trimmed(const char *text, char trimmed[TYPED_SIZE])
{
	int length = snprintf(trimmed, TYPED_SIZE, "%s", skip_blanks(text));

	if (length >= TYPED_SIZE)
		return false;
	while (length > 0 && isblank((unsigned char)trimmed[length - 1]))
		trimmed[--length] = '\0';
	return true;
}

/* With no more decimals than it needs, as the daemon's errors quote it. */
static void write_epoch(struct when *when)
{
	char *end = when->text + snprintf(when->text, sizeof(when->text), "%" PRIu64 ".%09" PRIu64,
					  when->epoch_ns / NS_PER_S, when->epoch_ns % NS_PER_S);

	while (end[-1] == '0')
		end--;
	end[end[-1] == '.' ? -1 : 0] = '\0';
}

int when_parse(const char *typed, uint64_t present_ns, const struct when *start, struct when *when,
	       struct error *error)
{
	char text[TYPED_SIZE], length[DURATION_TEXT_SIZE];
	struct reading reading = { 0 };
	struct when made = { 0 };
	uint64_t ago_ns;
	int r = 0;

	tzset();
	if (!copy_trimmed(typed, text))
		return error_set(error, -EINVAL, "too long for a time");
	if (read_time_ago(text, &ago_ns)) {
		made.epoch_ns = present_ns - MIN(ago_ns, present_ns);
		snprintf(made.text, sizeof(made.text), "-%s", duration_format(ago_ns, length));
	} else if (text[0] == '@' || is_number(text)) {
		r = take_epoch(text, present_ns, &made, error);
	} else if (read_parts(text, &reading)) {
		r = take_reading(&reading, present_ns, start, &made, error);
	} else {
		r = refuse(text, error);
	}
	if (r < 0)
		return r;
	if (!*made.text)
		write_epoch(&made);
	*when = made;
	return 0;
}
