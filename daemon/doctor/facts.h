/* SPDX-License-Identifier: MIT */
/* What the doctor learns about a host. findings.h draws the conclusions. */
#pragma once

#include "config/config.h"
#include "counters/probe.h"
#include "host/cgroup-root.h"
#include "host/realtime.h"

#define FACT_ABSENT LONG_MIN

enum socket_state {
	SOCKET_FREE,	  /* nothing is there, or only what a dead daemon left */
	SOCKET_SERVED,	  /* something answers on it */
	SOCKET_FORBIDDEN, /* we may not connect */
	SOCKET_OCCUPIED,  /* by a file of another kind */
	SOCKET_UNMAKEABLE,
};

/* What cycles or instructions advanced by, on a CPU that was kept busy. */
struct rate_sample {
	char event[EVENT_NAME_SIZE]; /* empty if none was taken */
	unsigned cpu;
	uint64_t count, ns;
	bool plausible;
};

/* What the hooks cost while they were watched, at the load of that moment. */
struct overhead_sample {
	uint64_t cpu_ns; /* that passed, on all counted CPUs; 0 if there was no sample */
	uint64_t hooks_ns, switches;
	double limit;			     /* the max_overhead in force; 0 for none */
	char slowest_event[EVENT_NAME_SIZE]; /* of the hardware ones; empty if none is read */
	uint32_t slowest_read_ns;
	bool slow_reads;
};

/* A `*_failure` is 0 or a negative errno. The text of a `*_error` is empty if there was none. */
struct doctor_facts {
	/* From files. */
	char release[128];
	char core_pmus[256]; /* their names; empty if there is none */
	long paranoid, nmi_watchdog;
	char lockdown[32]; /* the level in force; empty if the kernel has no lockdown */
	bool has_btf;
	bool hides_processes, in_pid_namespace;
	bool mediated_pmu; /* KVM lends the whole PMU to each guest */
	struct cpu_list isolated;
	struct realtime realtime; /* with a spinner, no event or engine is tried */
	struct error tracefs_error;

	/* From trying. */
	bool cap_sys_admin, cap_perfmon, cap_bpf;
	int perf_failure, cgroup_switches_failure;
	bool bpf_built;
	int bpf_failure;
	struct error bpf_error, ring_error, native_error; /* the last two only if they are needed */
	struct counter_census counters; /* of the kind of core that is worst off */
	struct rate_sample rate;	/* likewise */
	struct overhead_sample overhead;
	struct cpu_list cpus; /* online, and to be counted */
	struct error cpus_error;

	char cgroup_path[PATH_MAX];
	unsigned cgroup_version;
	bool cgroup_confined;
	struct error cgroup_error, perf_event_error;

	unsigned events, countable_events;
	unsigned guest_events; /* of the cores' PMU, that would count inside guests too */
	struct error events_error, uncountable;

	enum socket_state socket;
	int socket_failure;
	struct error account_error;

	bool cap_dac_read_search;
	struct error name_sources; /* those found, as a list */
	struct error names_root_error, names_error;
};

/* `sysfs` and `proc` are normally "/sys" and "/proc". */
void doctor_read_files(const char *sysfs, const char *proc, struct doctor_facts *facts);
/* Starts to count as the daemon would, on `facts->cpus`. `root` is NULL if there is no tree. */
void doctor_try_counting(const struct config *config, const struct cgroup_root *root,
			 struct doctor_facts *facts);

/* All of the facts about this host, for the privileges of this process. */
void doctor_examine(const struct config *config, struct doctor_facts *facts);
