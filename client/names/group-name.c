/* SPDX-License-Identifier: MIT */
#include "names/group-name.h"

#include <limits.h>

#include "util/terminal.h"

const char *group_name(const struct cgperf_row *group, const struct cgperf_snapshot *snapshot,
		       char text[SHORT_NAME_SIZE])
{
	const char *label;

	*text = '\0';
	if (!cgperf_row_label_name(group, 0))
		return NO_LABEL;
	for (size_t i = 0; (label = cgperf_snapshot_group_by(snapshot, i)); i++)
		name_append(text, i > 0 ? "/" : "", cgperf_row_label(group, label) ?: NO_LABEL,
			    INT_MAX);
	return text;
}

const char *subject_heading(const struct cgperf_snapshot *snapshot, char text[SHORT_NAME_SIZE])
{
	const char *label;

	*text = '\0';
	for (size_t i = 0; (label = cgperf_snapshot_group_by(snapshot, i)); i++)
		name_append(text, i > 0 ? "/" : "", label, INT_MAX);
	upper_case(text);
	return *text ? text : "CGROUP";
}

int compare_subjects(const struct cgperf_row *a, const struct cgperf_row *b,
		     const struct cgperf_snapshot *snapshot)
{
	int r = strcmp(cgperf_row_cgroup(a), cgperf_row_cgroup(b));
	const char *label;

	for (size_t i = 0; r == 0 && (label = cgperf_snapshot_group_by(snapshot, i)); i++)
		r = strcmp(cgperf_row_label(a, label) ?: "", cgperf_row_label(b, label) ?: "");
	return r;
}
