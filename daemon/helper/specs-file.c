/* SPDX-License-Identifier: MIT */
#include "helper/specs-file.h"

void specs_file_write(FILE *out, const struct event_specs *specs)
{
	for (size_t i = 0; i < specs->count; i++) {
		const struct event_spec *spec = &specs->specs[i];

		fwrite(spec, sizeof(*spec), 1, out);
		for (size_t part = 0; part < spec->part_count; part++)
			fwrite(&spec->parts[part], sizeof(*spec->parts), 1, out);
		if (spec->group)
			fwrite(spec->group, strlen(spec->group) + 1, 1, out);
	}
}

/* Replaces the writer's pointers. */
static bool read_rest(FILE *in, struct event_spec *spec)
{
	bool braced = TAKE(spec->group);
	size_t count = spec->part_count, size = 0;

	spec->parts = count ? calloc(count, sizeof(*spec->parts)) : NULL;
	if (count && (!spec->parts || fread(spec->parts, sizeof(*spec->parts), count, in) != count))
		return false;
	return !braced || (getdelim(&spec->group, &size, '\0', in) > 0 && !feof(in));
}

struct event_specs *specs_file_read(FILE *in)
{
	CLEANUP(event_specs_free) struct event_specs *specs = calloc(1, sizeof(*specs));
	size_t size = 0;

	while (specs && specs->count < ARRAY_SIZE(specs->specs) &&
	       (size = fread(&specs->specs[specs->count], 1, sizeof(specs->specs[0]), in)) > 0)
		if (size < sizeof(specs->specs[0]) || !read_rest(in, &specs->specs[specs->count++]))
			return NULL;
	return specs && specs->count > 0 && !ferror(in) ? TAKE(specs) : NULL;
}
