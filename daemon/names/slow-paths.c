/* SPDX-License-Identifier: MIT */
#include "names/slow-paths.h"

#include "common/hash.h"

#define BAN_MIN_NS (30 * NS_PER_S)
#define BAN_MAX_NS (3600 * NS_PER_S)

static struct slow_path *find(struct slow_paths *slow, uint64_t hash)
{
	for (size_t i = 0; i < MIN(slow->count, SLOW_PATHS_MAX); i++)
		if (slow->paths[i].hash == hash)
			return &slow->paths[i];
	return NULL;
}

void slow_paths_take_over(struct slow_paths *slow, uint64_t now)
{
	uint64_t hash = slow->current;
	struct slow_path *path = find(slow, hash);

	if (!hash)
		return;
	if (!path) {
		path = &slow->paths[slow->count++ % SLOW_PATHS_MAX];
		*path = (struct slow_path){ .hash = hash };
	}
	path->ban_ns = MIN(MAX(2 * path->ban_ns, BAN_MIN_NS), BAN_MAX_NS);
	path->until_ns = now + path->ban_ns;
	slow_paths_leave(slow);
}

bool slow_paths_enter(struct slow_paths *slow, const char *path, uint64_t now)
{
	size_t length = strlen(path);
	const struct slow_path *known;
	unsigned value;
	uint64_t hash;

	HASH_VALUE(path, length, value);
	hash = (uint64_t)length << 32 | value;
	known = find(slow, hash);
	if (known && now < known->until_ns)
		return false;
	slow->current = hash;
	return true;
}

void slow_paths_leave(struct slow_paths *slow)
{
	slow->current = 0;
}
