/* SPDX-License-Identifier: MIT */
/* What kind of machine this is, with nothing that tells which one. */
#pragma once

#include <jansson.h>

#include "events/pmu.h"

/* `kernel`, `cpu`, `cpus`, `pmus` and `hypervisor`. NULL if out of memory. */
json_t *describe_machine(const struct pmu_list *pmus);

/* Appends what /proc/cpuinfo says of the model to the text of `model`. */
void read_cpu_model(FILE *cpuinfo, struct error *model);
