/* SPDX-License-Identifier: MIT */
/* Reads the sections and keys of one file. */
#include "common/suggest.h"
#include "config/entry.h"
#include "config/lines.h"

struct reader {
	struct config *config;
	const char *path;
	struct config_lines lines;
	enum section section;
	unsigned setting_lines[SETTINGS_COUNT]; /* where this file set each */
	size_t first_definition;		/* of this file */
	struct error *error;
};

static int at_line(const struct reader *reader, int result)
{
	error_prepend(reader->error, "%s:%u: ", reader->path, reader->lines.number);
	return result;
}

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && strchr(BLANKS, end[-1]))
		*--end = '\0';
	return text + strspn(text, BLANKS);
}

static int enter_section(struct reader *reader, char *line)
{
	char *bracket = strchr(line, ']');
	struct suggestion suggestion = { 0 };

	if (!bracket || bracket[1]) {
		error_format(reader->error, "expected [SECTION] alone on its line, not \"%.200s\"",
			     line);
		return at_line(reader, -EINVAL);
	}
	*bracket = '\0';
	suggestion.typed = trim(line + 1);
	for (reader->section = 0; reader->section < SECTION_COUNT; reader->section++) {
		if (strcasecmp(suggestion.typed, section_names[reader->section]) == 0)
			return 0;
		suggestion_offer(&suggestion, section_names[reader->section]);
	}
	error_format(reader->error, "unknown section [%.200s] (the nearest is [%s])",
		     suggestion.typed, suggestion.nearest);
	return at_line(reader, -EINVAL);
}

/* Within one file, a second value would silently undo the first. */
static int check_setting(struct reader *reader, const struct setting *setting,
			 const struct config_entry *entry)
{
	unsigned *line = &reader->setting_lines[setting - settings];
	const char *value = entry->value;

	if (*line && !entry->append)
		return error_set(reader->error, -EINVAL, "%s is already set on line %u%s",
				 entry->key, *line, setting->list ? "; += adds to it" : "");
	*line = reader->lines.number;
	if (setting->path && *value && *value != '/' &&
	    strcasecmp(value, setting->unset ?: "") != 0 &&
	    strcasecmp(value, setting->initial) != 0)
		return error_set(reader->error, -EINVAL, "%s: \"%s\" is not an absolute path",
				 entry->key, value);
	return 0;
}

/* `cpus` names a metric as well as a setting. A formula is told from a CPU list by its keys. */
static bool redefines_cpus_metric(const struct config_entry *entry)
{
	const char *value = entry->value;

	return entry->section == SECTION_METRICS && streq(entry->key, "cpus") &&
	       (!*value ||
		(value[strspn(value, "0123456789-, ")] && strcasecmp(value, "all") != 0));
}

/* A setting that is added at the end of a file lands in its last section, and is refused there. */
static int check_entry(struct reader *reader, const struct config_entry *entry)
{
	const struct setting *setting = setting_find(entry->key);
	const struct config *config = reader->config;

	if (entry->section == SECTION_SETTINGS)
		return setting ? check_setting(reader, setting, entry) : 0;
	if (setting && !redefines_cpus_metric(entry))
		return error_set(
			reader->error, -EINVAL,
			"%s is a setting, but stands under [%s]; put a line [cgperf] above it",
			entry->key, section_names[entry->section]);
	for (size_t i = reader->first_definition; i < config->definition_count; i++)
		if (config->definitions[i]->section == entry->section &&
		    streq(config->definitions[i]->key, entry->key))
			return error_set(reader->error, -EINVAL, "%s is already defined at %s",
					 entry->key, config->definitions[i]->origin);
	return 0;
}

static int apply_line(struct reader *reader, char *line)
{
	char origin[PATH_MAX + 16], *separator = strpbrk(line, "=:"), *key, *plus;
	struct config_entry entry = { .section = reader->section, .origin = origin };

	if (!separator || strchr("#;", line[0])) {
		error_format(reader->error,
			     "expected KEY = VALUE, not \"%.200s\" (a value goes on after a line "
			     "that ends in \\)",
			     line);
		return at_line(reader, -EINVAL);
	}
	*separator = '\0';
	key = trim(line);
	plus = strrchr(key, '+');
	entry.append = plus && !plus[1];
	if (entry.append)
		*plus = '\0';
	config_normalize_key(key);
	entry.key = trim(key);
	entry.value = trim(separator + 1);
	snprintf(origin, sizeof(origin), "%s:%u", reader->path, reader->lines.number);
	if (check_entry(reader, &entry) < 0)
		return at_line(reader, -EINVAL);
	return config_apply(reader->config, &entry, reader->error);
}

int config_read_text(struct config *config, const char *path, const char *text, size_t size,
		     struct error *error)
{
	auto_free char *buffer = malloc(size + 1);
	struct reader reader = { .config = config,
				 .path = path,
				 .lines = { .at = text, .end = text + size, .line = buffer },
				 .first_definition = config->definition_count,
				 .error = error };
	int r;

	if (!buffer)
		return error_no_memory(error);
	while ((r = config_lines_next(&reader.lines, error)) > 0) {
		char *line = trim(buffer);

		r = line[0] == '[' ? enter_section(&reader, line) : apply_line(&reader, line);
		if (r < 0)
			return r;
	}
	return r < 0 ? at_line(&reader, r) : 0;
}
