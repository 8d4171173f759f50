/* SPDX-License-Identifier: MIT */
/* Findings for people and for programs. Each function complains if it fails. */
#pragma once

#include "why/findings.h"

/* Of the neighbours of one cgroup. The rest are given as one sum. */
#define CULPRITS_LISTED 5

int print_findings_text(const struct findings *findings, FILE *out);
int print_findings_json(const struct findings *findings, FILE *out);

/* The table under the sentences about one cgroup. */
int print_evidence(const struct facts *facts, const struct name_index *names, FILE *out);
/* The table of the processes that were in its way, if there are any. */
int print_suspects(const struct finding *finding, const struct name_index *names, FILE *out);
