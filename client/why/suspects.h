/* SPDX-License-Identifier: MIT */
/* The busiest processes of whoever held a cgroup up. */
#pragma once

#include "why/findings.h"

/* It never fails: they are not to be had over TCP or from every engine, and `why` does without. */
void findings_add_processes(struct findings *findings, struct cgperf_client *client);

/* Keeps those of `reply` that can have been in the finding's way. It borrows the reply. */
void finding_choose_processes(struct finding *finding, const struct cgperf_processes *reply);
