/* SPDX-License-Identifier: MIT */
/* The one table of settings. Flags, the keys of the file, --help and all checks come from it. */
#pragma once

#include "archive/level.h"
#include "common/error.h"

enum setting_kind {
	SETTING_TEXT, /* a `char *` in struct config; the others are a uint64_t */
	SETTING_COUNT,
	SETTING_DURATION,
	SETTING_SIZE,
	SETTING_SHARE, /* in millionths; "auto" is UINT64_MAX */
};

struct setting {
	const char *key;
	const char *argument; /* how --help calls the value */
	const char *help;
	const char *initial;
	enum setting_kind kind;
	size_t offset;	   /* in struct config */
	uint64_t min, max; /* of a number; for text, `max` is its length in bytes */
	/* Looks further at a text, and may put it in its usual letter case. */
	int (*check)(char *text, struct error *error);
	const char *unset; /* the word, if any, for "not set", which is stored as NULL or 0 */
	bool power_of_two;
	bool path;
	bool list; /* += and a repeated flag add to it */
	bool reloads;
};

#define SETTINGS_COUNT 24
extern const struct setting settings[SETTINGS_COUNT];

/* NULL if there is none. */
const struct setting *setting_find(const char *key);

/* One field is used, as the setting's kind says. */
struct setting_value {
	char *text; /* the caller frees it; NULL for "not set" */
	uint64_t number;
};

/* Fails with -EINVAL or -ENOMEM. The error leaves it to the caller to name the setting. */
int setting_parse(const struct setting *setting, const char *text, struct setting_value *value,
		  struct error *error);

/* Reads the text of archive_keep. */
int setting_parse_keep(const char *text, uint64_t keep_ns[LEVELS], struct error *error);

#define SETTING_NUMBER_SIZE 32

/* Writes a number of this setting as setting_parse() reads it. Returns `text`. */
const char *setting_format(const struct setting *setting, uint64_t number,
			   char text[SETTING_NUMBER_SIZE]);
