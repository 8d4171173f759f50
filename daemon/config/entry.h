/* SPDX-License-Identifier: MIT */
/* What the sources of a config share: files, flags and the serialized form all give entries. */
#pragma once

#include "config/config.h"

#define CONFIG_FILE_BYTES_MAX (1024 * 1024)
#define CONFIG_DROP_INS_MAX 1000
#define CONFIG_DEFINITIONS_MAX 1000 /* metrics and label rules, replaced ones included */

enum section {
	SECTION_SETTINGS,
	SECTION_METRICS,
	SECTION_LABELS,
	SECTION_COUNT,
};

extern const char *const section_names[SECTION_COUNT];

struct config_entry {
	enum section section;
	const char *key; /* in lower case, with `_` for `-` */
	const char *value;
	const char *origin;
	bool append; /* adds to a list */
};

/* The defaults. NULL if out of memory. */
struct config *config_new(void);

/* Copies what it needs. An error starts with the entry's origin. */
int config_apply(struct config *config, const struct config_entry *entry, struct error *error);

/* Puts a key or a section's name in the form that entries have. */
void config_normalize_key(char *key);

/* The value in force, as config_apply() reads it. It may be written to `buffer`. */
const char *config_value(const struct config *config, const struct setting *setting,
			 char buffer[SETTING_NUMBER_SIZE]);

/* Applies the text of one file. */
int config_read_text(struct config *config, const char *path, const char *text, size_t size,
		     struct error *error);

/* Applies a file and then its drop-ins. A NULL path is the default one, which need not exist. */
int config_read_files(struct config *config, const char *path, struct error *error);
