/* SPDX-License-Identifier: MIT */
#include "events/tables/entry.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "common/number.h"

struct pair {
	const char *from, *to;
};

/* Any other unit is uncore_UNIT. */
static const struct pair pmus[] = {
	{ "cpu_core", "cpu_core" }, { "cpu_atom", "cpu_atom" }, { "cpu_lowpower", "cpu_lowpower" },
	{ "CBO", "uncore_cbox" },   { "SBO", "uncore_sbox" },	{ "iMPH-U", "uncore_arb" },
	{ "QPI LL", "uncore_qpi" }, { "UPI LL", "uncore_upi" }, { "L3PMC", "amd_l3" },
	{ "DFPMC", "amd_df" },	    { "UMCPMC", "amd_umc" },	{ 0 },
};

static const struct pair terms[] = {
	{ "UMask", "umask" },		{ "CounterMask", "cmask" },
	{ "EdgeDetect", "edge" },	{ "Invert", "inv" },
	{ "AnyThread", "any" },		{ "PortMask", "ch_mask" },
	{ "FCMask", "fc_mask" },	{ "NodeType", "type" },
	{ "RdWrMask", "rdwrmask" },	{ "EnAllCores", "enallcores" },
	{ "SliceId", "sliceid" },	{ "EnAllSlices", "enallslices" },
	{ "ThreadMask", "threadmask" }, { 0 },
};

static const struct {
	const char *name;
	uint64_t config;
} fixed[] = {
	{ "inst_retired.any", 0xc0 },
	{ "inst_retired.any_p", 0xc0 },
	{ "cpu_clk_unhalted.thread", 0x3c },
	{ "cpu_clk_unhalted.core", 0x3c },
	{ "cpu_clk_unhalted.thread_any", 0x20003c },
	{ "cpu_clk_unhalted.ref", 0x300 },
};

/* The fields that are read one by one below, and those that change no count. */
static const char other_fields[] =
	" EventName ArchStdEvent EventCode ExtSel ConfigCode EventidCode Filter MSRIndex MSRValue"
	" Unit ScaleUnit BriefDescription PublicDescription Counter PEBS Data_LA Errata Deprecated"
	" Experimental PerPkg SampleAfterValue Compat ";

static const char *translate(const struct pair *pairs, const char *from)
{
	for (; pairs->from; pairs++)
		if (streq(pairs->from, from))
			break;
	return pairs->to;
}

static const char *text_of(const json_t *object, const char *field)
{
	return json_string_value(json_object_get(object, field));
}

/* 0 if it is absent. Of a list, such as the two codes of an offcore event, the first is taken. */
static uint64_t number_of(const json_t *object, const char *field, struct table_entry *entry)
{
	const json_t *value = json_object_get(object, field);
	const char *text = value ? json_string_value(value) ?: "" : "0";
	uint64_t number = 0;
	bool hex;

	text += strspn(text, " ");
	hex = strncasecmp(text, "0x", 2) == 0;
	text += hex ? 2 : 0;
	if (number_scan(&text, hex ? 16 : 10, &number) < 0 || !strchr(", ", *text))
		error_format(&entry->problem, "its %s is not a number in quotes", field);
	return number;
}

static void read_pmu(const char *unit, struct table_entry *entry)
{
	const char *known = translate(pmus, unit), *comma = strchr(unit, ',');

	if (known)
		snprintf(entry->pmu, sizeof(entry->pmu), "%s", known);
	else if (comma) /* hisi_sccl,l3c is for hisi_sccl3_l3c7 */
		snprintf(entry->pmu, sizeof(entry->pmu), "%.*s*_%s*", (int)(comma - unit), unit,
			 comma + 1);
	else
		snprintf(entry->pmu, sizeof(entry->pmu), "uncore_%s", unit);
	for (char *c = entry->pmu; *c; c++)
		*c = (char)tolower((unsigned char)*c);
}

/* Such as "64Bytes". */
static void read_scale(const char *text, struct table_entry *entry)
{
	char *unit;

	entry->scale = strtod(text, &unit);
	if (!isnormal(entry->scale) || entry->scale < 0 || strlen(unit) >= sizeof(entry->unit))
		error_format(&entry->problem, "its ScaleUnit is not a number and a short unit");
	else
		memcpy(entry->unit, unit, strlen(unit) + 1);
}

static const char *term_of_register(uint64_t msr)
{
	switch (msr) {
	case 0x1a6:
	case 0x1a7:
		return "offcore_rsp";
	case 0x3f6:
		return "ldlat";
	case 0x3f7:
		return "frontend";
	default:
		return NULL;
	}
}

static void write_term(FILE *out, const char *term, uint64_t value)
{
	if (value)
		fprintf(out, ",%s=%#" PRIx64, term, value);
}

static void write_terms(FILE *out, const json_t *object, struct table_entry *entry)
{
	uint64_t msr = number_of(object, "MSRIndex", entry);

	if (json_object_get(object, "ConfigCode"))
		fprintf(out, "config=%#" PRIx64, number_of(object, "ConfigCode", entry));
	else if (json_object_get(object, "EventidCode"))
		fprintf(out, "eventid=%#" PRIx64, number_of(object, "EventidCode", entry));
	else
		fprintf(out, "event=%#" PRIx64,
			number_of(object, "EventCode", entry) | number_of(object, "ExtSel", entry)
									<< 8);
	for (const struct pair *term = terms; term->from; term++)
		write_term(out, term->to, number_of(object, term->from, entry));
	if (term_of_register(msr))
		write_term(out, term_of_register(msr), number_of(object, "MSRValue", entry));
	else if (msr)
		error_format(&entry->problem, "it needs the register %#" PRIx64, msr);
	if (*(text_of(object, "Filter") ?: ""))
		fprintf(out, ",%s", text_of(object, "Filter"));
}

/*
 * A table that is newer than this program may select events by a field that it would pass over.
 * One that holds a sentence selects nothing: some descriptions are under a misspelt field.
 */
static void check_fields(json_t *object, struct table_entry *entry)
{
	const json_t *value;
	const char *field;

	json_object_foreach(object, field, value) {
		const char *text = json_string_value(value) ?: "1";
		char word[64];

		snprintf(word, sizeof(word), " %s ", field);
		if (!translate(terms, field) && !strstr(other_fields, word) &&
		    text[strspn(text, "0x")] &&
		    !(isalpha((unsigned char)text[0]) && strchr(text, ' ')))
			error_format(&entry->problem, "cgperf does not know its field %.60s",
				     field);
	}
}

uint64_t fixed_counter_config(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		if (strcasecmp(fixed[i].name, name) == 0)
			return fixed[i].config;
	return 0;
}

void table_entry_read(const char *name, json_t *object, struct table_entry *entry)
{
	auto_fclose FILE *out = NULL;

	*entry = (struct table_entry){ .scale = 1,
				       .description = text_of(object, "BriefDescription") };
	if (text_of(object, "Unit"))
		read_pmu(text_of(object, "Unit"), entry);
	if (text_of(object, "ScaleUnit"))
		read_scale(text_of(object, "ScaleUnit"), entry);
	check_fields(object, entry);

	out = fmemopen(entry->terms, sizeof(entry->terms), "w");
	if (out && fixed_counter_config(name))
		fprintf(out, "config=%#" PRIx64, fixed_counter_config(name));
	else if (out)
		write_terms(out, object, entry);
	if (!out || fflush(out) != 0 || ftell(out) >= (long)sizeof(entry->terms) - 1)
		error_format(&entry->problem, "there is no room for its terms");
}
