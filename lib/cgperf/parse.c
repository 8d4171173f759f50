/* SPDX-License-Identifier: MIT */
/* From the JSON text of a reply to its typed form. */
#include "cgperf/reply.h"
#include "common/number.h"

int object_load(const char *json, size_t length, json_t **root, struct error *error)
{
	json_auto_t *loaded = NULL;
	json_error_t why;

	if (length > CGPERF_DOCUMENT_MAX)
		return error_set(error, -EMSGSIZE, "a document is over the limit of %d MiB",
				 CGPERF_DOCUMENT_MAX >> 20);
	/* jansson overlooks a NUL after a number, which would cut short the text that is kept. */
	if (length > 0 && memchr(json, '\0', length))
		return error_set(error, -EBADMSG, "not JSON: it has a NUL byte");
	loaded = json_loadb(json, length, 0, &why);
	if (!loaded && json_error_code(&why) == json_error_out_of_memory)
		return error_no_memory(error);
	if (!loaded)
		return error_set(error, -EBADMSG, "not JSON: %s", why.text);
	if (!json_is_object(loaded))
		return error_set(error, -EBADMSG, "not a JSON object");
	*root = TAKE(loaded);
	return 0;
}

bool value_to_u64(json_t *value, uint64_t *number)
{
	if (!json_is_integer(value) || json_integer_value(value) < 0)
		return number_parse(json_string_value(value), 10, number) == 0;
	*number = (uint64_t)json_integer_value(value);
	return true;
}

uint64_t object_u64(json_t *object, const char *key)
{
	uint64_t number = 0;

	value_to_u64(json_object_get(object, key), &number);
	return number;
}

int reply_parse(const char *json, size_t length, size_t size, reply_reader reader,
		struct reply **reply, struct error *error)
{
	CLEANUP(reply_free) struct reply *made = calloc(1, size);
	json_auto_t *root = NULL;
	int r;

	if (!made)
		return error_no_memory(error);
	r = object_load(json, length, &root, error);
	if (r < 0)
		return r;
	made->json = reply_copy_bytes(made, json, length);
	r = events_read(made, json_object_get(root, "events"), error);
	if (r >= 0)
		r = reader(made, root, error);
	if (made->out_of_memory)
		return error_no_memory(error);
	if (r < 0)
		return r;
	*reply = TAKE(made);
	return 0;
}
