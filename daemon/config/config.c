/* SPDX-License-Identifier: MIT */
/* Holds the settings, and where each came from. */
#include "config/config.h"

#include <ctype.h>

#include "common/suggest.h"
#include "config/entry.h"

const char *const section_names[SECTION_COUNT] = { "cgperf", "metrics", "labels" };

static void *field_of(const struct config *config, const struct setting *setting)
{
	return (char *)config + setting->offset;
}

struct config *config_new(void)
{
	CLEANUP(config_free) struct config *config = calloc(1, sizeof(*config));

	if (!config)
		return NULL;
	config->label_rules = label_rules_new();
	config->metrics = metric_set_new();
	if (!config->label_rules || !config->metrics)
		return NULL;
	for (size_t i = 0; i < SETTINGS_COUNT; i++) {
		struct config_entry entry = { .key = settings[i].key,
					      .value = settings[i].initial,
					      .origin = "default" };

		if (config_apply(config, &entry, NULL) < 0)
			return NULL;
	}
	return TAKE(config);
}

void config_free(struct config *config)
{
	if (!config)
		return;
	for (size_t i = 0; i < SETTINGS_COUNT; i++) {
		if (settings[i].kind == SETTING_TEXT)
			free(*(char **)field_of(config, &settings[i]));
		free(config->origins[i]);
	}
	for (size_t i = 0; i < config->definition_count; i++)
		free(config->definitions[i]);
	free(config->definitions);
	label_rules_free(config->label_rules);
	metric_set_free(config->metrics);
	free(config);
}

void config_normalize_key(char *key)
{
	for (; *key; key++)
		*key = (char)(*key == '-' ? '_' : tolower((unsigned char)*key));
}

const char *config_value(const struct config *config, const struct setting *setting,
			 char buffer[SETTING_NUMBER_SIZE])
{
	if (setting->kind == SETTING_TEXT)
		return *(char **)field_of(config, setting) ?: setting->unset;
	return setting_format(setting, *(uint64_t *)field_of(config, setting), buffer);
}

const char *config_origin(const struct config *config, const char *key)
{
	const struct setting *setting = setting_find(key);

	return setting ? config->origins[setting - settings] : "default";
}

static int store(struct config *config, const struct setting *setting, const char *text,
		 const char *origin, struct error *error)
{
	auto_free char *origin_copy = strdup(origin);
	void *field = field_of(config, setting);
	struct setting_value value;
	int r;

	if (!origin_copy)
		return error_no_memory(error);
	r = setting_parse(setting, text, &value, error);
	if (r < 0)
		return r;
	if (setting->kind == SETTING_TEXT) {
		free(*(char **)field);
		*(char **)field = value.text;
	} else {
		*(uint64_t *)field = value.number;
	}
	free(config->origins[setting - settings]);
	config->origins[setting - settings] = TAKE(origin_copy);
	return 0;
}

static int set(struct config *config, const struct setting *setting,
	       const struct config_entry *entry, struct error *error)
{
	char buffer[SETTING_NUMBER_SIZE], *text;
	auto_free char *joined = NULL;

	if (!entry->append || !*entry->value)
		return store(config, setting, entry->value, entry->origin, error);
	if (asprintf(&text, "%s,%s", config_value(config, setting, buffer), entry->value) < 0)
		return error_no_memory(error);
	joined = text;
	return store(config, setting, joined, entry->origin, error);
}

/* One allocation, strings included. */
static struct config_entry *entry_copy(const struct config_entry *entry)
{
	size_t length = strlen(entry->key) + strlen(entry->value) + strlen(entry->origin);
	struct config_entry *copy = malloc(sizeof(*copy) + length + 3);
	char *key, *value, *origin;

	if (!copy)
		return NULL;
	key = (char *)(copy + 1);
	value = stpcpy(key, entry->key) + 1;
	origin = stpcpy(value, entry->value) + 1;
	stpcpy(origin, entry->origin);
	*copy = (struct config_entry){ entry->section, key, value, origin, false };
	return copy;
}

static int define(struct config *config, const struct config_entry *entry, struct error *error)
{
	size_t count = config->definition_count;
	auto_free struct config_entry *copy = NULL;
	int r;

	if (strlen(entry->value) > DEFINITION_BYTES_MAX)
		return error_set(error, -EINVAL, "longer than %d bytes", DEFINITION_BYTES_MAX);
	if (count == CONFIG_DEFINITIONS_MAX)
		return error_set(error, -EINVAL, "more than %d definitions",
				 CONFIG_DEFINITIONS_MAX);
	copy = entry_copy(entry);
	if (!copy || !GROW(config->definitions, config->definition_capacity, count + 1))
		return error_no_memory(error);
	if (entry->section == SECTION_METRICS)
		r = metric_set_define(config->metrics, copy->key, copy->value, copy->origin, error);
	else
		r = label_rules_define(config->label_rules, copy->key, copy->value, error);
	if (r == 0)
		config->definitions[config->definition_count++] = TAKE(copy);
	return r;
}

static int refuse_key(const struct config_entry *entry, struct error *error)
{
	struct suggestion suggestion = { .typed = entry->key };

	if (skip_prefix(entry->key, "metric") || skip_prefix(entry->key, "label"))
		return error_set(error, -EINVAL,
				 "%s: unknown key \"%s\"; metrics go under a line [metrics], and "
				 "label rules under [labels]",
				 entry->origin, entry->key);
	for (size_t i = 0; i < SETTINGS_COUNT; i++)
		suggestion_offer(&suggestion, settings[i].key);
	return error_set(error, -EINVAL, "%s: unknown key \"%s\" (the nearest is %s)",
			 entry->origin, entry->key, suggestion.nearest);
}

int config_apply(struct config *config, const struct config_entry *entry, struct error *error)
{
	static const char *const nouns[SECTION_COUNT] = { "", "metric ", "label rule " };
	const struct setting *setting =
		entry->section == SECTION_SETTINGS ? setting_find(entry->key) : NULL;
	int r;

	if (entry->section == SECTION_SETTINGS && !setting)
		return refuse_key(entry, error);
	if (entry->append && !(setting && setting->list))
		r = error_set(error, -EINVAL, "+= is only for events");
	else
		r = setting ? set(config, setting, entry, error) : define(config, entry, error);
	if (r < 0 && setting && skip_prefix(entry->origin, "--"))
		error_prepend(error, "%s: ", entry->origin);
	else if (r < 0)
		error_prepend(error, "%s: %s%.100s: ", entry->origin, nouns[entry->section],
			      entry->key);
	return r;
}

int config_keep_fixed(struct config *fresh, const struct config *running,
		      void (*changed)(const char *key))
{
	for (size_t i = 0; i < SETTINGS_COUNT; i++) {
		char old_buffer[SETTING_NUMBER_SIZE], new_buffer[SETTING_NUMBER_SIZE];
		const char *old = config_value(running, &settings[i], old_buffer);
		int r;

		if (settings[i].reloads ||
		    streq(old, config_value(fresh, &settings[i], new_buffer)))
			continue;
		changed(settings[i].key);
		r = store(fresh, &settings[i], old, running->origins[i], NULL);
		if (r < 0)
			return r;
	}
	return 0;
}

const char *config_event_tables(const struct config *config)
{
	if (config->event_tables && strcasecmp(config->event_tables, "auto") == 0)
		return PKGDATADIR "/events";
	return config->event_tables;
}

const char *config_archive(const struct config *config)
{
	static char first[PATH_MAX];
	const char *directories = getenv("STATE_DIRECTORY");

	if (!config->archive || strcasecmp(config->archive, "auto") != 0)
		return config->archive;
	if (directories && !first[0])
		snprintf(first, sizeof(first), "%.*s", (int)strcspn(directories, ":"), directories);
	return first[0] ? first : NULL;
}

char *config_archive_settings(const struct config *config, const struct archive_settings *known)
{
	auto_free struct definition *definitions =
		calloc(config->definition_count + 1, sizeof(*definitions));

	for (size_t i = 0; definitions && i < config->definition_count; i++) {
		const struct config_entry *entry = config->definitions[i];

		definitions[i] = (struct definition){ entry->section == SECTION_METRICS, entry->key,
						      entry->value };
	}
	return definitions ? archive_settings_write(known, definitions, config->definition_count)
			   : NULL;
}
