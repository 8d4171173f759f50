/* SPDX-License-Identifier: MIT */
#include "sample.h"

#include <assert.h>

static const struct event events[SAMPLE_EVENTS] = {
	{ "cpu-clock", "cpu_clock", "ns", .scale = 1 },
	{ "page-faults", "page_faults", "", .scale = 1 },
	{ "cycles", "cycles", "", .scale = 1, .unsupported = "no \"hardware\" PMU" },
	{ "power/energy/", "energy", "Joules", .scale = 0.25, .system_only = true },
};

static void charge(struct sample *sample, struct share *share, uint64_t time_ns, uint64_t faults)
{
	share->time_ns += time_ns;
	share->readings[SAMPLE_CLOCK].count += time_ns;
	share->readings[SAMPLE_CLOCK].enabled_ns += time_ns;
	share->readings[SAMPLE_CLOCK].running_ns += time_ns;
	share->readings[SAMPLE_FAULTS].count += faults;
	share->readings[SAMPLE_FAULTS].enabled_ns += time_ns;
	share->readings[SAMPLE_FAULTS].running_ns +=
		time_ns / 100 * sample->faults_percent +
		(sample->faults_percent == 100) * (time_ns % 100);
}

static void put_share(struct sample *sample, uint32_t cpu, const struct share *share)
{
	if (shares_put(&sample->open->shares[cpu], share->slot, share->time_ns, share->readings,
		       SAMPLE_EVENTS) < 0)
		abort();
}

static void open_interval(struct sample *sample)
{
	sample->open = malloc(sizeof(*sample->open));
	assert(sample->open);
	*sample->open = (struct interval){
		.references = 1,
		.time_ns =
			(SAMPLE_START_S + history_source(sample->history)->latest + 1) * NS_PER_S,
		.length_ns = NS_PER_S,
		.cpus = SAMPLE_CPUS,
		.cpu_limit = SAMPLE_CPUS,
		.elapsed_ns = SAMPLE_CPUS * NS_PER_S,
		.events = event_set_ref(sample->events),
		.shares = calloc(SAMPLE_CPUS, sizeof(struct shares)),
	};
	sample->change_capacity = 0;
	memset(sample->system, 0, sizeof(sample->system));
}

struct sample *sample_new(unsigned kept)
{
	struct history_limits limits = { kept * NS_PER_S, SIZE_MAX, 1000 };
	struct sample *sample = malloc(sizeof(*sample));

	assert(sample);
	*sample = (struct sample){
		.history = history_new(&limits, true),
		.events = event_set_new(SAMPLE_EVENTS),
		.rules = label_rules_new(),
		.metrics = metric_set_new(),
		.tallies = calloc(1, sizeof(struct tallies)),
		.faults_percent = 100,
		.slots = SLOT_ROOT,
	};
	assert(sample->history && sample->events && sample->rules && sample->metrics);
	memcpy(sample->events->events, events, sizeof(events));
	history_set_label_rules(sample->history, sample->rules);
	open_interval(sample);
	sample_add(sample, SLOT_ROOT, "");
	return sample;
}

void sample_free(struct sample *sample)
{
	interval_unref(sample->open);
	tallies_clear(sample->tallies);
	free(sample->tallies);
	history_free(sample->history);
	event_set_unref(sample->events);
	label_rules_free(sample->rules);
	metric_set_free(sample->metrics);
	free(sample);
}

static void add_change(struct sample *sample, struct change change)
{
	struct interval *interval = sample->open;

	if (!GROW(interval->changes, sample->change_capacity, interval->change_count + 1))
		abort();
	interval->changes[interval->change_count++] = change;
}

uint32_t sample_add(struct sample *sample, uint32_t parent, const char *name)
{
	uint32_t slot = sample->slots++;

	add_change(sample, (struct change){ CHANGE_ADDED, slot, parent, 0, slot, strdup(name) });
	return slot;
}

void sample_remove(struct sample *sample, uint32_t slot)
{
	add_change(sample, (struct change){ .kind = CHANGE_REMOVED, .slot = slot, .id = slot });
}

void sample_run(struct sample *sample, uint32_t slot, uint32_t cpu, uint64_t time_ns,
		uint64_t faults)
{
	struct share share = { .slot = slot };

	charge(sample, &share, time_ns, faults);
	charge(sample, &sample->system[cpu], time_ns, faults);
	put_share(sample, cpu, &share);
}

void sample_tick(struct sample *sample)
{
	sample->system[0].readings[SAMPLE_ENERGY] = (struct reading){ 10, NS_PER_S, NS_PER_S };
	for (uint32_t cpu = 0; cpu < SAMPLE_CPUS; cpu++) {
		sample_run(sample, SLOT_IDLE, cpu,
			   count_since(NS_PER_S, sample->system[cpu].time_ns), 0);
		put_share(sample, cpu, &sample->system[cpu]);
	}
	if (history_append(sample->history, sample->open) < 0)
		abort();
	interval_unref(sample->open);
	open_interval(sample);
}

struct snapshot *sample_latest(struct sample *sample)
{
	struct snapshot *snapshot = history_latest(sample->history);

	assert(snapshot);
	return snapshot;
}

static int give_block(struct answer *answer, struct block *block, struct error *error)
{
	struct walk *walk = answer_lend_walk(answer);

	if (block && !walk->mark.clock_ns)
		walk->run = (struct run){ block_ref(block), .end = block->record_count };
	return answer_return_walk(answer, walk, error);
}

static int answer_all(const struct sample *sample, struct answer_context *context,
		      struct block *block, const struct query *query, struct text *text,
		      struct error *error)
{
	CLEANUP(answer_free) struct answer *answer = NULL;
	struct text piece = { 0 };
	int r;

	context->events = sample->events;
	context->metrics = sample->metrics;
	context->origin = (struct origin){ "web\xff", "abc", "bpf", NS_PER_S };
	context->tallies = sample->tallies;
	context->settings = "{}";
	answer = answer_new(context, query, sample->open->time_ns);
	assert(answer);
	while ((r = answer_step(answer, &piece, error)) > ANSWER_FINISHED && r != ANSWER_WAITING) {
		if (r == ANSWER_READING && (r = give_block(answer, block, error)) < 0)
			break;
		if (r == ANSWER_PIECE)
			text_bytes(text, piece.data, piece.length);
		text_clear(&piece);
	}
	return MIN(r, 0);
}

int sample_answer(const struct sample *sample, const struct block_source *source,
		  const struct query *query, struct text *text, struct error *error)
{
	return answer_all(sample, &(struct answer_context){ .source = source }, NULL, query, text,
			  error);
}

int sample_answer_block(const struct sample *sample, struct block *block, const struct query *query,
			struct text *text, struct error *error)
{
	struct path_table paths = { .rules = sample->rules };
	struct answer_context context = {
		.source = &(struct block_source){ .paths = &paths },
		.archive = &(struct reach){ .start_ns = 1, .end_ns = block_last(block)->time_ns },
	};

	if (!block->author.instance[0])
		block->author = (struct author){ "web\xff", "abc", "bpf" };
	return answer_all(sample, &context, block, query, text, error);
}
