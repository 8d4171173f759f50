/* SPDX-License-Identifier: MIT */
/* Arithmetic over named operands, compiled to steps for a stack machine. */
#pragma once

#include "common/error.h"

#define FORMULA_DEPTH_MAX 32 /* nested parentheses and signs */
#define FORMULA_STEPS_MAX 512

struct formula_step {
	enum {
		STEP_NUMBER,
		STEP_COUNT,
		STEP_INTERVAL_NS,
		STEP_INTERVAL_S,
		STEP_NEGATE,
		STEP_ADD,
		STEP_SUBTRACT,
		STEP_MULTIPLY,
		STEP_DIVIDE,
	} operation;
	unsigned key; /* of STEP_COUNT: an index into the formula's keys */
	double number;
};

struct formula {
	struct formula_step *steps;
	size_t step_count;
	char **keys; /* in lower case, in the order of the text */
	size_t key_count;
};

/* Fails with -EINVAL or -ENOMEM. Either way, release the formula with formula_clear(). */
int formula_compile(const char *text, struct formula *formula, struct error *error);
void formula_clear(struct formula *formula);

/* Key `k` stands for `counts[events[k]]`. NAN if any step has no finite result. */
double formula_compute(const struct formula *formula, const uint8_t *events, const double *counts,
		       uint64_t interval_ns);
