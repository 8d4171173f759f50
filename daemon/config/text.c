/* SPDX-License-Identifier: MIT */
/* Writes a config out: exactly for the other process, and readably for people. */
#include "common/escape.h"
#include "config/entry.h"

static struct config_entry entry_at(const struct config *config, size_t index,
				    char buffer[SETTING_NUMBER_SIZE])
{
	if (index >= SETTINGS_COUNT)
		return *config->definitions[index - SETTINGS_COUNT];
	return (struct config_entry){ .key = settings[index].key,
				      .value = config_value(config, &settings[index], buffer),
				      .origin = config->origins[index] };
}

static bool write_field(FILE *out, const char *field, char terminator)
{
	auto_free char *escaped = malloc(ESCAPED_SIZE(strlen(field)));

	if (!escaped)
		return false;
	escape_name(field, escaped);
	return fprintf(out, "%s%c", escaped, terminator) > 0;
}

/* A line for each entry: section, key, value and origin, escaped and split by tabs. */
char *config_serialize(const struct config *config)
{
	auto_free char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	bool written = true;

	if (!out)
		return NULL;
	for (size_t i = 0; written && i < SETTINGS_COUNT + config->definition_count; i++) {
		char buffer[SETTING_NUMBER_SIZE];
		struct config_entry entry = entry_at(config, i, buffer);

		written = write_field(out, section_names[entry.section], '\t') &&
			  write_field(out, entry.key, '\t') &&
			  write_field(out, entry.value, '\t') &&
			  write_field(out, entry.origin, '\n');
	}
	return fclose(out) == 0 && written ? TAKE(text) : NULL;
}

/* Takes the field at `*rest`. NULL if it is damaged, and then so is each later one. */
static const char *read_field(char **rest, const char *terminator)
{
	char *field = strsep(rest, terminator);

	if (*rest && unescape_name(field) < 0)
		*rest = NULL;
	return *rest ? field : NULL;
}

static int read_entry(struct config *config, char **rest, struct error *error)
{
	const char *section = read_field(rest, "\t");
	struct config_entry entry = { 0 };

	entry.key = read_field(rest, "\t");
	entry.value = read_field(rest, "\t");
	entry.origin = read_field(rest, "\n");
	for (; section && entry.origin && entry.section < SECTION_COUNT; entry.section++)
		if (streq(section, section_names[entry.section]))
			return config_apply(config, &entry, error);
	return error_set(error, -EINVAL, "the serialized config is damaged");
}

int config_deserialize(const char *text, struct config **config, struct error *error)
{
	CLEANUP(config_free) struct config *result = config_new();
	auto_free char *copy = strdup(text);
	char *rest = copy;

	if (!result || !copy)
		return error_no_memory(error);
	do {
		int r = read_entry(result, &rest, error);

		if (r < 0)
			return r;
	} while (rest && *rest);
	*config = TAKE(result);
	return 0;
}

static bool is_replaced(const struct config *config, size_t definition)
{
	const struct config_entry *entry = config->definitions[definition];

	for (size_t i = definition + 1; i < config->definition_count; i++)
		if (config->definitions[i]->section == entry->section &&
		    streq(config->definitions[i]->key, entry->key))
			return true;
	return false;
}

static const char *quote_for(const char *value)
{
	if (!strpbrk(value, "#;\"'") && !(*value && value[strlen(value) - 1] == '\\'))
		return "";
	return strchr(value, '"') ? "'" : "\"";
}

static void print_entry(FILE *out, const struct config_entry *entry)
{
	auto_free char *value = malloc(ESCAPED_SIZE(strlen(entry->value)));
	const char *quote = quote_for(entry->value);

	if (value)
		escape_text(entry->value, value);
	fprintf(out, "%s =%s%s%s%s\n", entry->key, *entry->value ? " " : "", quote,
		value ?: "(out of memory)", quote);
}

static void print_definitions(FILE *out, const struct config *config, enum section section)
{
	bool first = true;

	for (size_t i = 0; i < config->definition_count; i++) {
		if (config->definitions[i]->section != section || is_replaced(config, i))
			continue;
		if (first)
			fprintf(out, "\n[%s]\n", section_names[section]);
		first = false;
		print_entry(out, config->definitions[i]);
	}
}

void config_print_settings(FILE *out, const struct config *config)
{
	fprintf(out, "[%s]\n", section_names[SECTION_SETTINGS]);
	for (size_t i = 0; i < SETTINGS_COUNT; i++) {
		char buffer[SETTING_NUMBER_SIZE];
		struct config_entry entry = entry_at(config, i, buffer);

		print_entry(out, &entry);
	}
	print_definitions(out, config, SECTION_METRICS);
	print_definitions(out, config, SECTION_LABELS);
}
