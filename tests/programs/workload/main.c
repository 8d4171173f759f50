/* SPDX-License-Identifier: MIT */
/* The command line of the workload program. */
#include "workload.h"

static const struct command {
	const char *name;
	void (*run)(char **arguments);
	int argument_count; /* at least this many if negative */
	const char *usage, *help;
} commands[] = {
	{ "calls", run_calls, 2, "CGROUP N", "make N getpgid calls" },
	{ "paced", run_paced, 3, "CGROUP N PAUSE_US",
	  "make N calls and pause, again and again; stays, and prints `calls`" },
	{ "touch", run_touch, 2, "CGROUP N", "fault in N fresh pages" },
	{ "spin", run_spin, 2, "CGROUP MS", "use MS of CPU time without sleeping" },
	{ "loop", run_loop, 2, "CGROUP N", "run a loop of 2N instructions" },
	{ "pingpong", run_pingpong, 5, "CGROUP_A CGROUP_B ROUNDS CALLS_A CALLS_B",
	  "a parent in A and its child in B take turns on one CPU, with that many calls a turn;\n"
	  "      prints `elapsed_ns`, `parent` and `child`" },
	{ "rally", run_rally, 3, "CGROUP_A CGROUP_B BURSTS",
	  "bursts of 40 such switches, each followed by as many turns through a pipe of its own;\n"
	  "      prints the medians `switch_ns` and `yardstick_ns`" },
	{ "yield", run_yield, 3, "PARENT N BURSTS",
	  "N processes, each in PARENT/group-I, yield to each other and never sleep; stays,\n"
	  "      and for each byte of input prints the median `switch_ns` of that many bursts" },
	{ "workers", run_workers, 3, "CGROUP calls|loop|touch N",
	  "fork twice, into four processes that each do that" },
	{ "threads", run_threads, 2, "CGROUP N", "be one process of N threads; stays" },
	{ "processes", run_processes, 2, "CGROUP N", "be a parent and N - 1 children; stays" },
	{ "lives", run_lives, 4, "PARENT N CALLS LIFE_US",
	  "N times: make PARENT/life-I, fork a child that joins it, calls and sleeps, remove it" },
	{ "births", run_births, 4, "PARENT N CALLS LIFE_US",
	  "the same, but each child is born inside its cgroup (cgroup v2 only)" },
	{ "storm", run_storm, 2, "PARENT N", "make and remove PARENT/storm-I, N times, empty" },
	{ "populate", run_populate, 3, "PARENT N CALLS",
	  "make PARENT/group-I, N times, make CALLS calls in each, and leave them there" },
	{ "wake", run_wake, 3, "PARENT N PERIOD_MS",
	  "N processes, each in PARENT/group-I, make one call a period; stays" },
	{ "hop", run_hop, 5, "CGROUP_A CGROUP_B ROUNDS CALLS_A CALLS_B",
	  "move itself to A and call, then to B and call, ROUNDS times" },
	{ "movers", run_movers, 4, "CGROUP_A CGROUP_B N CALLS",
	  "in A, N times: fork a child that makes CALLS calls, moves itself to B and exits" },
	{ "shove", run_shove, 3, "PARENT N DWELL_US",
	  "move a child that keeps calling through PARENT/group-I; prints `calls`, and `moves`:\n"
	  "      how many it had made just before and just after each move" },
	{ "contend", run_contend, -4, "PARENT LIMITS SECONDS NAME:JOB:COUNT:CPU[:NICE]...",
	  "COUNT tasks in PARENT/NAME, and in LIMITS/NAME if that exists, spin, tick, nap, read "
	  "or\n"
	  "      fifo, or yieldUS, on a CPU, on any, or roam; prints the times of each team" },
	{ "steps", run_steps, -1, "STEP...",
	  "spin=MS, sleep=MS, threads=NxMS, name=TEXT, join=CGROUP, join-new=PARENT, "
	  "exec=PROGRAM;\n"
	  "      the later steps are taken by an orphan, or by N children in turn for runs=N, or\n"
	  "      reruns=N with one pid; those print `parent`, `child` and the children's "
	  "`cpu_ns`" },
	{ "inside", run_inside, -2, "CGROUP COMMAND...",
	  "run COMMAND in a child that is born inside the cgroup (cgroup v2 only)" },
	{ "oracle", run_oracle, -3, "EVENT,... CGROUP,... COMMAND...",
	  "count with the kernel's own events while COMMAND runs; prints `elapsed_ns`, `cpus`,\n"
	  "      `system` and `cgroups`" },
};

#define COMMAND_COUNT (sizeof(commands) / sizeof(commands[0]))

static int usage(void)
{
	fputs("usage: workload [--cpu N] COMMAND ARGUMENTS\n\n"
	      "A CGROUP is a directory, or - for none. I counts from 0. Results are a line of "
	      "JSON.\n"
	      "A command that stays prints {\"pid\": N} when ready, and ends with its input.\n\n",
	      stderr);
	for (const struct command *command = commands; command < commands + COMMAND_COUNT;
	     command++)
		fprintf(stderr, "  %s %s\n      %s\n", command->name, command->usage,
			command->help);
	return 2;
}

static bool accepts(const struct command *command, const char *name, int argument_count)
{
	if (strcmp(command->name, name) != 0)
		return false;
	if (command->argument_count < 0)
		return argument_count >= -command->argument_count;
	return argument_count == command->argument_count;
}

int main(int argc, char **argv)
{
	if (argc > 2 && strcmp(argv[1], "--cpu") == 0) {
		pin((int)number(argv[2]));
		argc -= 2;
		argv += 2;
	}
	for (size_t i = 0; argc > 1 && i < COMMAND_COUNT; i++) {
		if (accepts(&commands[i], argv[1], argc - 2)) {
			commands[i].run(argv + 2);
			return 0;
		}
	}
	return usage();
}
