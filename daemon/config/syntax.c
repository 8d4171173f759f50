/* SPDX-License-Identifier: MIT */
/*
 * Reads the sections and keys of one file with inih.
 *
 * inih sees each line only up to its `=`. How long a value may be, and what cuts it short, is
 * chosen when inih is built and differs between distributions, so values go around it.
 */
#include <ini.h>

#include "common/suggest.h"
#include "config/entry.h"
#include "config/lines.h"

#define HEADER_SIZE 50 /* inih's room for the name of a section */

struct reader {
	struct config *config;
	const char *path;
	struct config_lines lines;
	const char *value; /* of the line that inih has */
	bool in_header;	   /* inih has a section's line */
	bool pending;	   /* inih has a line with a key, and has not called back */
	enum section section;
	unsigned setting_lines[SETTINGS_COUNT]; /* where this file set each */
	size_t first_definition;		/* of this file */
	int result;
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

static int refuse_line(const struct reader *reader)
{
	const char *line = reader->lines.line;

	if (line[0] == '[')
		return error_set(reader->error, -EINVAL,
				 "expected [SECTION] alone on its line, not \"%s\"", line);
	return error_set(reader->error, -EINVAL,
			 "expected KEY = VALUE, not \"%.200s\" (a value goes on after a line that "
			 "ends in \\)",
			 line);
}

/* Copies what inih may see of the line into `head`. Returns 1, or -EINVAL. */
static int split_line(struct reader *reader, char *head, size_t size)
{
	char *line = trim(reader->lines.line);
	bool section = line[0] == '[';
	size_t length = strcspn(line, section ? "]" : "=:");

	/* inih would cut a long name, and ignore what follows the bracket. */
	if (!line[length] || length + 3 > (section ? HEADER_SIZE : size) ||
	    (section && line[length + 1]))
		return refuse_line(reader);
	snprintf(head, size, "%.*s\n", (int)length + 1, line);
	reader->value = trim(line + length + 1);
	reader->pending = !section;
	reader->in_header = section;
	return 1;
}

static char *give_line(char *head, int size, void *data)
{
	struct reader *reader = data;
	int r;

	if (reader->result < 0)
		return NULL;
	/*
	 * inih tells of a section only along with a key, so a header is followed by an empty one.
	 */
	if (reader->in_header) {
		reader->in_header = false;
		snprintf(head, (size_t)size, "=\n");
		return head;
	}
	r = reader->pending ? refuse_line(reader)
			    : config_lines_next(&reader->lines, reader->error);
	if (r > 0)
		r = split_line(reader, head, (size_t)size);
	if (r < 0)
		reader->result = at_line(reader, r);
	return r > 0 ? head : NULL;
}

static int enter_section(struct reader *reader, const char *written)
{
	struct suggestion suggestion = { 0 };
	char copy[HEADER_SIZE];

	snprintf(copy, sizeof(copy), "%s", written);
	suggestion.typed = trim(copy);
	for (reader->section = 0; reader->section < SECTION_COUNT; reader->section++) {
		if (strcasecmp(suggestion.typed, section_names[reader->section]) == 0)
			return 0;
		suggestion_offer(&suggestion, section_names[reader->section]);
	}
	error_format(reader->error, "unknown section [%s] (the nearest is [%s])", suggestion.typed,
		     suggestion.nearest);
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
	if (setting->path && *value && *value != '/' && strcasecmp(value, setting->initial) != 0)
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

static int apply_line(struct reader *reader, const char *name)
{
	size_t length = strlen(name);
	bool append = length > 0 && name[length - 1] == '+';
	auto_free char *key = strndup(name, length - append);
	char origin[PATH_MAX + 16];
	struct config_entry entry = { reader->section, key, reader->value, origin, append };

	if (!key)
		return error_no_memory(reader->error);
	config_normalize_key(key);
	entry.key = trim(key);
	snprintf(origin, sizeof(origin), "%s:%u", reader->path, reader->lines.number);
	if (check_entry(reader, &entry) < 0)
		return at_line(reader, -EINVAL);
	return config_apply(reader->config, &entry, reader->error);
}

static int take_key(void *data, const char *section, const char *name, const char *value UNUSED)
{
	struct reader *reader = data;

	reader->result =
		reader->pending ? apply_line(reader, name) : enter_section(reader, section);
	reader->pending = false;
	return reader->result == 0;
}

int config_read_text(struct config *config, const char *path, const char *text, size_t size,
		     struct error *error)
{
	auto_free char *line = malloc(size + 1);
	struct reader reader = { .config = config,
				 .path = path,
				 .lines = { .at = text, .end = text + size, .line = line },
				 .first_definition = config->definition_count,
				 .error = error };
	int r = line ? ini_parse_stream(give_line, &reader, take_key, &reader) : -ENOMEM;

	if (r < 0)
		return error_no_memory(error);
	if (r > 0 && reader.result == 0)
		return at_line(&reader, refuse_line(&reader));
	return reader.result;
}
