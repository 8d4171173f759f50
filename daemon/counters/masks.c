/* SPDX-License-Identifier: MIT */
#include "counters/masks.h"

#include <errno.h>

#include "events/pmu.h"

int masks_read(struct masks *masks, const struct event_part *part, struct cpu_list *mask)
{
	int r = masks->pmus ? 0 : pmu_list_load("/sys", &masks->pmus, NULL);
	const struct pmu *pmu;

	if (r < 0)
		return r;
	pmu = pmu_list_find_type(masks->pmus, part->attr.type);
	return pmu ? cpu_list_read(mask, NULL, "%s/cpumask", pmu->path) : -ENOENT;
}

void masks_clear_at(struct masks *masks)
{
	pmu_list_free(TAKE(masks->pmus));
}
