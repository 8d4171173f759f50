/* SPDX-License-Identifier: MIT */
/* A sample history for each test, and its replies as text or JSON. */
#pragma once

#include <jansson.h>

#include "../support/sample.h"
#include "../support/unit.h"

static struct text text;
static struct sample *sample;

static inline void set_up(void)
{
	sample = sample_new(10);
}

static inline void tear_down(void)
{
	text_clear(&text);
	sample_free(sample);
}

/* What has been written since the last call. */
static inline const char *written(void)
{
	text_bytes(&text, "", 1);
	ck_assert_int_eq(text.failure, 0);
	text.length = 0;
	return text.data;
}

static inline int ask(const char *target, struct error *error)
{
	CLEANUP(query_free) struct query *query = NULL;

	return query_parse(target, &query, error)
		       ?: sample_answer(sample, history_source(sample->history), query, &text,
					error);
}

static inline const char *encoded(const char *target)
{
	struct error error;

	ck_assert_msg(ask(target, &error) == 0, "%s: %s", target, error.text);
	return written();
}

static inline const char *refusal(const char *target, int code)
{
	static struct error error;

	ck_assert_int_eq(ask(target, &error), code);
	return error.text;
}

static inline json_t *load(const char *line)
{
	json_error_t error;
	json_t *value = json_loads(line, JSON_REJECT_DUPLICATES, &error);

	ck_assert_msg(value, "%s near %.80s", error.text, line + MAX(error.position - 40, 0));
	return value;
}

/* The expected JSON is written with single quotes. */
static inline void assert_json(const json_t *actual, const char *expected)
{
	auto_free char *copy = strdup(expected), *shown = json_dumps(actual, 0);
	json_auto_t *value = NULL;

	for (char *quote = copy; (quote = strchr(quote, '\''));)
		*quote = '"';
	value = load(copy);
	ck_assert_msg(json_equal(actual, value), "%s", shown);
}

#define assert_has(body, part) ck_assert_msg(strstr(body, part), "%.3000s", body)
#define assert_lacks(body, part) ck_assert_msg(!strstr(body, part), "%.3000s", body)

static inline void assert_member(const char *target, const char *key, const char *expected)
{
	json_auto_t *reply = load(encoded(target));

	assert_json(json_object_get(reply, key), expected);
}

static inline uint64_t count_in(const json_t *owner, const char *kind, const char *key)
{
	const json_t *count = json_object_get(json_object_get(owner, kind), key);

	ck_assert(json_is_integer(count));
	return (uint64_t)json_integer_value(count);
}

/* A container's id, and a pod's uid, of one hex digit. */
#define TIMES_4(text) text text text text
#define ID(digit) TIMES_4(TIMES_4(TIMES_4(digit)))
#define UID(digit) TIMES_4(TIMES_4(digit digit))

static inline void name(const char *id, const char *namespace, const char *pod,
			const char *container, const char *image)
{
	ck_assert_int_eq(history_name(sample->history, id,
				      &(struct names){ { namespace, pod, container, image } }),
			 0);
}
