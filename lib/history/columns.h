/* SPDX-License-Identifier: MIT */
/* Moves a catalog's totals and sums to the columns of another block. */
#pragma once

#include "history/catalog.h"

/* Totals begin at 0 if the block has restarted them. Fails with -ENOMEM, and changes nothing. */
int columns_change(struct catalog *catalog, const struct block *block);
