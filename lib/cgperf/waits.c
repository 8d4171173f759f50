/* SPDX-License-Identifier: MIT */
/* A reply of /v1/waits. */
#include "cgperf/snapshot.h"

struct cgperf_wait {
	const char *cgroup, *behind;
	uint64_t ns;
};

struct cgperf_waits {
	struct cgperf_snapshot heading;
	struct cgperf_wait *items;
	size_t count;
};

static bool read_wait(struct cgperf_wait *wait, struct reply *reply, json_t *object)
{
	wait->cgroup = reply_string(reply, object, "cgroup");
	wait->behind = reply_string(reply, object, "behind");
	return wait->cgroup[0] == '/' && *wait->behind &&
	       value_to_u64(json_object_get(object, "ns"), &wait->ns);
}

static int read_waits(struct reply *reply, json_t *root, struct error *error)
{
	struct cgperf_waits *waits = (struct cgperf_waits *)reply;
	json_t *list = json_object_get(root, "waits");
	int r = reply_check_schema(root, error);

	if (r < 0)
		return r;
	if (!json_is_array(list))
		return error_set(error, -EBADMSG, "the reply has no list of waits");
	waits->count = json_array_size(list);
	waits->items = reply_alloc(reply, waits->count, sizeof(*waits->items));
	if (!waits->items)
		return -ENOMEM;
	for (size_t i = 0; i < waits->count; i++)
		if (!read_wait(&waits->items[i], reply, json_array_get(list, i)))
			return error_set(error, -EBADMSG, "wait %zu needs cgroup, behind and ns",
					 i);
	return reply_read_heading(&waits->heading, root, error);
}

int cgperf_waits_parse(const char *json, size_t length, struct cgperf_waits **waits,
		       struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, sizeof(**waits), read_waits, &reply, error);

	if (r >= 0)
		*waits = (struct cgperf_waits *)reply;
	return r;
}

void cgperf_waits_free(struct cgperf_waits *waits)
{
	reply_free((struct reply *)waits);
}

const char *cgperf_waits_json(const struct cgperf_waits *waits)
{
	return waits->heading.reply.json;
}

const struct cgperf_snapshot *cgperf_waits_heading(const struct cgperf_waits *waits)
{
	return &waits->heading;
}

size_t cgperf_waits_count(const struct cgperf_waits *waits)
{
	return waits->count;
}

const struct cgperf_wait *cgperf_waits_at(const struct cgperf_waits *waits, size_t index)
{
	return index < waits->count ? &waits->items[index] : NULL;
}

const char *cgperf_wait_cgroup(const struct cgperf_wait *wait)
{
	return wait->cgroup;
}

const char *cgperf_wait_behind(const struct cgperf_wait *wait)
{
	return wait->behind;
}

uint64_t cgperf_wait_ns(const struct cgperf_wait *wait)
{
	return wait->ns;
}
