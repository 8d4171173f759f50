/* SPDX-License-Identifier: MIT */
#include "events/vendor.h"

#include <ctype.h>
#include <perfmon/pfmlib_perf_event.h>

#include "events/tables/disputed.h"
#include "events/tables/libpfm.h"

/* Steps through libpfm's tables, less those that repeat the kernel's generic names. */
static bool next_model(pfm_pmu_info_t *model, bool only_present)
{
	if (!libpfm_load())
		return false;
	for (int id = (int)model->pmu + 1; id < PFM_PMU_MAX; id++) {
		*model = (pfm_pmu_info_t){ .size = sizeof(*model) };
		if (libpfm.get_pmu_info(id, model) == PFM_SUCCESS &&
		    model->type != PFM_PMU_TYPE_OS_GENERIC && (model->is_present || !only_present))
			return true;
	}
	return false;
}

/* The name less its "MODEL::", or NULL if that is another model. */
static const char *name_in_model(const char *name, const pfm_pmu_info_t *model)
{
	const char *end = strstr(name, "::");
	size_t length = strlen(model->name);

	if (!end)
		return name;
	return end == name + length && strncasecmp(name, model->name, length) == 0 ? end + 2 : NULL;
}

static bool encode(const char *name, const pfm_pmu_info_t *model, struct perf_event_attr *attr)
{
	struct perf_event_attr full = { .size = sizeof(full) };
	pfm_perf_encode_arg_t request = { .attr = &full, .size = sizeof(request) };
	uint64_t perfs_config = fixed_counter_config(name);
	char qualified[2 * EVENT_NAME_SIZE];

	name = name_in_model(name, model);
	if (!name || strpbrk(name, ",/ "))
		return false;
	snprintf(qualified, sizeof(qualified), "%s::%s", model->name, name);
	if (libpfm.get_os_event_encoding(qualified, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
					 PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS)
		return false;
	*attr = (struct perf_event_attr){
		.type = full.type,
		.config = perfs_config ?: full.config,
		.config1 = full.config1,
		.config2 = full.config2,
		.exclude_user = full.exclude_user,
		.exclude_kernel = full.exclude_kernel,
	};
	return true;
}

static bool next_event(const pfm_pmu_info_t *model, pfm_event_info_t *event)
{
	int index = event->name ? libpfm.get_event_next(event->idx) : model->first_event;

	*event = (pfm_event_info_t){ .size = sizeof(*event) };
	return index >= 0 && libpfm.get_event_info(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

static bool get_attribute(const pfm_event_info_t *event, int i, pfm_event_attr_info_t *attribute)
{
	*attribute = (pfm_event_attr_info_t){ .size = sizeof(*attribute) };
	return libpfm.get_event_attr_info(event->idx, i, PFM_OS_NONE, attribute) == PFM_SUCCESS;
}

static bool starts_with_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	return strncasecmp(text, word, length) == 0 && strchr(".:=", text[length]);
}

static bool has_attribute(const pfm_event_info_t *event, const char *text)
{
	pfm_event_attr_info_t attribute;

	for (int i = 0; i < event->nattrs; i++)
		if (get_attribute(event, i, &attribute) && starts_with_word(text, attribute.name))
			return true;
	return false;
}

/* libpfm encodes for this CPU only, so the tables of the others are searched by name. */
static bool model_knows(const pfm_pmu_info_t *model, const char *name)
{
	pfm_event_info_t event = { 0 };

	name = name_in_model(name, model);
	while (name && next_event(model, &event)) {
		if (!starts_with_word(name, event.name))
			continue;
		while ((name = strpbrk(name, ".:")))
			if (!has_attribute(&event, ++name))
				return false;
		return true;
	}
	return false;
}

static int resolve_elsewhere(struct event_draft *draft, const char *name)
{
	pfm_pmu_info_t model = { 0 };
	const char *other = NULL;

	while (next_model(&model, false)) {
		if (!model_knows(&model, name))
			continue;
		if (model.is_present && model.type == PFM_PMU_TYPE_CORE)
			return error_set(draft->error, -EINVAL,
					 "a unit mask is missing, or its parts do not go together "
					 "(\"cgperfctl events\" lists the names)");
		other = model.name;
	}
	if (!other)
		return EVENT_UNKNOWN;
	if (draft->pmus->core_count == 0)
		return event_draft_unsupported(draft, NO_HARDWARE_PMU);
	return event_draft_unsupported(draft, "it is an event of another PMU, such as %s", other);
}

static bool arm_cores_lack(const struct pmu_list *pmus, uint64_t code)
{
	pmu_list_for_each(pmu, pmus)
		if (arm_core_lacks(pmu, code))
			return true;
	return false;
}

/* If there is a table and the name has come this far, perf has no meaning for it. */
static bool is_disputed(const struct event_draft *draft, const pfm_pmu_info_t *model,
			const char *name)
{
	return name_is_disputed(model->name, name) && !event_lookup_has_table(draft->lookup);
}

static int refuse_disputed(struct event_draft *draft, const pfm_pmu_info_t *model, const char *name)
{
	return event_draft_unsupported(
		draft,
		"libpfm4 takes this name for another event than perf does, so "
		"it needs perf's tables (" TABLES_CURE "); libpfm4's is %s::%s",
		model->name, name);
}

static bool has_part(const struct event_spec *spec, uint32_t type)
{
	for (size_t i = 0; i < spec->part_count; i++)
		if (spec->parts[i].attr.type == type)
			return true;
	return false;
}

/* There is a model for each uncore box and each kind of core, and each gives a part. */
int vendor_event_resolve(struct event_draft *draft, const char *name)
{
	pfm_pmu_info_t model = { 0 };
	struct perf_event_attr attr;
	int r = EVENT_UNKNOWN;

	while (r >= 0 && next_model(&model, true)) {
		const struct pmu *pmu;

		if (!encode(name, &model, &attr) || has_part(draft->spec, attr.type))
			continue;
		if (is_disputed(draft, &model, name))
			return refuse_disputed(draft, &model, name);
		if (model.type == PFM_PMU_TYPE_CORE && arm_cores_lack(draft->pmus, attr.config))
			return event_draft_unsupported(draft, "the PMU does not have this event");
		pmu = pmu_list_find_type(draft->pmus, attr.type);
		if (model.type == PFM_PMU_TYPE_CORE && !pmu)
			return r ?: event_draft_add_cores(draft, &attr);
		if (pmu && (pmu->kind == PMU_CORE) == (model.type == PFM_PMU_TYPE_CORE))
			r = event_draft_add(draft, pmu, &attr);
	}
	return r ?: resolve_elsewhere(draft, name);
}

int vendor_event_encode(struct event_draft *draft, const char *name, const struct pmu *pmu,
			struct perf_event_attr *attr)
{
	pfm_pmu_info_t model = { 0 };
	struct perf_event_attr encoded;

	while (next_model(&model, true)) {
		if (!encode(name, &model, &encoded))
			continue;
		/* On Arm libpfm leaves it to the kernel to find the cores' PMU. */
		if (encoded.type == PERF_TYPE_RAW && skip_prefix(pmu->name, "armv"))
			encoded.type = pmu->type;
		if (encoded.type != pmu->type)
			continue;
		*attr = encoded;
		return is_disputed(draft, &model, name) ? refuse_disputed(draft, &model, name)
							: EVENT_FOUND;
	}
	return EVENT_UNKNOWN;
}

static int visit_lower(const char *event, const char *umask, const char *description,
		       name_visitor visit, void *userdata)
{
	char name[EVENT_NAME_SIZE];

	snprintf(name, sizeof(name), "%s%s%s", event, umask ? "." : "", umask ?: "");
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return visit(userdata, name, description);
}

static int each_umask(const pfm_event_info_t *event, name_visitor visit, void *userdata)
{
	pfm_event_attr_info_t umask;
	bool any = false;
	int r = 0;

	for (int i = 0; r >= 0 && i < event->nattrs; i++) {
		if (!get_attribute(event, i, &umask) || umask.type != PFM_ATTR_UMASK)
			continue;
		any = true;
		r = visit_lower(event->name, umask.name, umask.desc, visit, userdata);
	}
	return any ? r : visit_lower(event->name, NULL, event->desc, visit, userdata);
}

int vendor_event_each(name_visitor visit, void *userdata)
{
	pfm_pmu_info_t model = { 0 };
	int r = 0;

	while (r >= 0 && next_model(&model, true))
		for (pfm_event_info_t event = { 0 }; r >= 0 && next_event(&model, &event);)
			r = each_umask(&event, visit, userdata);
	return r;
}
