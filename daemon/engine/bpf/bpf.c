/* SPDX-License-Identifier: MIT */
/* The bpf engine: hooks in the kernel charge each slice, and the daemon collects the sums. */
#include <bpf/bpf.h>

#include "base/crew.h"
#include "base/log.h"
#include "discovery/scan.h"
#include "engine/bpf/cpu.h"
#include "engine/bpf/notifications.h"
#include "engine/bpf/overhead.h"

#define SPILL_BATCH 256

struct bpf_engine {
	struct engine engine;
	const struct engine_context *context;
	struct program program;
	struct notification_reader notifications;
	sd_event_source *notify_source;
	struct cgroup_scanner scanner;
	struct bpf_cpu **cpus; /* by CPU; NULL where it is not armed */
	struct overhead overhead;

	unsigned spill_table; /* that the hooks fill, or during a collection turn to */
	bool collecting;
	struct flush {
		struct bpf_cpu *cpu;
		struct flush_request request;
		int result;
	} * flushes; /* of a collection */
	size_t collections;
	bool by_process, by_process_wanted;

	uint64_t move_flushes, spared_flushes, failed_flushes, spilled, most_spilled;
	struct spill_key spill_keys[SPILL_BATCH];
	struct spill_value spill_values[SPILL_BATCH];
};

static struct bpf_engine *bpf_engine_of(struct engine *engine)
{
	return (struct bpf_engine *)engine;
}

static struct flush_request flush_request(const struct bpf_engine *bpf)
{
	return (struct flush_request){ .spill_table = bpf->spill_table,
				       .by_process = bpf->by_process,
				       .ration_ppm = overhead_limit_ppm(&bpf->overhead) };
}

/* A task that is moved while it runs elsewhere causes no switch, so its CPU is told to look. */
static void read_notifications(struct bpf_engine *bpf)
{
	notifications_read(&bpf->notifications);
	cpu_list_for_each(cpu, &bpf->notifications.stale) {
		if (bpf->cpus[cpu] && !bpf->collecting &&
		    program_flush(&bpf->program, cpu, flush_request(bpf)) == 0)
			bpf->move_flushes++;
		cpu_list_put(&bpf->notifications.stale, cpu, false);
	}
}

static int on_notifications(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
			    void *userdata)
{
	read_notifications(userdata);
	return 0;
}

static void drain_spill_table(struct bpf_engine *bpf, unsigned table)
{
	__u32 position, count;
	void *from = NULL;
	int r = 0;

	for (; r == 0; from = &position) {
		count = SPILL_BATCH;
		r = bpf_map_lookup_and_delete_batch(bpf->program.spill_fds[table], from, &position,
						    bpf->spill_keys, bpf->spill_values, &count,
						    NULL);
		if (r < 0 && r != -ENOENT) {
			log_error("cannot read the BPF spill table: %s", strerror(-r));
			return;
		}
		for (size_t i = 0; i < count; i++) {
			const struct bpf_cpu *armed = bpf->cpus[bpf->spill_keys[i].cpu];

			if (armed && armed->flushed)
				bank_charge_spill(&bpf->spill_keys[i], &bpf->spill_values[i],
						  &armed->map.layout, bpf->context->ledger);
		}
	}
}

static void flush_one(void *flushes, size_t index)
{
	struct flush *flush = (struct flush *)flushes + index;

	flush->result = bpf_cpu_flush(flush->cpu, flush->request);
}

static size_t list_flushes(struct bpf_engine *bpf)
{
	struct flush_request request = flush_request(bpf);
	size_t count = 0;

	for (unsigned cpu = 0; cpu < bpf->program.cpu_limit; cpu++) {
		struct bpf_cpu *armed = bpf->cpus[cpu];

		if (!armed || armed->flushed)
			continue;
		if (!bpf->engine.is_ending && rest_try(armed, &request))
			bpf->spared_flushes++;
		else
			bpf->flushes[count++] = (struct flush){ armed, request, 0 };
	}
	return count;
}

/* A flush waits for its CPU, so many are made side by side. One of them also times the reads. */
static bool flush_all(struct bpf_engine *bpf, struct bpf_cpu **timed)
{
	size_t count = list_flushes(bpf);
	bool all = true;

	if (count > 0) {
		struct flush *flush = &bpf->flushes[bpf->collections++ % count];

		flush->request.flags = FLUSH_TIME_READS;
		*timed = flush->cpu;
	}
	crew_run(bpf->context->crew, count, flush_one, bpf->flushes);
	for (const struct flush *flush = bpf->flushes; flush < bpf->flushes + count; flush++) {
		if (flush->result == 0)
			continue;
		log_warning("cannot flush CPU %u: %s; its counts will come later",
			    flush->cpu->number, strerror(-flush->result));
		bpf->failed_flushes++;
		all = false;
	}
	return all;
}

static void drain_all(struct bpf_engine *bpf, struct cpu_list *dead)
{
	uint64_t spilled = 0;

	for (unsigned cpu = 0; cpu < bpf->program.cpu_limit; cpu++) {
		struct bpf_cpu *armed = bpf->cpus[cpu];

		if (!armed || rest_enter(armed, bpf->context->ledger))
			continue;
		spilled += bpf_cpu_drain(armed, bpf->context->ledger);
		if (armed->dead) {
			cpu_list_put(dead, cpu, true);
			continue;
		}
		tree_hold(bpf->context->tree, armed->state->flushed_owner);
		bpf->overhead.flush_ns +=
			armed->state->flush_ended_ns - armed->state->flush_began_ns;
	}
	if (spilled)
		drain_spill_table(bpf, bpf->spill_table ^ 1);
	bpf->spilled += spilled;
	bpf->most_spilled = MAX(bpf->most_spilled, spilled);

	for (unsigned cpu = 0; cpu < bpf->program.cpu_limit; cpu++)
		if (bpf->cpus[cpu])
			bpf_cpu_settle(bpf->cpus[cpu]);
}

/* A new limit cannot wait for the next tick, which may be an hour away. */
static void note_reads(struct bpf_engine *bpf, const struct bpf_cpu *timed)
{
	uint32_t limit_ppm = overhead_limit_ppm(&bpf->overhead);

	overhead_note_reads(&bpf->overhead, timed);
	if (limit_ppm == overhead_limit_ppm(&bpf->overhead))
		return;
	if (limit_ppm == 0)
		log_warning("hardware counters are slow to read, as under a hypervisor; on a busy "
			    "CPU the cgroups' counts of them will be estimates (see max_overhead)");
	for (unsigned cpu = 0; cpu < bpf->program.cpu_limit; cpu++)
		if (bpf->cpus[cpu])
			program_flush(&bpf->program, cpu, flush_request(bpf));
}

/*
 * The CPUs share the spill tables, so they all turn to the other one before any bank is read. If
 * one cannot, the next call takes the same collection up again.
 */
static void collect(struct engine *engine, struct cpu_list *dead)
{
	struct bpf_engine *bpf = bpf_engine_of(engine);
	struct bpf_cpu *timed = NULL;

	if (!bpf->collecting) {
		read_notifications(bpf);
		/* Now, so that cgroups that went unannounced have names when they are charged. */
		cgroup_scan_if_due(&bpf->scanner, NULL);
		tree_cut(bpf->context->tree);
		engine->cut_ns = now_ns(CLOCK_MONOTONIC);
		bpf->spill_table ^= 1;
		bpf->by_process = bpf->by_process_wanted;
	}
	bpf->collecting = !flush_all(bpf, &timed);
	if (bpf->collecting)
		return;
	/* Again, for the names of cgroups that were made, and ran, in the meantime. */
	read_notifications(bpf);
	drain_all(bpf, dead);
	if (timed && !timed->dead)
		note_reads(bpf, timed);
}

static int arm(struct engine *engine, unsigned cpu, const struct event_specs *specs,
	       struct error *error)
{
	struct bpf_engine *bpf = bpf_engine_of(engine);

	bool waits = false;
	int r;

	for (size_t i = 0; i < specs->count; i++)
		waits |= event_is_measured_wait(&specs->specs[i]);
	r = program_hook_waits(&bpf->program, waits, error);
	if (r < 0)
		return r;
	if (bpf->collecting)
		return error_set(error, -EBUSY, "cannot arm CPU %u while a flush keeps failing",
				 cpu);
	if (bpf->cpus[cpu])
		overhead_forget_reads(&bpf->overhead);
	else
		bpf->cpus[cpu] = bpf_cpu_new(&bpf->program, cpu);
	if (!bpf->cpus[cpu])
		return error_no_memory(error);
	return bpf_cpu_arm(bpf->cpus[cpu], specs, &bpf->context->opener, flush_request(bpf), error);
}

static void disarm(struct engine *engine, unsigned cpu)
{
	bpf_cpu_free(TAKE(bpf_engine_of(engine)->cpus[cpu]));
}

static void count_processes(struct engine *engine, bool on)
{
	bpf_engine_of(engine)->by_process_wanted = on;
}

static const char *lacks_waits(struct engine *engine)
{
	return bpf_engine_of(engine)->program.measures_waits
		       ? NULL
		       : "it needs a kernel with CONFIG_SCHED_INFO and CONFIG_FAIR_GROUP_SCHED";
}

static const char *report(struct engine *engine, struct stats *stats)
{
	struct bpf_engine *bpf = bpf_engine_of(engine);
	const struct program *program = &bpf->program;
	uint64_t unseen = 0, corrections = 0, evicted = 0, gathered = 0, lost_ns = 0;

	for (unsigned cpu = 0; cpu < program->cpu_limit; cpu++) {
		const struct cpu_state *state = &program->cpus[cpu];

		unseen += __atomic_load_n(&state->unseen_switches, __ATOMIC_RELAXED);
		evicted += __atomic_load_n(&state->evicted_pairs, __ATOMIC_RELAXED);
		gathered += __atomic_load_n(&state->gathered_processes, __ATOMIC_RELAXED);
		lost_ns += __atomic_load_n(&state->lost_process_ns, __ATOMIC_RELAXED);
		corrections += __atomic_load_n(&state->tally_corrections, __ATOMIC_RELAXED);
	}
	stats_counter(stats, "bpf", "unseen_switches", unseen,
		      "Times that a task was found running whose switch had not reached the hook.");
	stats_counter(stats, "bpf", "tally_corrections", corrections,
		      "Switches and migrations by which the hook's tallies had to be corrected.");
	stats_counter(stats, "bpf", "evicted_pairs", evicted,
		      "Pairs of waiter and holder that made way for others, and became `other`.");
	stats_counter(
		stats, "bpf", "lost_waiters", *program->lost_waiters,
		"Waiting tasks that were forgotten for want of room, and may be undercounted.");
	stats_counter(stats, "bpf", "gathered_processes", gathered,
		      "Processes that made way for others on a CPU, and were gathered by name.");
	stats_counter(stats, "bpf", "lost_process_ns",
		      lost_ns + ledger_lost_process_ns(bpf->context->ledger),
		      "CPU time of processes that found no room even by name.");
	stats_gauge(stats, "bpf", "memory_bytes",
		    program->fixed_bytes + bpf->most_spilled * program->spill_entry_bytes,
		    "Kernel memory in BPF tables, at its highest.");
	stats_gauge(stats, "bpf", "bank_bytes", program->bank_bytes,
		    "The size of each of a CPU's two banks of accounts.");
	stats_gauge(stats, "bpf", "reads_in_place", program->reads_in_place,
		    "1 if a switch reads software events straight from memory.");
	stats_counter(stats, "bpf", "spilled", bpf->spilled,
		      "Accounts that did not fit in a bank, and went to the slower spill table.");
	stats_counter(stats, "bpf", "lost_cgroup_news", *program->lost_cgroups,
		      "Creations and removals that found the ring full; a scan follows.");
	stats_counter(stats, "bpf", "lost_other_news", *program->lost_others,
		      "Moves and process names that found the ring full.");
	stats_counter(stats, "bpf", "move_flushes", bpf->move_flushes,
		      "Flushes of a CPU whose running task had been moved.");
	stats_counter(stats, "bpf", "spared_flushes", bpf->spared_flushes,
		      "Times that a CPU was left alone, because it had stayed idle.");
	stats_counter(stats, "bpf", "failed_flushes", bpf->failed_flushes,
		      "Flushes that failed, and were made again.");
	return NULL;
}

static void report_overhead(struct engine *engine, unsigned cpus, struct status *status)
{
	struct bpf_engine *bpf = bpf_engine_of(engine);

	overhead_report(&bpf->overhead, &bpf->program, cpus, status);
}

static void stop(struct engine *engine)
{
	struct bpf_engine *bpf = bpf_engine_of(engine);

	for (unsigned cpu = 0; bpf->cpus && cpu < bpf->program.cpu_limit; cpu++)
		disarm(engine, cpu);
	sd_event_source_disable_unref(bpf->notify_source);
	notification_reader_release(&bpf->notifications);
	program_unload(&bpf->program);
	free(bpf->flushes);
	free(bpf->cpus);
	free(bpf);
}

DEFINE_CLEANUP(struct engine *, stop)

static int start(const struct engine_context *context, struct engine **result, struct error *error)
{
	struct bpf_engine *bpf = calloc(1, sizeof(*bpf));
	CLEANUP(stop) struct engine *engine = (struct engine *)bpf;
	int r;

	if (!engine)
		return error_no_memory(error);
	engine->ops = &bpf_engine;
	bpf->context = context;
	r = program_load(&bpf->program, context, error);
	if (r < 0)
		return r;
	bpf->cpus = calloc(bpf->program.cpu_limit, sizeof(struct bpf_cpu *));
	bpf->flushes = calloc(bpf->program.cpu_limit, sizeof(struct flush));
	overhead_init(&bpf->overhead, &bpf->program, context->max_overhead_ppm);
	r = bpf->cpus && bpf->flushes
		    ? notification_reader_init(&bpf->notifications, context, &bpf->program)
		    : -ENOMEM;
	if (r >= 0)
		r = sd_event_add_io(context->loop, &bpf->notify_source, bpf->program.notify_fd,
				    EPOLLIN, on_notifications, bpf);
	if (r < 0)
		return error_set(error, r, "cannot follow the cgroups in %s: %s",
				 context->root->path, strerror(-r));
	bpf->scanner = (struct cgroup_scanner){ .root = context->root, .tree = context->tree };
	r = cgroup_scan_if_due(&bpf->scanner, error);
	if (r == 0)
		*result = TAKE(engine);
	return r;
}

const struct engine_ops bpf_engine = {
	.name = "bpf",
	.tells_idle = true,
	.exact = true,
	.start = start,
	.stop = stop,
	.arm = arm,
	.disarm = disarm,
	.collect = collect,
	.count_processes = count_processes,
	.lacks_waits = lacks_waits,
	.report = report,
	.report_overhead = report_overhead,
};
