/* SPDX-License-Identifier: MIT */
#include "events/pmu.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>

#include "host/text-file.h"

static bool is_name(const char *name)
{
	static const char *const suffixes[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	const char *suffix = strrchr(name, '.');

	if (name[0] == '\0' || name[0] == '.' || strchr(name, '/'))
		return false;
	for (size_t i = 0; suffix && i < ARRAY_SIZE(suffixes); i++)
		if (streq(suffix, suffixes[i]))
			return false;
	return true;
}

/* A folder that is not there is empty. */
static int each_entry(const char *path, const char *folder, name_visitor visit, void *userdata)
{
	auto_free struct dirent **entries = NULL;
	char directory[PATH_MAX];
	int count, r = 0;

	if (snprintf(directory, sizeof(directory), "%s/%s", path, folder) >= (int)sizeof(directory))
		return -ENAMETOOLONG;
	count = scandir(directory, &entries, NULL, versionsort);
	if (count < 0)
		return errno == ENOENT ? 0 : -errno;
	for (int i = 0; i < count; i++) {
		if (r >= 0 && is_name(entries[i]->d_name))
			r = visit(userdata, entries[i]->d_name, NULL);
		free(entries[i]);
	}
	return r;
}

static int describe(struct pmu *pmu)
{
	long type;
	int r = text_file_read_number(&type, "%s/type", pmu->path);

	if (r < 0)
		return r;
	pmu->type = (uint32_t)type;
	pmu->name = strrchr(pmu->path, '/') + 1;
	pmu->kind = PMU_CORE;
	r = cpu_list_read(&pmu->cpus, NULL, "%s/cpus", pmu->path);
	if (r != -ENOENT)
		return r;
	pmu->kind = PMU_UNCORE;
	r = cpu_list_read(&pmu->cpus, NULL, "%s/cpumask", pmu->path);
	if (r != -ENOENT)
		return r;
	pmu->kind = streq(pmu->name, "cpu") || streq(pmu->name, "cpum_cf") ? PMU_CORE : PMU_OTHER;
	cpu_list_fill(&pmu->cpus);
	return 0;
}

#define DEVICES "bus/event_source/devices"

struct loader {
	const char *sysfs;
	struct pmu_list *list;
};

static int add_pmu(void *userdata, const char *name, UNUSED const char *detail)
{
	struct loader *loader = userdata;
	struct pmu_list *list = loader->list;
	struct pmu pmu = { 0 };
	int r;

	if (!GROW(list->pmus, list->capacity, list->count + 1) ||
	    asprintf(&pmu.path, "%s/" DEVICES "/%s", loader->sysfs, name) < 0)
		return -ENOMEM;
	r = describe(&pmu);
	if (r < 0) {
		free(pmu.path);
		/* One odd driver must not stop the events of all others. */
		return r == -ENOENT || r == -EINVAL || r == -EBADMSG ? 0 : r;
	}
	list->core_count += pmu.kind == PMU_CORE;
	list->pmus[list->count++] = pmu;
	return 0;
}

int pmu_list_load(const char *sysfs, struct pmu_list **list, struct error *error)
{
	CLEANUP(pmu_list_free) struct pmu_list *loaded = calloc(1, sizeof(*loaded));
	int r;

	if (!loaded)
		return error_no_memory(error);
	r = each_entry(sysfs, DEVICES, add_pmu, &(struct loader){ sysfs, loaded });
	if (r < 0)
		return error_set(error, r, "cannot read the PMUs in %s/" DEVICES ": %s", sysfs,
				 strerror(-r));
	*list = TAKE(loaded);
	return 0;
}

void pmu_list_free(struct pmu_list *list)
{
	if (!list)
		return;
	for (size_t i = 0; i < list->count; i++)
		free(list->pmus[i].path);
	free(list->pmus);
	free(list);
}

const struct pmu *pmu_list_find(const struct pmu_list *list, const char *name)
{
	pmu_list_for_each(pmu, list)
		if (streq(pmu->name, name))
			return pmu;
	return NULL;
}

const struct pmu *pmu_list_find_type(const struct pmu_list *list, uint32_t type)
{
	pmu_list_for_each(pmu, list)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

/* Boxes are numbered, or on Arm named by their address. The "df" of amd_df is neither. */
static bool is_box_number(const char *text)
{
	size_t length = strspn(text, "0123456789abcdef");

	return text[length] == '\0' && (isdigit((unsigned char)text[0]) || length > 3);
}

void pmu_family(const struct pmu *pmu, char family[NAME_MAX + 1])
{
	char *last;

	snprintf(family, NAME_MAX + 1, "%s", pmu->name);
	last = strrchr(family, '_');
	if (last && is_box_number(last + 1))
		*last = '\0';
}

static bool name_matches(const char *name, const char *pattern)
{
	const char *bare = skip_prefix(name, "uncore_");

	return fnmatch(pattern, name, 0) == 0 || (bare && fnmatch(pattern, bare, 0) == 0);
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
	char family[NAME_MAX + 1];

	pmu_family(pmu, family);
	return name_matches(pmu->name, pattern) || name_matches(family, pattern);
}

int pmu_each_name(const struct pmu *pmu, const char *folder, name_visitor visit, void *userdata)
{
	return each_entry(pmu->path, folder, visit, userdata);
}

int pmu_read(const struct pmu *pmu, const char *folder, const char *name, char text[PMU_TEXT_SIZE])
{
	if (!is_name(name))
		return -ENOENT;
	return text_file_read(text, PMU_TEXT_SIZE, "%s/%s/%s", pmu->path, folder, name);
}

static __u64 *format_word(const char *format, struct perf_event_attr *attr)
{
	if (skip_prefix(format, "config:"))
		return &attr->config;
	if (skip_prefix(format, "config1:"))
		return &attr->config1;
	return skip_prefix(format, "config2:") ? &attr->config2 : NULL;
}

int pmu_format_apply(const char *format, uint64_t value, struct perf_event_attr *attr)
{
	__u64 *word = format_word(format, attr);
	struct cpu_list bits; /* a list of bits is spelt like one of CPUs */

	if (!word)
		return skip_prefix(format, "config") ? -EOPNOTSUPP : -EBADMSG;
	if (cpu_list_parse(strchr(format, ':') + 1, &bits, NULL) < 0 || cpu_list_limit(&bits) > 64)
		return -EBADMSG;
	*word &= ~bits.bits[0];
	cpu_list_for_each(bit, &bits) {
		*word |= (value & 1) << bit;
		value >>= 1;
	}
	return (int)cpu_list_count(&bits);
}
