/* SPDX-License-Identifier: MIT */
/* A reply of /v1/status. Its fields are a flat list, so that new ones need no new function. */
#include "cgperf/reply.h"
#include "common/number.h"

#define FIELDS_MAX 4096
#define FIELD_NAME_SIZE 256

struct field {
	const char *name, *text;
};

struct cgperf_status {
	struct reply reply;
	struct field fields[FIELDS_MAX];
	size_t field_count;
	struct strings warnings;
};

static int add_field(struct cgperf_status *status, const char *section, const char *key,
		     json_t *value, struct error *error)
{
	auto_free char *dumped = NULL;
	char name[FIELD_NAME_SIZE];

	if (json_is_object(value) || json_is_array(value) || json_is_null(value))
		return 0;
	if (status->field_count == FIELDS_MAX ||
	    snprintf(name, sizeof(name), "%s%s%s", section, *section ? "." : "", key) >=
		    FIELD_NAME_SIZE)
		return error_set(error, -EBADMSG,
				 "a status has too many fields, or too long a name");
	if (!json_is_string(value)) {
		dumped = json_dumps(value, JSON_ENCODE_ANY);
		if (!dumped)
			return error_no_memory(error);
	}
	status->fields[status->field_count++] = (struct field){
		reply_copy(&status->reply, name),
		reply_copy(&status->reply, dumped ?: json_string_value(value)),
	};
	return 0;
}

static int add_section(struct cgperf_status *status, const char *section, json_t *object,
		       struct error *error)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value) {
		int r = add_field(status, section, key, value, error);

		if (r < 0)
			return r;
	}
	return 0;
}

static int read_status(struct reply *reply, json_t *root, struct error *error)
{
	struct cgperf_status *status = (struct cgperf_status *)reply;
	const char *section;
	json_t *object;
	int r;

	if (!json_is_string(json_object_get(root, "instance")))
		return error_set(error, -EBADMSG,
				 "not the status of a cgperfd: it has no instance");
	status->warnings = reply_strings(reply, json_object_get(root, "warnings"));
	r = add_section(status, "", root, error);
	json_object_foreach(root, section, object)
		if (r >= 0)
			r = add_section(status, section, object, error);
	return r;
}

int cgperf_status_parse(const char *json, size_t length, struct cgperf_status **status,
			struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, sizeof(**status), read_status, &reply, error);

	if (r >= 0)
		*status = (struct cgperf_status *)reply;
	return r;
}

void cgperf_status_free(struct cgperf_status *status)
{
	reply_free((struct reply *)status);
}

const char *cgperf_status_json(const struct cgperf_status *status)
{
	return status->reply.json;
}

const char *cgperf_status_field(const struct cgperf_status *status, size_t index)
{
	return index < status->field_count ? status->fields[index].name : NULL;
}

const char *cgperf_status_text(const struct cgperf_status *status, const char *field)
{
	for (size_t i = 0; i < status->field_count; i++)
		if (streq(status->fields[i].name, field))
			return status->fields[i].text;
	return NULL;
}

int cgperf_status_number(const struct cgperf_status *status, const char *field, uint64_t *number)
{
	return number_parse(cgperf_status_text(status, field), 10, number) < 0 ? -ENOENT : 0;
}

const struct cgperf_event *cgperf_status_event(const struct cgperf_status *status, size_t index)
{
	return reply_event(&status->reply, index);
}

const char *cgperf_status_warning(const struct cgperf_status *status, size_t index)
{
	return strings_at(&status->warnings, index);
}
