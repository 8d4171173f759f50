/* SPDX-License-Identifier: MIT */
/*
 * Keeps the reads of hardware counters within max_overhead.
 *
 * Reading has a price: the time in which a CPU earns as much as the reading took. While a CPU is
 * not in debt, it reads at every cut. In debt it reads a few slices in a row, and then skips cuts,
 * the more the deeper the debt. Skips are counted in cuts and not in time, so that a long slice is
 * as likely to be read as a short one. What is read between skips is also summed apart, as the
 * sample that stands for them.
 *
 * A slice that is read is longer than one that is not, and has counted the reading too. So before
 * it skips, a CPU weighs a reading alone, the tare, which is taken off each slice of the next run.
 *
 * The kernel reads a count and then its time. What comes between the two is counted in one slice
 * and timed in another, and a sample magnifies that a hundredfold. So the tare is not weighed after
 * skips, when caches are cold, and nothing is sampled or weighed beside a reading that stalls.
 */
#pragma once

#include "sources.h"

#define CREDIT_NS 100000000 /* a CPU saves up what it earns in this long, for a burst */
#define SLICES_IN_A_ROW 8
#define DEBT_TOLERATED 4       /* readings */
#define DEBT_MAX 4096	       /* or flushes, which always read, could run it up for ever */
#define READING_MAX_NS 1000000 /* in a longer one, the virtual CPU was not running */

/* A reading has stalled if it is STALL_NS longer than this many of the one before. */
#define STALL_READINGS 8
#define STALL_NS 5000

/* A slice that is this many times as long as those skipped before it is taken to be like them. */
#define DOMINANCE 16

/* What is taken off a slice, if not one part in some number. */
#define TAKE_NOTHING (~0ULL)
#define TAKE_TARE (~1ULL)
#define TAKE_AS_TARE (~2ULL)

#define for_each_hardware(i, plan) \
	for_each_source(i, plan)   \
		if (i >= (plan)->cheap_sources)

static __always_inline __u64 *unread_time(struct cpu_state *cpu)
{
	return &cpu->slice[cpu->plan.unread_word];
}

static __always_inline void take_part(struct bpf_perf_event_value *step, __u64 one_in)
{
	step->counter -= step->counter / one_in;
	step->enabled -= step->enabled / one_in;
	step->running -= step->running / one_in;
}

static __always_inline void take_tare(struct bpf_perf_event_value *step, const struct tare *tare)
{
	step->running = since(step->running, tare->running_ns);
	step->counter = step->running ? since(step->counter, tare->count) : 0;
}

/* Reads one counter into the slice. What is taken off is `unread`, so no count is lost. */
VERIFIED_ONCE int read_hardware(__u32 cpu_number, __u64 index, __u64 take)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct bpf_perf_event_value step;
	struct source *source;
	struct tare *tare;

	if (!cpu || index >= SOURCES_MAX)
		return 0;
	source = &cpu->plan.sources[index];
	tare = &cpu->tares[index];
	step = advance_timed(cpu_number, source);
	tare->unread += step.counter;
	if (take == TAKE_AS_TARE) {
		/* One that waits for a counter may have it by the next run, so keeps its tare. */
		if (step.running > 0) {
			tare->count = step.counter;
			tare->running_ns = step.running;
		}
		return 0;
	}
	if (take == TAKE_TARE) {
		take_tare(&step, tare);
		cpu->slice[source->sample_word] = step.counter;
		cpu->slice[(__u8)(source->sample_word + 1)] = step.running;
	} else {
		take_part(&step, take);
	}
	tare->unread -= step.counter;
	put_timed(cpu, source, step);
	return 0;
}

/* Returns how long it has been since `began_ns`. */
VERIFIED_ONCE __u64 read_all_hardware(__u32 cpu_number, __u64 take, __u64 began_ns)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (!cpu)
		return 0;
	for_each_hardware(i, &cpu->plan)
		read_hardware(cpu_number, i, take);
	return bpf_ktime_get_ns() - began_ns;
}

static __always_inline __u64 stall_limit(const struct ration *ration)
{
	return STALL_READINGS * ration->took_ns + STALL_NS;
}

/* Only the reads are timed. A quarter is kept back for the rest, or 60% if that has skips too. */
static __always_inline __u64 price_of(const struct ration *ration, __u64 took_ns)
{
	return 1 + took_ns * (ration->has_tare ? 2500000 : 1333333) / ration->ppm;
}

/* The counts since the last reading are several owners', and nearly always go to none. */
static __always_inline __u64 end_skipping(struct cpu_state *cpu, __u32 cpu_number, __u64 now_ns)
{
	struct ration *ration = &cpu->ration;
	__u64 all_ns = now_ns - ration->read_ns;
	__u64 one_in = all_ns / (1 + since(all_ns, cpu->slice[0]));

	if (one_in < DOMINANCE) {
		one_in = 1;
		*unread_time(cpu) = cpu->slice[0];
	}
	ration->reads_left = SLICES_IN_A_ROW;
	ration->has_tare = true;
	return read_all_hardware(cpu_number, one_in, now_ns);
}

/* Returns the debt, in readings, if cuts are to be skipped now, or else 0. */
VERIFIED_ONCE __u64 read_and_pay(__u32 cpu_number, __u64 now_ns)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct ration *ration;
	__u64 took_ns, readings = 1, price_ns, debt;
	bool stalled;

	if (!cpu)
		return 0;
	ration = &cpu->ration;
	*unread_time(cpu) = 0;
	if (cpu->slice_words == cpu->plan.cheap_words) {
		took_ns = end_skipping(cpu, cpu_number, now_ns);
		readings++; /* the tare */
		cpu->slice_words = cpu->plan.exact_words;
	} else if (ration->has_tare) {
		took_ns = read_all_hardware(cpu_number, TAKE_TARE, now_ns);
		cpu->slice_words = cpu->plan.word_count;
		ration->reads_left -= ration->reads_left > 0;
	} else {
		took_ns = read_all_hardware(cpu_number, TAKE_NOTHING, now_ns);
		cpu->slice_words = cpu->plan.exact_words;
	}
	/* A stall is not the cost of reading. */
	stalled = took_ns > stall_limit(ration);
	took_ns = MIN(took_ns, READING_MAX_NS);
	price_ns = price_of(ration, readings * (stalled ? ration->took_ns : took_ns));
	ration->took_ns = MIN(took_ns, stall_limit(ration));
	ration->read_ns = now_ns;
	ration->paid_ns = MAX(ration->paid_ns, since(now_ns, CREDIT_NS)) + price_ns;
	ration->paid_ns = MIN(ration->paid_ns, now_ns + DEBT_MAX * price_ns);
	ration->skips_left = 0;
	if (stalled) {
		cpu->slice_words = cpu->plan.exact_words;
		ration->reads_left = 0;
		ration->has_tare = false;
	}
	if (stalled || ration->reads_left > 0)
		return 0;

	debt = since(ration->paid_ns, now_ns) / price_ns;
	ration->has_tare = false;
	return debt > DEBT_TOLERATED ? debt : 0;
}

/*
 * Adds the hardware counts to the slice that has been read, or notes that it has none. Returns a
 * debt to call begin_skipping() with once the slice is charged, or 0.
 */
static __always_inline __u64 ration_slice(struct cpu_state *cpu, __u32 cpu_number, __u64 now_ns,
					  bool must_read)
{
	struct ration *ration = &cpu->ration;

	if (must_read || ration->skips_left == 0 || now_ns >= ration->paid_ns)
		return read_and_pay(cpu_number, now_ns);
	ration->skips_left--;
	*unread_time(cpu) = cpu->slice[0];
	cpu->slice_words = cpu->plan.cheap_words;
	return 0;
}

/* The tare has the bookkeeping of a reading in it too. If it stalls, the next cut tries again. */
static __always_inline void begin_skipping(struct ration *ration, __u32 cpu_number, __u64 debt)
{
	if (read_all_hardware(cpu_number, TAKE_AS_TARE, ration->read_ns) <= stall_limit(ration))
		ration->skips_left = debt * debt / 8 + bpf_get_prandom_u32() % (debt * debt / 4);
}

/* Just after a reading, or a new plan. */
static __always_inline void set_ration(struct cpu_state *cpu, __u32 ppm)
{
	const struct plan *plan = &cpu->plan;
	bool has_hardware = plan->cheap_sources < plan->source_count;

	cpu->ration.ppm = has_hardware ? ppm : 0;
	cpu->plain_sources = cpu->ration.ppm ? plan->cheap_sources : plan->source_count;
	cpu->slice_words = plan->exact_words;
	*unread_time(cpu) = 0;
}
