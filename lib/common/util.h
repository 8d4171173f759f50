/* SPDX-License-Identifier: MIT */
/* The few macros that every part of cgperf uses. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define UNUSED __attribute__((unused))
#define PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

/* After DEFINE_CLEANUP(struct foo *, foo_free), a CLEANUP(foo_free) variable frees itself. */
#define CLEANUP(destroy) __attribute__((cleanup(destroy##_at)))
#define DEFINE_CLEANUP(type, destroy)                          \
	UNUSED static inline void destroy##_at(type *variable) \
	{                                                      \
		if (*variable)                                 \
			destroy(*variable);                    \
	}

/* Moves a pointer out of a variable that would free it. */
#define TAKE(pointer)                               \
	({                                          \
		typeof(pointer) taken_ = (pointer); \
		(pointer) = NULL;                   \
		taken_;                             \
	})

/* -1, 0 or 1, as qsort() wants it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define SWAP(a, b)                      \
	do {                            \
		typeof(a) first_ = (a); \
		(a) = (b);              \
		(b) = first_;           \
	} while (0)

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

static inline void free_at(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_at(int *fd)
{
	if (*fd >= 0)
		close(take_fd(fd));
}

DEFINE_CLEANUP(FILE *, fclose)
DEFINE_CLEANUP(DIR *, closedir)

#define auto_free CLEANUP(free)
#define auto_close CLEANUP(close)
#define auto_fclose CLEANUP(fclose)

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* What follows `prefix` in `text`, or NULL if it does not start so. */
static inline const char *skip_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* Makes room for `needed` items in the array at `*array_at`. On failure it is left as it was. */
static inline bool grow_array(void *array_at, size_t *capacity, size_t needed, size_t item_size)
{
	size_t larger = MAX(needed, MAX(*capacity * 2, (size_t)8));
	void *array;

	if (needed <= *capacity)
		return true;
	array = reallocarray(*(void **)array_at, larger, item_size);
	if (!array)
		return false;
	*(void **)array_at = array;
	*capacity = larger;
	return true;
}

#define GROW(array, capacity, needed) \
	grow_array(&(array), &(capacity), (needed), sizeof(typeof(*(array))))

/* Gives back the room beyond `count` items, if there are any. */
#define SHRINK(array, capacity, count)                                                           \
	do {                                                                                     \
		void *less_ = (count) ? reallocarray((array), (count), sizeof(*(array))) : NULL; \
		if (less_)                                                                       \
			(array) = less_, (capacity) = (count);                                   \
	} while (0)

static inline uint64_t now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}
