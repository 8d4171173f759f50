/* SPDX-License-Identifier: MIT */
#include "host/cpu-list.h"

#include <stdarg.h>

#include "common/number.h"

#define SEPARATORS ", \t\n"

unsigned cpu_list_next(const struct cpu_list *list, unsigned cpu)
{
	for (; cpu < CPUS_MAX; cpu = (cpu / 64 + 1) * 64) {
		uint64_t rest = list->bits[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + (unsigned)__builtin_ctzll(rest);
	}
	return CPUS_MAX;
}

unsigned cpu_list_count(const struct cpu_list *list)
{
	unsigned count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(list->bits); i++)
		count += (unsigned)__builtin_popcountll(list->bits[i]);
	return count;
}

unsigned cpu_list_limit(const struct cpu_list *list)
{
	for (unsigned words = ARRAY_SIZE(list->bits); words > 0; words--)
		if (list->bits[words - 1])
			return words * 64 - (unsigned)__builtin_clzll(list->bits[words - 1]);
	return 0;
}

void cpu_list_intersect(struct cpu_list *list, const struct cpu_list *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(list->bits); i++)
		list->bits[i] &= other->bits[i];
}

void cpu_list_unite(struct cpu_list *list, const struct cpu_list *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(list->bits); i++)
		list->bits[i] |= other->bits[i];
}

void cpu_list_subtract(struct cpu_list *list, const struct cpu_list *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(list->bits); i++)
		list->bits[i] &= ~other->bits[i];
}

void cpu_list_fill(struct cpu_list *list)
{
	memset(list->bits, 0xff, sizeof(list->bits));
}

static int add_range(struct cpu_list *list, const char *text, int length, struct error *error)
{
	uint64_t first = UINT64_MAX, last = UINT64_MAX; /* as a number too large leaves them */
	const char *end = text;
	int r = number_scan(&end, 10, &first);

	if (r != -EINVAL && *end == '-') {
		end++;
		r = number_scan(&end, 10, &last);
	} else {
		last = first;
	}
	if (r == -EINVAL || end != text + length)
		return error_set(error, -EINVAL,
				 "\"%.*s\" is neither a CPU number nor a range such as 0-3", length,
				 text);
	if (first > last)
		return error_set(error, -EINVAL, "the CPU range \"%.*s\" runs backwards", length,
				 text);
	if (last >= CPUS_MAX)
		return error_set(error, -EINVAL, "\"%.*s\" is past CPU %d, the highest supported",
				 length, text, CPUS_MAX - 1);
	for (unsigned cpu = (unsigned)first; cpu <= last; cpu++)
		cpu_list_put(list, cpu, true);
	return 0;
}

int cpu_list_parse(const char *text, struct cpu_list *list, struct error *error)
{
	struct cpu_list parsed = { 0 };

	while (*(text += strspn(text, SEPARATORS))) {
		int length = (int)strcspn(text, SEPARATORS);
		int r = add_range(&parsed, text, length, error);

		if (r < 0)
			return r;
		text += length;
	}
	*list = parsed;
	return 0;
}

static int read_file(const char *path, struct cpu_list *list, struct error *error)
{
	auto_fclose FILE *file = fopen(path, "re");
	auto_free char *text = NULL;
	size_t size = 0;
	ssize_t length;
	int r;

	if (!file)
		return error_set(error, -errno, "cannot open %s: %m", path);
	length = getdelim(&text, &size, '\0', file);
	if (length < 0 && !feof(file))
		return error_set(error, -errno, "cannot read %s: %m", path);
	r = cpu_list_parse(length < 0 ? "" : text, list, error);
	if (r < 0)
		error_prepend(error, "%s: ", path);
	return r;
}

int cpu_list_read(struct cpu_list *list, struct error *error, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length >= PATH_MAX)
		return error_set(error, -ENAMETOOLONG, "the path of a list of CPUs is too long");
	return read_file(path, list, error);
}

const char *cpu_list_format(const struct cpu_list *list, char text[CPU_LIST_TEXT_SIZE])
{
	char *end = text;

	*end = '\0';
	cpu_list_for_each(cpu, list) {
		unsigned first = cpu;

		if (end > text)
			*end++ = ',';
		if (end + sizeof("8190-8191,...") > text + CPU_LIST_TEXT_SIZE) {
			memcpy(end, "...", sizeof("..."));
			break;
		}
		while (cpu_list_has(list, cpu + 1))
			cpu++;
		end += first == cpu ? sprintf(end, "%u", cpu) : sprintf(end, "%u-%u", first, cpu);
	}
	return text;
}
