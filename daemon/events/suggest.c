/* SPDX-License-Identifier: MIT */
#include "events/suggest.h"

#include "events/generic.h"
#include "events/tracepoint.h"
#include "events/vendor.h"
#include "events/waits.h"

static int offer(void *suggestion, const char *name, UNUSED const char *detail)
{
	suggestion_offer(suggestion, name);
	return 0;
}

static int offer_with_alias(void *suggestion, const char *name, const char *alias)
{
	suggestion_offer(suggestion, name);
	if (alias)
		suggestion_offer(suggestion, alias);
	return 0;
}

static void suggest_generic(struct suggestion *suggestion)
{
	generic_event_each(PERF_TYPE_HARDWARE, offer_with_alias, suggestion);
	generic_event_each(PERF_TYPE_SOFTWARE, offer_with_alias, suggestion);
	wait_event_each(offer, suggestion);
	generic_event_each(PERF_TYPE_HW_CACHE, offer, suggestion);
}

void event_suggest_pmus(struct suggestion *suggestion, const struct pmu_list *pmus)
{
	char family[NAME_MAX + 1];

	pmu_list_for_each(pmu, pmus) {
		pmu_family(pmu, family);
		suggestion_offer(suggestion, family);
		suggestion_offer(suggestion, pmu->name);
	}
}

int event_refuse_name(const struct event_draft *draft, const char *name)
{
	struct suggestion suggestion = { .typed = name };
	char tracefs[PATH_MAX];

	suggest_generic(&suggestion);
	pmu_list_for_each(pmu, draft->pmus)
		pmu_each_name(pmu, "events", offer, &suggestion);
	if (tracefs_find(draft->sources->sysfs, tracefs, NULL) == 0)
		tracepoint_each(tracefs, offer, &suggestion);
	vendor_event_each(offer, &suggestion);
	return error_set(draft->error, -EINVAL,
			 "no such %s; did you mean \"%s\"? (\"cgperfctl events\" lists them)",
			 is_tracepoint_name(name) ? "tracepoint" : "event", suggestion.nearest);
}

int event_refuse_pmu(const struct event_draft *draft, const char *name)
{
	struct suggestion suggestion = { .typed = name };

	event_suggest_pmus(&suggestion, draft->pmus);
	suggest_generic(&suggestion);
	return error_set(draft->error, -EINVAL,
			 "no PMU or event is named \"%s\"; did you mean \"%s\"?", name,
			 suggestion.nearest);
}

int event_refuse_term(const struct pmu *pmu, const char *name, struct error *error)
{
	struct suggestion suggestion = { .typed = name };

	if (streq(name, "period") || streq(name, "freq"))
		return error_set(error, -EINVAL, "\"%s\" is for sampling, and cgperf counts", name);
	pmu_each_name(pmu, "format", offer, &suggestion);
	pmu_each_name(pmu, "events", offer, &suggestion);
	suggestion_offer(&suggestion, "name");
	suggestion_offer(&suggestion, "config");
	return error_set(error, -EINVAL, "%s has no event or term \"%s\"; did you mean \"%s\"?",
			 pmu->name, name, suggestion.nearest);
}
