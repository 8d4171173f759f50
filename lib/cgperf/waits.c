/* SPDX-License-Identifier: MIT */
/* A reply of /v1/waits. */
#include "cgperf/snapshot.h"

struct cgperf_wait {
	struct cgperf_row waiter, holder;
	const char *behind;
	uint64_t ns;
};

struct cgperf_waits {
	struct cgperf_snapshot heading;
	struct cgperf_wait *items;
	size_t count;
};

static bool read_wait(struct cgperf_wait *wait, struct cgperf_snapshot *heading,
		      const struct node *object)
{
	const struct node *labels = node_get(object, "labels");
	const struct node *behind_labels = node_get(object, "behind_labels");
	struct reply *reply = &heading->reply;

	wait->behind = reply_string(reply, object, "behind");
	wait->waiter.cgroup = reply_string(reply, object, "cgroup");
	wait->holder.cgroup = wait->behind[0] == '/' ? wait->behind : "";
	row_read_labels(&wait->waiter, reply, labels);
	row_read_labels(&wait->holder, reply, behind_labels);
	if (!node_to_u64(node_get(object, "ns"), &wait->ns))
		return false;
	if (heading->group_by.count)
		return node_is(labels, NODE_OBJECT) &&
		       (*wait->behind || node_is(behind_labels, NODE_OBJECT));
	return wait->waiter.cgroup[0] == '/' && *wait->behind;
}

static int read_waits(struct reply *reply, const struct node *root, struct error *error)
{
	struct cgperf_waits *waits = (struct cgperf_waits *)reply;
	const struct node *list = node_get(root, "waits");
	int r = reply_check_schema(root, error);

	if (r < 0)
		return r;
	if (!node_is(list, NODE_ARRAY))
		return error_set(error, -EBADMSG, "the reply has no list of waits");
	r = reply_read_heading(&waits->heading, root, error);
	if (r < 0)
		return r;
	waits->items = reply_alloc(reply, list->count, sizeof(*waits->items));
	if (!waits->items)
		return -ENOMEM;
	for_each_item(object, list) {
		if (!read_wait(&waits->items[waits->count], &waits->heading, object))
			return error_set(error, -EBADMSG, "wait %zu needs cgroup, behind and ns",
					 waits->count);
		waits->count++;
	}
	return 0;
}

int cgperf_waits_parse(const char *json, size_t length, struct cgperf_waits **waits,
		       struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, false, sizeof(**waits), read_waits, &reply, error);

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
	return wait->waiter.cgroup;
}

const char *cgperf_wait_behind(const struct cgperf_wait *wait)
{
	return wait->behind;
}

uint64_t cgperf_wait_ns(const struct cgperf_wait *wait)
{
	return wait->ns;
}

const struct cgperf_row *cgperf_wait_waiter(const struct cgperf_wait *wait)
{
	return &wait->waiter;
}

const struct cgperf_row *cgperf_wait_holder(const struct cgperf_wait *wait)
{
	return *wait->behind && wait->behind[0] != '/' ? NULL : &wait->holder;
}
