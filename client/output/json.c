/* SPDX-License-Identifier: MIT */
#include "output/json.h"

#include <errno.h>
#include <math.h>

#include "util/terminal.h"

#define REAL_DIGITS 13 /* enough for a time in ms since the epoch */

json_t *pack_whole(double value)
{
	return value < 0x1p63 ? json_integer((json_int_t)value) : json_null();
}

json_t *pack_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *pack_text(const char *text)
{
	return text && *text ? json_string(text) ?: json_null() : json_null();
}

json_t *appended(json_t *array, json_t *item)
{
	if (json_array_append_new(array, item) == 0)
		return array;
	json_decref(array);
	return NULL;
}

json_t *with_member(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) == 0)
		return object;
	json_decref(object);
	return NULL;
}

int print_packed(FILE *out, json_t *root)
{
	auto_free char *text =
		root ? json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(REAL_DIGITS)) : NULL;

	json_decref(root);
	if (!text)
		return complain_no_memory();
	print_json(out, text);
	return 0;
}
