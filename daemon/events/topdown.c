/* SPDX-License-Identifier: MIT */
#include "events/topdown.h"

#include "events/name.h"

#define SLOTS_CONFIG 0x0400
#define SHARE_CONFIG 0x8000
#define SHARE_INDEX_BITS 0x0f00

#define SPECS_MAX (EVENTS_MAX + WAIT_KINDS)

struct plan {
	struct event_specs *specs;
	uint32_t type;		 /* of the PMU that has slots */
	size_t group[SPECS_MAX]; /* that each event will be in, known by an index */
	bool leads[SPECS_MAX];	 /* set for a `slots` that has shares */
};

static const struct perf_event_attr *attr_on_pmu(const struct plan *plan, size_t event)
{
	static const struct perf_event_attr none;
	const struct event_spec *spec = &plan->specs->specs[event];

	for (size_t i = 0; i < spec->part_count; i++)
		if (spec->parts[i].attr.type == plan->type)
			return &spec->parts[i].attr;
	return &none;
}

/* A share is counted where its leader is, so the two must have these in common. */
static const char *modifiers_of(const struct perf_event_attr *attr, char text[sizeof(":ukhG")])
{
	bool levels = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;

	snprintf(text, sizeof(":ukhG"), ":%s%s%s%s", levels && !attr->exclude_user ? "u" : "",
		 levels && !attr->exclude_kernel ? "k" : "", levels && !attr->exclude_hv ? "h" : "",
		 attr->exclude_host    ? "G"
		 : attr->exclude_guest ? "H"
				       : "");
	return text[1] ? text : "";
}

/* The one in its own group goes first. */
static int find_slots(const struct plan *plan, size_t share, const char *modifiers)
{
	char text[sizeof(":ukhG")];
	int found = -ENOENT;

	for (size_t i = plan->specs->count; i-- > 0;) {
		if (attr_on_pmu(plan, i)->config != SLOTS_CONFIG)
			continue;
		if (plan->specs->specs[i].leader == plan->specs->specs[share].leader)
			return (int)i;
		if (streq(modifiers_of(attr_on_pmu(plan, i), text), modifiers))
			found = (int)i;
	}
	return found;
}

/* Returns its index, or -ENOSPC if the list is full or its key is taken. */
static int add_slots(struct plan *plan, const char *modifiers, const struct event_lookup *lookup,
		     struct error *error)
{
	struct event_specs *specs = plan->specs;
	struct event_spec slots = { .leader = specs->count };
	struct event_draft draft = event_draft_for(lookup, &slots, error);
	bool room = specs->count < EVENTS_MAX;
	int r;

	snprintf(slots.event.name, sizeof(slots.event.name), "slots%s", modifiers);
	r = event_name_resolve(&draft, "", true);
	for (size_t i = 0; i < specs->count; i++)
		room &= !streq(specs->specs[i].event.key, slots.event.key);
	if (r < 0 || !room) {
		free(slots.parts);
		return r < 0 ? r : -ENOSPC;
	}
	specs->specs[specs->count] = slots;
	return (int)specs->count++;
}

/* A `slots` that is alone joins the share's group. Otherwise the share comes to it. */
static int place_share(struct plan *plan, size_t share, const struct event_lookup *lookup,
		       struct error *error)
{
	struct event_spec *specs = plan->specs->specs;
	char text[sizeof(":ukhG")];
	const char *modifiers = modifiers_of(attr_on_pmu(plan, share), text);
	int slots = find_slots(plan, share, modifiers);
	bool led = false;

	if (slots < 0)
		slots = add_slots(plan, modifiers, lookup, error);
	if (slots == -ENOSPC) {
		struct event_draft draft = event_draft_for(lookup, &specs[share], error);

		return event_draft_unsupported(&draft, "it needs slots%s among the events",
					       modifiers);
	}
	if (slots < 0)
		return slots;
	for (size_t i = 0; i < plan->specs->count; i++)
		led |= plan->leads[i] && plan->group[i] == plan->group[share];
	if (!specs[slots].group && !plan->leads[slots] && !led)
		plan->group[slots] = plan->group[share];
	plan->group[share] = plan->group[slots];
	plan->leads[slots] = true;
	return 0;
}

/* Its text is what a reload knows a group by. */
static int name_group(struct event_spec *members, size_t count)
{
	char text[SPECS_MAX * EVENT_NAME_SIZE + 2], *end = text;

	for (size_t i = 0; i < count; i++)
		end = stpcpy(stpcpy(end, i ? "," : "{"), members[i].event.name);
	stpcpy(end, "}");
	for (size_t i = 0; i < count; i++) {
		free(members[i].group);
		members[i].group = strdup(text);
		if (!members[i].group)
			return -ENOMEM;
	}
	return 0;
}

static bool is_pinned(const struct event_spec *spec)
{
	return spec->part_count > 0 && spec->parts[0].attr.pinned;
}

/* Appends a group of the `old` list. Returns whether a `slots` leads it. */
static bool append_group(const struct plan *plan, const struct event_specs *old, size_t group)
{
	struct event_specs *specs = plan->specs;
	struct event_spec *members = &specs->specs[specs->count];
	bool led = false, pinned = is_pinned(&old->specs[group]);
	size_t count = 0;

	for (int leads = 1; leads >= 0; leads--) {
		for (size_t i = 0; i < old->count; i++) {
			if (plan->group[i] != group || plan->leads[i] != leads)
				continue;
			members[count] = old->specs[i];
			members[count++].leader = specs->count;
			pinned |= is_pinned(&old->specs[i]);
			led |= leads;
		}
	}
	for (size_t i = 0; i < members->part_count; i++)
		members->parts[i].attr.pinned = pinned;
	specs->count += count;
	return led;
}

static int carry_out(const struct plan *plan, struct error *error)
{
	struct event_specs *specs = plan->specs;
	auto_free struct event_specs *old = malloc(sizeof(*old));
	bool done[SPECS_MAX] = { 0 };
	int r = 0;

	if (!old)
		return error_no_memory(error);
	*old = *specs;
	specs->count = 0;
	for (size_t i = 0; i < old->count; i++) {
		size_t first = specs->count;

		if (!done[plan->group[i]] && append_group(plan, old, plan->group[i]))
			r = r ?: name_group(&specs->specs[first], specs->count - first);
		done[plan->group[i]] = true;
	}
	return r < 0 ? error_no_memory(error) : 0;
}

static const struct pmu *pmu_with_slots(const struct pmu_list *pmus)
{
	char text[PMU_TEXT_SIZE];

	pmu_list_for_each(pmu, pmus)
		if (pmu->kind == PMU_CORE && pmu_read(pmu, "events", "slots", text) == 0)
			return pmu;
	return NULL;
}

int topdown_arrange(struct event_specs *specs, const struct event_lookup *lookup,
		    struct error *error)
{
	const struct pmu *pmu = pmu_with_slots(lookup->pmus);
	struct plan plan = { .specs = specs, .type = pmu ? pmu->type : 0 };
	bool any = false;

	for (size_t i = 0; i < SPECS_MAX; i++)
		plan.group[i] = i < specs->count ? specs->specs[i].leader : i;
	for (size_t i = 0; pmu && i < specs->count; i++) {
		int r;

		if ((attr_on_pmu(&plan, i)->config & ~SHARE_INDEX_BITS) != SHARE_CONFIG)
			continue;
		r = place_share(&plan, i, lookup, error);
		if (r < 0)
			return r;
		any = true;
	}
	return any ? carry_out(&plan, error) : 0;
}
