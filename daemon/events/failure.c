/* SPDX-License-Identifier: MIT */
/* Puts into words why the kernel refused an event. */
#include "events/draft.h"

/* ENOENT and its kin say only that no PMU took the event. */
static const char *explain_missing(const struct event_spec *spec, const char *sysfs)
{
	CLEANUP(pmu_list_free) struct pmu_list *pmus = NULL;
	const struct perf_event_attr *attr = &spec->parts[0].attr;
	bool on_cores = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
			attr->type == PERF_TYPE_RAW;

	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CGROUP_SWITCHES)
		return "this kernel lacks it (needs Linux 5.13)";
	if (spec->software)
		return "this kernel lacks it";
	if (on_cores && pmu_list_load(sysfs, &pmus, NULL) == 0 && pmus->core_count == 0)
		return NO_HARDWARE_PMU;
	return "the PMU does not have this event";
}

static const char *explain_invalid(const struct event_spec *spec, const char *sysfs)
{
	const struct perf_event_attr *attr = &spec->parts[0].attr;

	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_host ||
	    attr->exclude_guest)
		return "the PMU refuses it, perhaps for its modifiers (try it without them)";
	if (spec->group && !spec->software)
		return "the PMU refuses it, or its group needs more counters than there are "
		       "(try it outside the group)";
	return spec->software ? "the kernel refuses it" : explain_missing(spec, sysfs);
}

static const char *explain(const struct event_spec *spec, const char *sysfs, int failure)
{
	switch (-failure) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return explain_missing(spec, sysfs);
	case EINVAL:
	case EOPNOTSUPP:
		return explain_invalid(spec, sysfs);
	case EACCES:
		return "permission denied (needs CAP_PERFMON, or CAP_SYS_ADMIN where "
		       "kernel.perf_event_paranoid is above 2; see \"cgperfctl doctor\")";
	case EPERM:
		return "not permitted (needs CAP_PERFMON, and no seccomp filter or lockdown that "
		       "forbids perf_event_open; see \"cgperfctl doctor\")";
	case ENOSYS:
		return "perf_event_open is missing (needs CONFIG_PERF_EVENTS, and no seccomp "
		       "filter against it)";
	case EBUSY:
		return "another program has the PMU to itself (stop it, then reload)";
	case ENOSPC:
		return "the PMU has no room for it (count fewer events in its group)";
	case EMFILE:
	case ENFILE:
		return "too many open files (raise LimitNOFILE= or ulimit -n)";
	default:
		return strerror(-failure);
	}
}

void event_explain_failure(const struct event_spec *spec, const struct event_sources *sources,
			   int failure, char reason[EVENT_REASON_SIZE])
{
	const char *text = spec->event.unsupported;

	if (spec->part_count > 0)
		text = explain(spec, sources->sysfs, failure);
	/* `reason` may be the spec's own. */
	memmove(reason, text, strlen(text) + 1);
}
