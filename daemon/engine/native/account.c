/* SPDX-License-Identifier: MIT */
#include "engine/native/account.h"

/* A parent and a child are multiplexed apart, so only their estimates can be subtracted. */
static uint64_t estimate(const struct reading *reading)
{
	struct estimate estimate = { 0 };

	estimate_add(&estimate, reading);
	return estimate.amount.value;
}

static bool is_blind(const struct reading *reading)
{
	return reading->running_ns == 0 && reading->enabled_ns > 0;
}

/* amount * part / whole, but no more than the amount. */
static uint64_t fraction(uint64_t amount, uint64_t part, uint64_t whole)
{
	return part >= whole ? amount : (uint64_t)((unsigned __int128)amount * part / whole);
}

void account_enter(struct account *account, struct account *parent)
{
	account->step = reading_since(account->fetched, account->last);
	account->last = account->fetched;
	if (!parent)
		return;
	if (is_blind(&account->step))
		parent->blind_ns += account->step.enabled_ns;
	else
		parent->owed = count_add(parent->owed, estimate(&account->step));
}

struct reading account_settle(struct account *account, uint64_t own_ns)
{
	struct reading step = account->step;
	uint64_t value = estimate(&step);

	/* Children that were not measured are taken to have counted at the same rate. */
	if (account->blind_ns > 0)
		value -= fraction(value, account->blind_ns, step.enabled_ns);
	value = pay_off(value, &account->owed);
	if (is_blind(&step))
		account->owed = 0;
	account->step = (struct reading){ 0 };
	account->blind_ns = 0;

	return (struct reading){
		.count = fraction(value, step.running_ns, step.enabled_ns),
		.enabled_ns = own_ns,
		.running_ns = fraction(own_ns, step.running_ns, step.enabled_ns),
	};
}
