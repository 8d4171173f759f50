/* SPDX-License-Identifier: MIT */
/* The memory that the BPF programs and the daemon have in common. */
#pragma once

#include <linux/bpf.h>
#include <linux/types.h>
#include <stdbool.h>

#include "model/wait-kind.h"

#define SOURCES_MAX 65			  /* the clock, and each event */
#define HANDLES_PER_CPU (2 * SOURCES_MAX) /* during a reload, both plans' counters are open */
#define CLOCK_HANDLE 0
#define WORDS_MAX 200 /* of counts in a slice: one or three for each source */

#define ID_UNKNOWN 0ULL
#define ID_IDLE (~0ULL)

/*
 * Reading a counter is most of the cost of a switch, so the hook keeps its own tally of what it
 * sees anyway. The system's count still comes from the kernel's counter, which each flush checks
 * the tally against.
 */
enum source_kind {
	SOURCE_COUNT,		/* a counter that always runs: one word */
	SOURCE_STORED,		/* the same, but only a number in memory: see hooks/in-place.h */
	SOURCE_TIMED,		/* one that may be multiplexed: count, enabled and running */
	SOURCE_CGROUP_SWITCHES, /* a counter that rises just after the hook has run */
	SOURCE_SWITCHES,	/* tallied */
	SOURCE_RUNQUEUE,   /* the same, checked against the scheduler's count rather than perf's */
	SOURCE_MIGRATIONS, /* tallied */
	SOURCE_WAIT,	   /* tallied, and there is no counter to check it against */
};

/* The places of a CPU's `tallies`. */
enum tally {
	TALLY_SWITCHES,
	TALLY_WAITS,
	TALLY_MIGRATIONS = TALLY_WAITS + WAIT_KINDS,
	NO_TALLY,
};

#define NO_SOURCE 0xff
#define SPARE_WORD 254 /* of a slice; it and the next are in no account */

struct source {
	__u8 kind;
	__u8 word;	/* where its counts go in a slice */
	__u8 handle;	/* of its counter, among this CPU's in the perf event array */
	__u8 kept_from; /* in a next plan: the source that it continues, or NO_SOURCE */
	__u8 tally;
	__u8 sample_word;   /* where the count and time running of a sample go as well */
	bool failed;	    /* at the last read */
	__u64 tally_offset; /* from the CPU's tally to the counter's value */
	struct bpf_perf_event_value last; /* at the start of the open slice */
};

/* What one CPU reads at each cut. Source 0 is the clock, and the hardware counters come last. */
struct plan {
	__u32 source_count; /* 0 while the CPU is not armed */
	__u16 word_count;
	bool measures_waits;
	__u8 cheap_sources, cheap_words; /* how many stand before the hardware */
	__u8 exact_words;		 /* and before the samples */
	__u8 unread_word;		 /* the time of slices in which that was not read */
	struct source sources[SOURCES_MAX];
};

/* See hooks/ration.h. */
struct ration {
	__u32 ppm; /* of the CPU's time that reading hardware may take; 0 for any */
	__u32 skips_left;
	__u64 paid_ns;		/* when the readings so far will have been earned */
	__u64 read_ns, took_ns; /* when the last reading began, and its length */
	__u32 reads_left;
	bool has_tare;
};

struct tare {
	__u64 count, running_ns; /* of one reading of all hardware counters */
	__u64 unread;		 /* counts in no slice, since the system was last read */
};

/* See hooks/timing.h. `ns` is the estimated time of that many `runs` of the hooks. */
struct timing {
	__s32 runs_left; /* before the next that is timed */
	__u32 gap;
	__u64 began_ns, ns, runs;
};

#define CALL_TIMES 31

struct calibration {
	__u32 cpu, count;
	struct call_time {
		__u64 first_ns, second_ns; /* read by one hook */
		__u64 called_ns;	   /* and by the next */
	} calls[CALL_TIMES];
};

/* Whom a slice of time is charged to. */
struct owner {
	__u64 cgroup;
	__u64 process; /* 0, or the low half of its start time above its pid */
};

struct system_reading {
	struct bpf_perf_event_value value; /* from the kernel's counter */
	__u64 cut_at; /* what the slices and `unread` add up to; for a tally, another number */
	__u64 unread; /* since the last such reading */
	bool failed;
};

/* On one CPU since the last flush, tasks of one cgroup waited this long behind those of another. */
struct cpu_pair {
	__u64 waiter, holder, ns;
};

#define CPU_PAIRS_MAX 2048

/* A pair that is still growing: its holder takes the blame for the waiter's next `left_ns`. */
struct stand_in {
	struct cpu_pair pair;
	__u64 left_ns, chosen_ns;
	__u32 span_ns, waits; /* what it was to cover, on average; and how many it has */
};

#define STAND_INS_MAX 509 /* a prime, because the ids of cgroups rise in equal steps */

struct timeline_head {
	__u32 newest, running_pid;
	__u64 newest_holder, running_cgroup, sampled_ns;
};

/* On one CPU since the last flush, the CPU time of a process under one name in one cgroup. */
struct process_account {
	__u64 cgroup, start_ns, comm[2];
	__u32 pid, ppid;
	__u64 ns;
	__u64 parent; /* as in an account */
	__u32 exits;
	bool ended; /* it has exited, or taken another name */
};

/* A process that loses its place is gathered with its namesakes, in ever wider circles. */
enum tier {
	TIER_PROCESS,
	TIER_CGROUP,
	TIER_PARENT,
	TIERS,
};

#define BIRTHS_MAX (1 << 15)

/* `places` is the size of the first tier, a power of two. */
static inline __u32 tier_places(__u32 places, __u32 tier)
{
	return tier == TIER_PROCESS ? places : places / 4;
}

/* Banks are numbered through all CPUs. */
static inline __u32 tier_start(__u32 places, __u32 bank, __u32 tier)
{
	return places / 4 * (bank * (TIERS + 3) + (tier == TIER_PROCESS ? 0 : tier + 3));
}

/* Until then, the running process had that name. */
struct rename_note {
	__u64 time_ns, comm[2];
	__u32 pid;
};

#define RENAMES_MAX 4

/* What the scheduler knows of a task at one moment. Times are of its run queue's clock. */
struct task_view {
	__u32 pid, cpu;
	__u32 arrivals; /* how many turns it has had */
	bool is_throttled;
	__u64 now_ns, queued_ns, arrival_ns;
	__u64 run_delay; /* all its waits so far, but for the present leg */

	/* Its group's queue on that CPU; 0 if no limit can apply. The times are by a reference
	 * clock. */
	__u64 queue;
	__u64 reference_ns, throttled_ns, throttled_for_ns; /* now, in all, and in this throttle */
};

/* How a task leaves its CPU. */
enum departure {
	DEPARTURE_READY,
	DEPARTURE_BLOCKED, /* on I/O */
	DEPARTURE_ASLEEP,
};

/* What each switch touches is in the first page: after a switch, any page may miss the TLB. */
struct cpu_state {
	/* The hook's own. */
	union {
		struct {
			__u64 switches, waits[WAIT_KINDS], migrations;
		};
		__u64 tallies[NO_TALLY];
	};
	struct owner owner;
	__u64 clock_read_ns; /* when the clock's `tally_offset` was taken */
	__u32 pid, tgid;     /* of the running task */
	__u64 unseen_switches, tally_corrections, evicted_pairs;
	bool by_process, timeline_begun, has_pairs[2], has_stand_ins[2];
	bool in_move;		/* see on_move() */
	__u8 bank, spill_table; /* that slices go to */
	__u8 plain_sources;	/* how many are read at every cut */
	__u16 slice_words;	/* how many the last cut has filled */
	struct ration ration;
	struct timing timing;
	__u32 used[2];	       /* accounts in each bank, besides the first */
	__u32 spilled[2];      /* entries that each bank has put in a spill table */
	__u8 has_processes[2]; /* a bit for each tier */
	__u32 renames_noted, renames_read;
	__u64 process_cut_ns;
	__u64 queue_clock_ns, queue_clock_offset; /* see time_of_switch() */
	struct timeline_head head;
	__u64 paced_ns; /* runs ahead of the clock while switches are rapid */

	/* Arguments: older verifiers let functions take only numbers. */
	struct process_account process;
	struct task_view task;

	struct plan plan;
	__u64 slice[256];
	struct rename_note renames[RENAMES_MAX];
	struct process_account renamed; /* set aside here, because the stack is small */
	__u64 gathered_processes, lost_process_ns;
	struct tare tares[SOURCES_MAX];
	__u64 rested_ns; /* the daemon has seen the CPU idle, and accounted for it, until then */

	/* From the last flush, by source: before and after a new plan was adopted. */
	struct system_reading counted[SOURCES_MAX], baseline[SOURCES_MAX];
	__u64 flush_began_ns, flush_ended_ns; /* the clock was read between these */
	__u64 clock_enabled_ns;
	__u64 flushed_owner, flushed_switches;
	__u32 read_ns[SOURCES_MAX];

	struct plan next_plan;

	struct cpu_pair pairs[2][CPU_PAIRS_MAX]; /* a hash table for each bank */
	struct stand_in stand_ins[2][STAND_INS_MAX];
} __attribute__((aligned(4096)));

/*
 * The number of no helper. In on_switch(), the loader turns its calls into those of the kernel's
 * bpf_rdonly_cast(). If that were declared and missing, libbpf before 1.3 would go on to search the
 * modules, and fail for want of CAP_SYS_ADMIN.
 */
#define CAST_PLACEHOLDER 0xca57

#define FEATURE_RUNQUEUE 1 /* so that SOURCE_RUNQUEUE works */
#define FEATURE_WAITS 2

/* The arguments of the flush program. */
struct flush_request {
	__u64 spill_table, by_process, ration_ppm; /* for later slices */
	__u64 flags;
};

#define FLUSH_COLLECT 1 /* reads the system's counts, and turns to the other bank */
#define FLUSH_ADOPT_PLAN 2
#define FLUSH_TIME_READS 4

#define FLUSH_TRY_AGAIN 2 /* as its result */

/*
 * A bank is an array of these, in the order in which their owners first ran on the CPU, so the
 * daemon reads only what was used. The first takes what found no room anywhere.
 */
struct account {
	struct owner owner;
	__u64 parent; /* the cgroup's, in case its creation went unannounced */
	__u64 words[];
};

/* Past the end of a bank, accounts go to a hash table that grows on demand, a piece at a time. */
#define SPILL_WORDS 20

struct spill_key {
	struct owner owner;
	__u32 cpu, first_word;
};

struct spill_value {
	__u64 parent;
	__u64 words[SPILL_WORDS];
};

enum notification_kind {
	NOTIFY_CGROUP,	/* made or renamed */
	NOTIFY_REMOVAL, /* of a cgroup */
	NOTIFY_MOVE,	/* the process `id` moved while it may have been running elsewhere */
	NOTIFY_PROCESS, /* the name and parent of the process `id` */
};

#define NOTIFY_RING_BYTES (1 << 20)
#define NOTIFY_NAME_SIZE 4096 /* cgroup names are not held to NAME_MAX */

/* Followed by a name, for the kinds that have one. */
struct notification {
	__u64 kind, id, parent;
};
