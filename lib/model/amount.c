/* SPDX-License-Identifier: MIT */
#include "model/amount.h"

/* count * numerator / denominator, to the nearest. The product alone overflows in seconds. */
static uint64_t scale(uint64_t count, uint64_t numerator, uint64_t denominator)
{
	unsigned __int128 scaled =
		((unsigned __int128)count * numerator + denominator / 2) / denominator;

	return scaled > COUNT_MAX ? COUNT_MAX : (uint64_t)scaled;
}

void estimate_add_scaled(struct estimate *estimate, const struct reading *reading)
{
	struct amount part = {
		.value = reading->count,
		.raw = reading->count,
		.enabled_ns = reading->enabled_ns,
		.running_ns = reading->running_ns,
	};

	if (part.running_ns == 0)
		estimate->blind_ns = count_add(estimate->blind_ns, part.enabled_ns);
	else
		part.value = scale(part.raw, part.enabled_ns, part.running_ns);
	amount_add(&estimate->amount, &part);
}

struct amount estimate_finish(const struct estimate *estimate)
{
	struct amount amount = estimate->amount;

	if (estimate->blind_ns > 0 && estimate->blind_ns < amount.enabled_ns)
		amount.value = scale(amount.value, amount.enabled_ns,
				     amount.enabled_ns - estimate->blind_ns);
	return amount;
}
