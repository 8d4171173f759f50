/* SPDX-License-Identifier: MIT */
/* The types of captures. Each looks at a bounded number of bytes, which keeps matching linear. */
#include <ctype.h>

#include "common/number.h"
#include "labels/names.h"
#include "labels/pattern.h"

#define NUMBER_DIGITS_MAX 20
#define ECS_TASK_DIGITS 32
#define SLUID_LENGTH 14
#define UNIT_NAME_MAX 256 /* systemd's limit, and the underscore that it may put first */

static size_t count_hex(struct substring text, size_t from, size_t most)
{
	size_t count = 0;

	while (count < most && from + count < text.length &&
	       isxdigit((unsigned char)text.start[from + count]))
		count++;
	return count;
}

static size_t measure_number(struct substring text)
{
	size_t length = 0;

	while (length < text.length && isdigit((unsigned char)text.start[length]))
		if (++length > NUMBER_DIGITS_MAX)
			return 0;
	return length;
}

static size_t measure_id(struct substring text)
{
	if (text.length < CONTAINER_ID_LENGTH)
		return 0;
	return count_hex(text, 0, CONTAINER_ID_LENGTH) == CONTAINER_ID_LENGTH ? CONTAINER_ID_LENGTH
									      : 0;
}

/* On Fargate, a container's id is that of its task, a dash and a number. */
static size_t measure_ecs_id(struct substring text)
{
	const size_t head = ECS_TASK_DIGITS + 1;
	size_t tail;

	if (text.length <= head || text.start[ECS_TASK_DIGITS] != '-' ||
	    count_hex(text, 0, ECS_TASK_DIGITS) != ECS_TASK_DIGITS)
		return 0;
	tail = measure_number((struct substring){ text.start + head, text.length - head });
	return tail ? head + tail : 0;
}

/* Slurm's unique id of a job: an `s`, and 64 bits in digits and capitals. */
static size_t measure_sluid(struct substring text)
{
	if (text.length < SLUID_LENGTH || text.start[0] != 's')
		return 0;
	for (size_t i = 1; i < SLUID_LENGTH; i++)
		if (!isdigit((unsigned char)text.start[i]) &&
		    !isupper((unsigned char)text.start[i]))
			return 0;
	return SLUID_LENGTH;
}

/* The kubelet writes `_` for `-` in a slice's name, and a static pod's uid has neither. */
static size_t measure_uuid(struct substring text)
{
	static const size_t groups[] = { 8, 4, 4, 4, 12 };
	size_t length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		if (i > 0 && length < text.length &&
		    (text.start[length] == '-' || text.start[length] == '_'))
			length++;
		if (count_hex(text, length, groups[i]) != groups[i])
			return 0;
		length += groups[i];
	}
	return length;
}

static void convert_uuid(char *value)
{
	while ((value = strchr(value, '_')))
		*value = '-';
}

static size_t measure_unit(struct substring text)
{
	static const char *const kinds[] = { ".service", ".scope", ".socket", ".mount", ".swap" };

	if (text.length > UNIT_NAME_MAX)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t length = strlen(kinds[i]);

		if (text.length > length &&
		    memcmp(text.start + text.length - length, kinds[i], length) == 0)
			return text.length;
	}
	return 0;
}

/* systemd puts `_` before a name that could be taken for a controller's file, as cpu.service. */
static void convert_unit(char *value)
{
	if (value[0] == '_')
		memmove(value, value + 1, strlen(value));
}

/* Undoes systemd's \xNN. A \x00 stays as it is, since a value holds no NUL. */
static void convert_escaped(char *value)
{
	char *end = value;

	for (; *value; value++, end++) {
		int byte = skip_prefix(value, "\\x") ? number_hex_byte(value + 2) : 0;

		*end = (char)(byte > 0 ? byte : *value);
		if (byte > 0)
			value += 3;
	}
	*end = '\0';
}

const struct capture_type capture_types[] = {
	{ "text", NULL, NULL },
	{ "escaped", NULL, convert_escaped },
	{ "number", measure_number, NULL },
	{ "id", measure_id, NULL },
	{ "ecs_id", measure_ecs_id, NULL },
	{ "sluid", measure_sluid, NULL },
	{ "uuid", measure_uuid, convert_uuid },
	{ "unit", measure_unit, convert_unit },
	{ NULL, NULL, NULL },
};
