/* SPDX-License-Identifier: MIT */
#include "query/value.h"

#include "common/duration.h"
#include "common/escape.h"
#include "common/number.h"
#include "common/timestamp.h"
#include "model/event.h"

static bool consists_of(const char *text, const char *characters)
{
	return *text && text[strspn(text, characters)] == '\0';
}

int value_decode(char *text, struct error *error)
{
	/* Encoders that write a space as `+` also write `/` as %2F, so this `+` is a real one. */
	bool pasted_path = text[0] == '/';

	for (char *plus = text; !pasted_path && (plus = strchr(plus, '+'));)
		*plus = ' ';
	if (unescape_name(text) < 0)
		return error_set(error, -EINVAL,
				 "%% needs two hex digits other than 00; write %%25 for %% itself");
	return 0;
}

int value_flag(const char *text, bool *flag, struct error *error)
{
	bool on = streq(text, "1") || streq(text, "true");

	if (!on && !streq(text, "0") && !streq(text, "false"))
		return error_set(error, -EINVAL, "expected 1 or 0");
	*flag = on;
	return 0;
}

int value_ids(char *text, struct id_list *list, struct error *error)
{
	for (char *id; (id = strsep(&text, ",")); list->count++) {
		if (list->count == ID_LIST_MAX)
			return error_set(error, -EINVAL, "more than %d ids", ID_LIST_MAX);
		if (number_parse_range(id, 0, UINT64_MAX, &list->ids[list->count], error) < 0)
			return -EINVAL;
	}
	return 0;
}

int value_duration(const char *text, uint64_t *ns, struct error *error)
{
	uint64_t value;

	if (duration_parse(text, &value) < 0 || value == 0)
		return error_set(error, -EINVAL,
				 "expected a length of time above 0, such as 500ms, 15s or 2min");
	*ns = value;
	return 0;
}

/* The `+` of an offset that was pasted into a URL arrives as a space. */
static int parse_pasted_timestamp(const char *text, uint64_t *ns)
{
	char mended[64], *space;

	if (snprintf(mended, sizeof(mended), "%s", text) >= (int)sizeof(mended))
		return -EINVAL;
	space = strrchr(mended, ' ');
	if (space && space > mended + strlen("2026-12-24"))
		*space = '+';
	return timestamp_parse(mended, ns);
}

int value_time(const char *text, uint64_t *ns, bool *relative, struct error *error)
{
	bool minus = text[0] == '-', number = consists_of(text, "0123456789.");
	int r = minus || number ? duration_parse(text + minus, ns)
				: parse_pasted_timestamp(text, ns);

	if (r == -ERANGE && number)
		return error_set(
			error, -EINVAL,
			"too many digits for seconds since the epoch; are they milliseconds?");
	if (r < 0)
		return error_set(error, -EINVAL,
				 "expected seconds since the epoch, a time ago such as -2min, "
				 "or RFC 3339 with its zone, such as 2026-12-24T03:10:00Z");
	*relative = minus;
	return 0;
}

int value_event(const char *text, char **key, struct error *error)
{
	char found[EVENT_NAME_SIZE];

	event_key_from_name(text, found);
	if (!found[0] || strlen(text) >= sizeof(found))
		return error_set(error, -EINVAL, "expected the key of an event, such as cpu_clock");
	*key = strdup(found);
	return *key ? 0 : error_no_memory(error);
}

/*
 * Decoding an encoded path gives the printed form, and decoding a pasted one gives the kernel's.
 * Text is in the printed form if it is what printing its own unescaped bytes gives.
 */
char *value_printed(const char *text)
{
	auto_free char *printed = malloc(ESCAPED_SIZE(strlen(text)));
	auto_free char *bytes = strdup(text);

	if (!printed || !bytes)
		return NULL;
	if (unescape_name(bytes) < 0 || !escape_name(bytes, printed) || !streq(printed, text))
		escape_name(text, printed);
	return strdup(printed);
}

static void drop_extra_slashes(char *path)
{
	char *end = path + 1;

	for (const char *at = end; *at; at++)
		if (*at != '/' || end[-1] != '/')
			*end++ = *at;
	if (end > path + 1 && end[-1] == '/')
		end--;
	*end = '\0';
}

static bool has_dots(const char *path)
{
	for (; (path = strstr(path, "/.")); path++) {
		char after = path[path[2] == '.' ? 3 : 2];

		if (after == '/' || after == '\0')
			return true;
	}
	return false;
}

int value_cgroup(const char *text, char **path, struct error *error)
{
	if (text[0] != '/')
		return error_set(error, -EINVAL,
				 "a path starts with /; to match at any depth, start with /**/");
	if (has_dots(text))
		return error_set(error, -EINVAL, "no cgroup is named . or ..");
	*path = value_printed(text);
	if (!*path)
		return error_no_memory(error);
	drop_extra_slashes(*path);
	return 0;
}
