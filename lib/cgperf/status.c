/* SPDX-License-Identifier: MIT */
/* A reply of /v1/status. Its fields are a flat list, so that new ones need no new function. */
#include <inttypes.h>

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

static const char *text_of(struct reply *reply, const struct node *value)
{
	char digits[sizeof("-9223372036854775808")];

	if (value->type == NODE_INTEGER)
		return reply_copy(reply, digits,
				  (size_t)sprintf(digits, "%" PRId64, value->integer));
	if (value->type == NODE_REAL || value->type == NODE_STRING)
		return reply_copy(reply, value->text, value->size);
	return value->type == NODE_TRUE ? "true" : "false";
}

/* The root has no key. */
static int add_section(struct cgperf_status *status, const struct node *section,
		       struct error *error)
{
	char name[FIELD_NAME_SIZE];

	for_each_member(value, section) {
		size_t length;

		if (value->type == NODE_NULL || value->type >= NODE_ARRAY)
			continue;
		length =
			(size_t)snprintf(name, sizeof(name), "%.*s%s%.*s", (int)section->key_length,
					 section->key ?: "", section->key_length ? "." : "",
					 (int)value->key_length, value->key);
		if (status->field_count == FIELDS_MAX || length >= sizeof(name))
			return error_set(error, -EBADMSG,
					 "a status has too many fields, or too long a name");
		status->fields[status->field_count++] = (struct field){
			reply_copy(&status->reply, name, length),
			text_of(&status->reply, value),
		};
	}
	return 0;
}

static int read_status(struct reply *reply, const struct node *root, struct error *error)
{
	struct cgperf_status *status = (struct cgperf_status *)reply;
	int r;

	if (!node_is(node_get(root, "instance"), NODE_STRING))
		return error_set(error, -EBADMSG,
				 "not the status of a cgperfd: it has no instance");
	status->warnings = reply_strings(reply, node_get(root, "warnings"));
	r = add_section(status, root, error);
	for_each_member(section, root)
		if (r >= 0)
			r = add_section(status, section, error);
	return r;
}

int cgperf_status_parse(const char *json, size_t length, struct cgperf_status **status,
			struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, false, sizeof(**status), read_status, &reply, error);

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
