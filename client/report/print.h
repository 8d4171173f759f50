/* SPDX-License-Identifier: MIT */
/* The sections of the page, in their order. */
#pragma once

#include "report/page.h"

void print_verdicts(struct page *page);
/* CPU time, and each kind of delay. */
void print_stacks(struct page *page);
void print_matrix(struct page *page);
void print_totals(struct page *page);
void print_processes(struct page *page);
void print_ipc(struct page *page);
void print_coverage(struct page *page);
