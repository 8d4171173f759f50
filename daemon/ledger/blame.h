/* SPDX-License-Identifier: MIT */
/* Turns the pairs of cgroup ids that an engine has blamed into the few that an interval keeps. */
#pragma once

#include "ledger/tree.h"

/*
 * Sets the interval's `blames`. It comes before the tree's hand-over, while those that end in this
 * interval still have their slots. What it leaves out, also for want of memory, reads as `other`.
 */
void blame_hand_over(const struct pair_table *by_id, struct tree *tree, struct interval *interval);
