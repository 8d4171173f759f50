/* SPDX-License-Identifier: MIT */
/* Reads and writes the value of one setting. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "common/duration.h"
#include "common/number.h"
#include "config/settings.h"

#define PPM_PER_PERCENT 1e4

static const char size_units[] = "KMGT";

static int parse_count(const char *text, uint64_t *count)
{
	return number_parse(text, 10, count);
}

/* Digits with at most one point. Returns what follows them and any blanks, or NULL. */
static const char *scan_decimal(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	if (end == text || end != text + strspn(text, "0123456789."))
		return NULL;
	return end + strspn(end, " \t");
}

/* "32M", "32 MiB", "1.5gb" or "4096". Every unit is a power of 1024, as in systemd. */
static int parse_size(const char *text, uint64_t *bytes)
{
	double size;
	const char *unit = scan_decimal(text, &size), *letter;

	if (!unit)
		return -EINVAL;
	letter = *unit ? strchr(size_units, toupper((unsigned char)*unit)) : NULL;
	if (letter) {
		size *= (double)(UINT64_C(1024) << (10 * (letter - size_units)));
		unit += strcasecmp(unit + 1, "iB") == 0 || strcasecmp(unit + 1, "i") == 0 ? 2 : 1;
	}
	if (*unit && strcasecmp(unit, "B") != 0)
		return -EINVAL;
	if (size >= 0x1p63)
		return -ERANGE;
	*bytes = (uint64_t)size;
	return 0;
}

/* The sign is needed: 0.5 alone could as well mean a half. */
static int parse_share(const char *text, uint64_t *ppm)
{
	double percent;
	const char *sign = scan_decimal(text, &percent);

	if (!sign || !streq(sign, "%"))
		return -EINVAL;
	if (percent > 100)
		return -ERANGE;
	*ppm = (uint64_t)lround(percent * PPM_PER_PERCENT);
	return 0;
}

static const char *format_count(uint64_t count, char text[SETTING_NUMBER_SIZE])
{
	snprintf(text, SETTING_NUMBER_SIZE, "%" PRIu64, count);
	return text;
}

static const char *format_size(uint64_t bytes, char text[SETTING_NUMBER_SIZE])
{
	char unit[2] = "";

	for (const char *next = size_units; *next && bytes > 0 && bytes % 1024 == 0; next++) {
		bytes /= 1024;
		unit[0] = *next;
	}
	snprintf(text, SETTING_NUMBER_SIZE, "%" PRIu64 "%s", bytes, unit);
	return text;
}

static const char *format_share(uint64_t ppm, char text[SETTING_NUMBER_SIZE])
{
	if (ppm == 0 || ppm == UINT64_MAX)
		snprintf(text, SETTING_NUMBER_SIZE, "%s", ppm ? "auto" : "off");
	else
		snprintf(text, SETTING_NUMBER_SIZE, "%g%%", (double)ppm / PPM_PER_PERCENT);
	return text;
}

_Static_assert(SETTING_NUMBER_SIZE >= DURATION_TEXT_SIZE, "a duration must fit");

static const struct {
	int (*parse)(const char *text, uint64_t *number);
	const char *(*format)(uint64_t number, char text[SETTING_NUMBER_SIZE]);
	const char *description;
} kinds[] = {
	[SETTING_COUNT] = { parse_count, format_count, "a whole number in digits alone" },
	[SETTING_DURATION] = { duration_parse, duration_format,
			       "a time, such as 200ms, 1.5s or 10min" },
	[SETTING_SIZE] = { parse_size, format_size, "a size, such as 256K or 1.5G" },
	[SETTING_SHARE] = { parse_share, format_share, "auto, off or a percentage, such as 0.5%" },
};

const char *setting_format(const struct setting *setting, uint64_t number,
			   char text[SETTING_NUMBER_SIZE])
{
	return kinds[setting->kind].format(number, text);
}

static int parse_number(const struct setting *setting, const char *text, uint64_t *number,
			struct error *error)
{
	char min[SETTING_NUMBER_SIZE], max[SETTING_NUMBER_SIZE];
	int r = kinds[setting->kind].parse(text, number);

	if (r == -EINVAL)
		return error_set(error, -EINVAL, "\"%s\" is not %s", text,
				 kinds[setting->kind].description);
	if (r < 0 || *number < setting->min || *number > setting->max)
		return error_set(error, -EINVAL, "%s is out of range (%s to %s)", text,
				 setting_format(setting, setting->min, min),
				 setting_format(setting, setting->max, max));
	if (setting->power_of_two && !powerof2(*number))
		return error_set(error, -EINVAL, "%s is not a power of two", text);
	return 0;
}

static int parse_text(const struct setting *setting, const char *text, char **result,
		      struct error *error)
{
	auto_free char *copy = NULL;

	if (strlen(text) > setting->max)
		return error_set(error, -EINVAL, "too long: %zu bytes, and the limit is %" PRIu64,
				 strlen(text), setting->max);
	copy = strdup(text);
	if (!copy)
		return error_no_memory(error);
	if (setting->check && setting->check(copy, error) < 0)
		return -EINVAL;
	*result = TAKE(copy);
	return 0;
}

static bool means_not_set(const struct setting *setting, const char *text)
{
	return setting->unset && (strcasecmp(text, setting->unset) == 0 ||
				  (!*text && streq(setting->initial, "off")));
}

int setting_parse(const struct setting *setting, const char *text, struct setting_value *value,
		  struct error *error)
{
	*value = (struct setting_value){ 0 };
	if (means_not_set(setting, text))
		return 0;
	if (!*text)
		return error_set(error, -EINVAL, "needs a value (the default is %s)",
				 setting->initial);
	if (setting->kind == SETTING_TEXT)
		return parse_text(setting, text, &value->text, error);
	if (setting->kind == SETTING_SHARE && strcasecmp(text, "auto") == 0) {
		value->number = UINT64_MAX;
		return 0;
	}
	return parse_number(setting, text, &value->number, error);
}
