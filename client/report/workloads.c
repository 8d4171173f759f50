/* SPDX-License-Identifier: MIT */
#include "report/workloads.h"

#include <errno.h>
#include <limits.h>

#include "names/group-name.h"

#define POD_UID_SHOWN 8

struct workload_member {
	char *path, *name;
	int workload;
};

void workloads_clear(struct workloads *workloads)
{
	for (size_t i = 0; i < workloads->member_count; i++) {
		free(workloads->members[i].path);
		free(workloads->members[i].name);
	}
	free(workloads->members);
	free(workloads->names);
	*workloads = (struct workloads){ 0 };
}

static int begin(struct workloads *workloads, size_t members)
{
	workloads->members = calloc(members + 1, sizeof(*workloads->members));
	workloads->names = calloc(members + 1, sizeof(*workloads->names));
	return workloads->members && workloads->names ? 0 : -ENOMEM;
}

static int add_member(struct workloads *workloads, const char *path, const char *name)
{
	struct workload_member *member = &workloads->members[workloads->member_count++];

	*member = (struct workload_member){ .path = strdup(path), .name = strdup(name) };
	return member->path && member->name ? 0 : -ENOMEM;
}

static int compare_names(const void *left, const void *right)
{
	const struct workload_member *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int compare_paths(const void *left, const void *right)
{
	const struct workload_member *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static int finish(struct workloads *workloads)
{
	struct workload_member *members = workloads->members;

	qsort(members, workloads->member_count, sizeof(*members), compare_names);
	for (size_t i = 0; i < workloads->member_count; i++) {
		if (i == 0 || !streq(members[i - 1].name, members[i].name))
			workloads->names[workloads->count++] = members[i].name;
		members[i].workload = (int)workloads->count - 1;
	}
	qsort(members, workloads->member_count, sizeof(*members), compare_paths);
	return 0;
}

static const char *name_row(const struct cgperf_row *row, char text[SHORT_NAME_SIZE])
{
	const char *namespace = cgperf_row_label(row, "namespace");
	const char *pod = cgperf_row_label(row, "pod"), *uid = cgperf_row_label(row, "pod_uid");

	*text = '\0';
	if (pod && namespace)
		name_append(text, namespace, "/", 1);
	if (pod)
		name_append(text, "", pod, INT_MAX);
	else if (uid)
		name_append(text, "pod:", uid, POD_UID_SHOWN);
	else
		short_name(row, NAME_PLAIN, text);
	return *text ? text : cgperf_row_cgroup(row);
}

int workloads_from_rows(struct workloads *workloads, const struct cgperf_snapshot *host)
{
	const struct cgperf_row *row;
	char text[SHORT_NAME_SIZE];
	int r = begin(workloads, cgperf_snapshot_row_count(host));

	for (size_t i = 0; r == 0 && (row = cgperf_snapshot_row(host, i)); i++)
		r = add_member(workloads, cgperf_row_cgroup(row), name_row(row, text));
	return r ?: finish(workloads);
}

static const char *name_group(const struct cgperf_row *group, const struct cgperf_snapshot *host,
			      size_t label_count, char text[SHORT_NAME_SIZE])
{
	bool has_any = false;

	*text = '\0';
	for (size_t i = 0; i < label_count; i++) {
		const char *value =
			cgperf_row_label(group, cgperf_snapshot_group_by(host, i) ?: "");

		name_append(text, i > 0 ? "/" : "", value ?: NO_LABEL, INT_MAX);
		has_any |= value != NULL;
	}
	return has_any ? text : NO_LABEL;
}

int workloads_from_groups(struct workloads *workloads, const struct cgperf_snapshot *host,
			  size_t label_count)
{
	const struct cgperf_row *group;
	char text[SHORT_NAME_SIZE];
	int r = begin(workloads, cgperf_snapshot_group_count(host));

	for (size_t i = 0; r == 0 && (group = cgperf_snapshot_group(host, i)); i++)
		r = add_member(workloads, cgperf_row_label(group, "cgroup") ?: "",
			       name_group(group, host, label_count, text));
	return r ?: finish(workloads);
}

struct prefix {
	const char *text;
	size_t length;
};

static int compare_with_prefix(const void *key, const void *member)
{
	const char *path = ((const struct workload_member *)member)->path;
	const struct prefix *prefix = key;

	return strncmp(prefix->text, path, prefix->length) ?: -(path[prefix->length] != '\0');
}

int workloads_find(const struct workloads *workloads, const char *path)
{
	struct prefix prefix = { path, strlen(path) };

	for (;;) {
		const struct workload_member *member =
			bsearch(&prefix, workloads->members, workloads->member_count,
				sizeof(*member), compare_with_prefix);
		const char *slash;

		if (member)
			return member->workload;
		slash = memrchr(path, '/', prefix.length);
		if (!slash || prefix.length == 1)
			return -ENOENT;
		prefix.length = (size_t)MAX(slash - path, 1);
	}
}
