/* SPDX-License-Identifier: MIT */
/* Findings for people and for programs. Each function complains if it fails. */
#pragma once

#include "why/findings.h"

/* Of the neighbours of one cgroup. The rest are given as one sum. */
#define CULPRITS_LISTED 5

int print_findings_text(const struct findings *findings, FILE *out);
int print_findings_json(const struct findings *findings, FILE *out);

/* The text in two parts. The second has the processes, and what was not looked at. */
int print_conclusions(const struct findings *findings, FILE *out);
int print_afterword(const struct findings *findings, FILE *out);

/* What follows "held up by". Release it with free(). NULL if out of memory. */
char *describe_cause(const struct finding *finding, const struct name_index *names);
/* What follows "lost 2s". */
const char *describe_loss(enum cause cause);
/* What follows "behind", for any holder but a neighbour. */
const char *describe_holder(enum holder holder);

/* The table under the sentences about one cgroup. */
int print_evidence(const struct facts *facts, const struct name_index *names, FILE *out);
/* The table of the processes that were in its way, if there are any. */
int print_suspects(const struct finding *finding, const struct name_index *names, FILE *out);
