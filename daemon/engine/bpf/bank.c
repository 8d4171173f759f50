/* SPDX-License-Identifier: MIT */
#include "engine/bpf/bank.h"

_Static_assert(ID_IDLE == OWNER_IDLE && ID_UNKNOWN == OWNER_UNKNOWN, "owners are passed on as is");
_Static_assert(SOURCES_MAX == EVENTS_MAX + 1 && WORDS_MAX >= 3 * EVENTS_MAX + 2, "all events fit");
_Static_assert(WORDS_MAX % SPILL_WORDS == 0, "the last piece of a spill fits");

#define LOOK_AHEAD ((size_t)4) /* accounts */

/*
 * Slices that were not read are taken to be like the sample, and not like those that were read for
 * certain. The time running becomes that by which the count scales to this estimate.
 */
static void add_unread(struct reading *reading, uint64_t unread_ns, const __u64 *sample)
{
	double read_ns = (double)reading->enabled_ns, count = (double)reading->count, estimate;

	reading->enabled_ns += unread_ns;
	if (!unread_ns || !sample || !sample[1] || !reading->count || !reading->running_ns)
		return;
	estimate = count * read_ns / (double)reading->running_ns +
		   (double)sample[0] * (double)unread_ns / (double)sample[1];
	reading->running_ns = (uint64_t)((double)reading->enabled_ns * count / estimate);
	reading->running_ns = MAX(MIN(reading->running_ns, reading->enabled_ns - 1), 1);
}

static void charge(struct ledger *ledger, const struct layout *layout, unsigned cpu,
		   const struct owner *owner, uint64_t parent, const __u64 *words)
{
	struct reading readings[EVENTS_MAX];

	for (size_t i = 0; i < layout->event_count; i++) {
		int word = layout->events[i].word, sample_word = layout->events[i].sample_word;

		if (word == NO_WORD)
			readings[i] = (struct reading){ 0 };
		else if (layout->events[i].timed)
			readings[i] =
				(struct reading){ words[word], words[word + 1], words[word + 2] };
		else
			readings[i] = (struct reading){ words[word], words[0], words[0] };
		if (word != NO_WORD && layout->events[i].rationed)
			add_unread(&readings[i], words[layout->unread_word],
				   sample_word == NO_WORD ? NULL : &words[sample_word]);
	}
	ledger_charge(ledger, &(struct charge){
				      .cpu = cpu,
				      .cgroup_id = owner->cgroup,
				      .parent_id = parent,
				      .process = owner->process,
				      .time_ns = words[0],
				      .readings = readings,
			      });
}

static bool is_blank(const __u64 *words, size_t count)
{
	while (count > 0 && words[count - 1] == 0)
		count--;
	return count == 0;
}

static struct account *account_at(void *bank, size_t index, const struct layout *layout)
{
	return (struct account *)((char *)bank + index * account_size(layout));
}

void bank_drain(void *bank, size_t used, const struct layout *layout, unsigned cpu,
		struct ledger *ledger)
{
	for (size_t i = 0; i <= used; i++) {
		const struct account *account = account_at(bank, i, layout);

		if (i + 2 * LOOK_AHEAD <= used)
			ledger_expect(ledger,
				      account_at(bank, i + LOOK_AHEAD, layout)->owner.cgroup,
				      account_at(bank, i + 2 * LOOK_AHEAD, layout)->owner.cgroup);
		if (!is_blank(account->words, layout->word_count))
			charge(ledger, layout, cpu, &account->owner, account->parent,
			       account->words);
	}
	memset(bank, 0, (used + 1) * account_size(layout));
}

/* An account may have been opened before it, for a wait alone. */
uint64_t bank_shorten_first(void *bank, size_t used, const struct layout *layout, uint64_t ns)
{
	__u64 *words = NULL;

	for (size_t i = 1; i <= used && !(words && words[0]); i++)
		words = account_at(bank, i, layout)->words;
	if (!words)
		return 0;
	ns = MIN(ns, words[0]);
	words[0] -= ns;
	for (size_t i = 0; i < layout->event_count; i++) {
		int word = layout->events[i].word;

		for (int time = 1; word != NO_WORD && layout->events[i].timed && time <= 2; time++)
			words[word + time] = count_since(words[word + time], ns);
	}
	return ns;
}

void pairs_drain(struct cpu_pair pairs[CPU_PAIRS_MAX], struct ledger *ledger)
{
	for (struct cpu_pair *pair = pairs; pair < pairs + CPU_PAIRS_MAX; pair++) {
		if (pair->ns == 0)
			continue;
		ledger_blame(ledger, pair->waiter, pair->holder, pair->ns);
		*pair = (struct cpu_pair){ 0 };
	}
}

void stand_ins_drain(struct stand_in stand_ins[STAND_INS_MAX], struct ledger *ledger)
{
	for (struct stand_in *each = stand_ins; each < stand_ins + STAND_INS_MAX; each++) {
		if (each->pair.waiter == ID_UNKNOWN)
			continue;
		if (each->pair.ns > 0)
			ledger_blame(ledger, each->pair.waiter, each->pair.holder, each->pair.ns);
		*each = (struct stand_in){ 0 };
	}
}

void processes_drain(struct process_account *accounts, size_t count, struct ledger *ledger)
{
	for (struct process_account *account = accounts; account < accounts + count; account++) {
		struct process_time time;

		if (account->cgroup == ID_UNKNOWN)
			continue;
		time = (struct process_time){ .pid = account->pid,
					      .ppid = account->ppid,
					      .exits = account->exits,
					      .start_ns = account->start_ns,
					      .ns = account->ns };
		/* Older kernels leave the end of an earlier name behind the NUL. */
		memcpy(time.comm, account->comm, strnlen((char *)account->comm, COMM_SIZE - 1));
		if (ledger)
			ledger_charge_process(ledger, account->cgroup, account->parent, &time);
		*account = (struct process_account){ 0 };
	}
}

void bank_charge_spill(const struct spill_key *key, const struct spill_value *value,
		       const struct layout *layout, struct ledger *ledger)
{
	__u64 words[WORDS_MAX];

	memset(words, 0, layout->word_count * sizeof(words[0]));
	memcpy(words + key->first_word, value->words, sizeof(value->words));
	charge(ledger, layout, key->cpu, &key->owner, value->parent, words);
}
