/* SPDX-License-Identifier: MIT */
#include "event-text.h"

static void print_part(FILE *out, const struct event_part *part)
{
	const struct perf_event_attr *attr = &part->attr;
	const bool excluded[] = { attr->exclude_user, attr->exclude_kernel, attr->exclude_hv,
				  attr->exclude_guest, attr->exclude_host };
	const char *dash = "-";

	fprintf(out, " %u:%llx", attr->type, attr->config);
	if (attr->config1 || attr->config2)
		fprintf(out, ",%llx,%llx", attr->config1, attr->config2);
	for (size_t i = 0; i < ARRAY_SIZE(excluded); i++) {
		if (!excluded[i])
			continue;
		fprintf(out, "%s%c", dash, "ukhGH"[i]);
		dash = "";
	}
	if (attr->pinned)
		fputs("+D", out);
	if (cpu_list_count(&part->cpus) < CPUS_MAX)
		fprintf(out, "@%u*%u", cpu_list_next(&part->cpus, 0), cpu_list_count(&part->cpus));
}

static void print_spec(FILE *out, const struct event_spec *spec)
{
	fputs(spec->event.key, out);
	if (spec->group)
		fprintf(out, "^%zu", spec->leader);
	if (spec->event.unit[0])
		fprintf(out, " %s", spec->event.unit);
	if (spec->event.system_only)
		fputs(" system", out);
	if (spec->event.unsupported[0])
		fprintf(out, " !%s", spec->event.unsupported);
	for (size_t i = 0; i < spec->part_count; i++)
		print_part(out, &spec->parts[i]);
}

const char *events_as_text_on(const struct event_lookup *lookup, const char *list)
{
	static char text[8192];
	auto_fclose FILE *out = fmemopen(text, sizeof(text), "w");
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	struct error error;
	int r = event_specs_parse_on(list, lookup, &specs, &error);

	if (r < 0)
		fprintf(out, "%s: %s", r == -EINVAL ? "wrong" : "failed", error.text);
	for (size_t i = 0; r >= 0 && i < specs->count; i++) {
		fputs(i ? " | " : "", out);
		print_spec(out, &specs->specs[i]);
	}
	return text;
}

const char *events_as_text(const char *sysfs, const char *list)
{
	CLEANUP(event_lookup_free) struct event_lookup *lookup = NULL;
	char tables[PATH_MAX];

	snprintf(tables, sizeof(tables), "%s/tables", sysfs);
	if (event_lookup_new(&(struct event_sources){ sysfs, tables }, &lookup, NULL) < 0)
		abort();
	return events_as_text_on(lookup, list);
}
