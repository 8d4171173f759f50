/* SPDX-License-Identifier: MIT */
#include "events/tables/table.h"

#include <ctype.h>

#include "events/tables/file.h"
#include "model/event.h"

#define FILES_MAX 256
#define MIB_MAX 16

/* In both, a name in lower case has an array of entries. */
struct table {
	json_t *standard, *events;
	struct table_allowance allowance;
};

static const char *fold(const char *name, char folded[EVENT_NAME_SIZE])
{
	snprintf(folded, EVENT_NAME_SIZE, "%s", name);
	for (char *c = folded; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return folded;
}

static json_t *find(const json_t *by_name, const char *name, size_t index)
{
	char folded[EVENT_NAME_SIZE];

	return json_array_get(json_object_get(by_name, fold(name, folded)), index);
}

/* An entry that refers to a standard event can rename and describe it, but not encode it. */
static int inherit(json_t *object, json_t *standard)
{
	json_t *code = json_object_get(standard, "EventCode");

	return json_object_update_missing(object, standard) < 0 ||
			       (code && json_object_set(object, "EventCode", code) < 0)
		       ? -ENOMEM
		       : 0;
}

/* Metrics have no EventName, and are passed over. */
static int add_entry(const struct table *table, json_t *by_name, json_t *object)
{
	const char *reference = json_string_value(json_object_get(object, "ArchStdEvent")), *name;
	json_t *standard = reference ? find(table->standard, reference, 0) : NULL;
	char folded[EVENT_NAME_SIZE];

	if (standard && inherit(object, standard) < 0)
		return -ENOMEM;
	name = json_string_value(json_object_get(object, "EventName"));
	if (!name || (reference && !standard))
		return 0;
	if (!json_object_get(by_name, fold(name, folded)))
		json_object_set_new_nocheck(by_name, folded, json_array());
	return json_array_append(json_object_get(by_name, folded), object) < 0 ? -ENOMEM : 0;
}

static int add_file(struct table *table, json_t *by_name, const char *path, struct error *error)
{
	json_auto_t *document = NULL;
	auto_free char *text = NULL;
	json_error_t failure;
	json_t *object;
	size_t i;
	int r = table_file_read(path, &table->allowance, &text, error);

	if (r < 0)
		return r;
	document = json_loads(text, 0, &failure);
	if (!document)
		return error_set(error, -EBADMSG, "%s:%d: %s", path, failure.line, failure.text);
	if (!json_is_array(document))
		return error_set(error, -EBADMSG, "%s is not an array of events", path);
	json_array_foreach(document, i, object)
		if (add_entry(table, by_name, object) < 0)
			return error_no_memory(error);
	return 0;
}

static int has_events(const struct dirent *entry)
{
	return table_file_has_events(entry->d_name);
}

static int add_folder(struct table *table, json_t *by_name, const char *folder, struct error *error)
{
	auto_free struct dirent **entries = NULL;
	int count = scandir(folder, &entries, has_events, alphasort), r = 0;

	if (count < 0)
		return error_set(error, -errno, "cannot read %s: %m", folder);
	for (int i = 0; i < count; i++) {
		char path[PATH_MAX + NAME_MAX + 1];

		snprintf(path, sizeof(path), "%s/%s", folder, entries[i]->d_name);
		r = r ?: add_file(table, by_name, path, error);
		free(entries[i]);
	}
	return r;
}

int table_load(const char *architecture, const char *folder, struct table **result,
	       struct error *error)
{
	CLEANUP(table_free) struct table *table = malloc(sizeof(*table));
	char path[PATH_MAX];
	int r;

	if (table)
		*table = (struct table){ json_object(),
					 json_object(),
					 { .files_max = FILES_MAX, .mib_max = MIB_MAX } };
	if (!table || !table->standard || !table->events)
		return error_no_memory(error);
	snprintf(path, sizeof(path), "%s/%s", architecture, folder);
	r = add_folder(table, table->standard, architecture, error)
		    ?: add_folder(table, table->events, path, error);
	if (r == 0)
		*result = TAKE(table);
	return r;
}

void table_free(struct table *table)
{
	if (!table)
		return;
	json_decref(table->standard);
	json_decref(table->events);
	free(table);
}

bool table_find(const struct table *table, const char *name, size_t index,
		struct table_entry *entry)
{
	json_t *object = find(table->events, name, index);
	char folded[EVENT_NAME_SIZE];

	if (object)
		table_entry_read(fold(name, folded), object, entry);
	return object;
}

int table_each(const struct table *table, int (*visit)(void *userdata, const char *name),
	       void *userdata)
{
	const json_t *entries;
	const char *name;

	json_object_foreach(table->events, name, entries) {
		int r = visit(userdata, name);

		if (r < 0)
			return r;
	}
	return 0;
}
