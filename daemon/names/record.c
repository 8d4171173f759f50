/* SPDX-License-Identifier: MIT */
#include "names/record.h"

#define HEX_DIGITS "0123456789abcdef"

/* A static pod's uid is a hash, with no dashes. */
#define POD_UID_LENGTH_MIN 32

bool is_container_id(const char *text)
{
	return strspn(text, HEX_DIGITS) == CONTAINER_ID_LENGTH && !text[CONTAINER_ID_LENGTH];
}

bool is_name_id(const char *text)
{
	size_t length = strspn(text, HEX_DIGITS "-");

	return !text[length] && length >= POD_UID_LENGTH_MIN && length <= CONTAINER_ID_LENGTH;
}

bool name_record_is_sound(const struct name_record *record)
{
	for (size_t i = 0; i < NAME_KINDS; i++)
		if (record->values[i][NAME_VALUE_MAX])
			return false;
	return !record->id[NAME_ID_SIZE - 1] && is_name_id(record->id);
}
