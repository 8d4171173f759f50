/* SPDX-License-Identifier: MIT */
/* What an engine does: keep the tree current, and tell the ledger who counted what. */
#pragma once

#include <systemd/sd-event.h>

#include "counters/counter.h"
#include "host/cgroup-root.h"
#include "ledger/ledger.h"
#include "ledger/process-count.h"

#define MAX_OVERHEAD_AUTO UINT64_MAX

/* All of it outlives the engine, and belongs to the counting thread. */
struct engine_context {
	sd_event *loop;
	struct tree *tree;
	struct ledger *ledger;
	struct process_counts *process_counts;
	const struct cgroup_root *root;
	struct opener opener;
	struct cpu_list cpus; /* those that may ever be armed */
	size_t max_cgroups;
	size_t ring_bytes;	/* the ring_size setting */
	size_t process_history; /* 0 if the engine need not charge processes */
	uint64_t long_wait_ns;
	uint64_t max_overhead_ppm; /* 0 for no limit, or MAX_OVERHEAD_AUTO */
	struct crew *crew;	   /* NULL until threads may be started */
};

/* The first member of each engine's own state. */
struct engine {
	const struct engine_ops *ops;
	uint64_t cut_ns; /* CLOCK_MONOTONIC when collect() was called, unless that knows better */
	bool is_ending;	 /* no collect() follows the next, so that one may put nothing off */
};

struct engine_ops {
	const char *name;
	bool tells_idle;
	bool exact; /* the parts add up to the whole, to the last count */

	/* Subscribes to changes of cgroups, then scans. Nothing counts until a CPU is armed. */
	int (*start)(const struct engine_context *context, struct engine **engine,
		     struct error *error);
	void (*stop)(struct engine *engine);

	/*
	 * Makes a CPU count these events: at start, when it comes online, and when a reload has
	 * changed them. The ledger has them already. Events that stay lose no counts. `specs` lives
	 * until the CPU is armed again or disarmed. After a failure the collector disarms the CPU;
	 * after a reload it calls collect() at once.
	 */
	int (*arm)(struct engine *engine, unsigned cpu, const struct event_specs *specs,
		   struct error *error);

	/* Closes what the CPU has open, and charges nothing. */
	void (*disarm)(struct engine *engine, unsigned cpu);

	/*
	 * Brings the tree up to date, calls tree_cut(), and brings the ledger up to now for every
	 * armed CPU. It is called at each tick and may be called between them. It adds to `dead`
	 * each CPU whose counters have stopped because it is, or was, offline, having charged what
	 * they counted until then; the collector disarms those.
	 */
	void (*collect)(struct engine *engine, struct cpu_list *dead);

	/*
	 * Whether later charges name their process, from the next collect() on. NULL if the engine
	 * cannot tell processes apart; it then ignores `process_history` too.
	 */
	void (*count_processes)(struct engine *engine, bool on);

	/* NULL if it can measure the events of waiting; otherwise a literal that says why not. */
	const char *(*lacks_waits)(struct engine *engine);

	/* Adds stats in a section named like the engine. Returns a literal warning, or NULL. */
	const char *(*report)(struct engine *engine, struct stats *stats);

	/* Adds what it costs on that many CPUs. NULL if it cannot tell, or keep to max_overhead. */
	void (*report_overhead)(struct engine *engine, unsigned cpus, struct status *status);
};

extern const struct engine_ops bpf_engine, ring_engine, native_engine;
