/* SPDX-License-Identifier: MIT */
#include "events/tables/mapfile.h"

#include <regex.h>

#include "common/number.h"
#include "events/tables/cpu-id.h"

#define LINES_MAX 1000
#define PATTERN_BYTES_MAX 128
#define REPEATS_MAX 4

#define MIDR_VARIANT_AND_REVISION UINT64_C(0xf0000f)

/* A line is for its own revision of a core, and for all later ones. */
static int match_midr(const char *pattern, const char *cpu_id)
{
	uint64_t wanted, midr;

	if (number_parse(skip_prefix(pattern, "0x"), 16, &wanted) < 0)
		return -EBADMSG;
	return number_parse(cpu_id + 2, 16, &midr) == 0 && midr >= wanted &&
	       ((midr ^ wanted) & ~MIDR_VARIANT_AND_REVISION) == 0;
}

static unsigned count_of(const char *text, const char *characters)
{
	unsigned count = 0;

	while ((text = strpbrk(text, characters)))
		text++, count++;
	return count;
}

/* A pattern of VENDOR-FAMILY-MODEL alone is for every stepping. */
static int match_x86(const char *pattern, const char *cpu_id)
{
	char id[CPU_ID_SIZE];
	regmatch_t match;
	regex_t regex;
	bool matches;

	/* What regcomp() takes grows exponentially with nested repeats. */
	if (strlen(pattern) > PATTERN_BYTES_MAX || strpbrk(pattern, "{\\^$") ||
	    count_of(pattern, "*+?") > REPEATS_MAX || regcomp(&regex, pattern, REG_EXTENDED) != 0)
		return -EBADMSG;
	snprintf(id, sizeof(id), "%s", cpu_id);
	if (count_of(pattern, "-") != 3 && count_of(id, "-") == 3)
		*strrchr(id, '-') = '\0';
	matches = regexec(&regex, id, 1, &match, 0) == 0 && match.rm_so == 0 && !id[match.rm_eo];
	regfree(&regex);
	return matches;
}

static int match_line(char *line, const char *cpu_id, const char **folder, struct error *error)
{
	const char *pattern = strsep(&line, ",");
	int r;

	strsep(&line, ",");
	*folder = strsep(&line, ",");
	if (!line)
		return error_set(error, -EBADMSG, "expected PATTERN,VERSION,FOLDER,TYPE");
	if (!**folder || **folder == '/' || strstr(*folder, ".."))
		return error_set(error, -EBADMSG, "\"%.100s\" is not a folder below this one",
				 *folder);
	r = cpu_id_is_arm(cpu_id) ? match_midr(pattern, cpu_id) : match_x86(pattern, cpu_id);
	return r < 0 ? error_set(error, r, "\"%.100s\" is not a plain pattern for a CPU", pattern)
		     : r;
}

int mapfile_find(char *text, const char *cpu_id, const char **folder, struct error *error)
{
	/* The first line has the headings, whatever it says. */
	strsep(&text, "\n");
	for (unsigned number = 2; text; number++) {
		char *line = strsep(&text, "\n");
		int r = 0;

		if (number > LINES_MAX)
			r = error_set(error, -EBADMSG, "there are more than %d lines", LINES_MAX);
		else if (!strchr("#\r", line[0]))
			r = match_line(line, cpu_id, folder, error);
		if (r < 0)
			error_prepend(error, "%u: ", number);
		if (r != 0)
			return MIN(r, 0);
	}
	*folder = NULL;
	return 0;
}
