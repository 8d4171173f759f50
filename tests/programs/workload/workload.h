/* SPDX-License-Identifier: MIT */
/*
 * Work whose counts are known beforehand. It needs only libc, so that a guest can run a static
 * build.
 */
#pragma once

#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

/* Every helper ends the program with a message when it fails. */
uint64_t number(const char *text);
uint64_t clock_ns(clockid_t clock);
void sleep_ns(uint64_t length_ns);
void pin(int cpu);

/* From all CPUs so far, by a hypervisor. It moves in steps of 10 ms. */
uint64_t stolen_ns(void);

/* Makes exactly `count` getpgid system calls, which nothing else here does. */
void make_calls(uint64_t count);

int open_cgroup(const char *cgroup);

/* The cgroup.procs of a cgroup's directory, or -1 for "-", where move_self() does nothing. */
int open_procs(const char *cgroup);
void move_self(int procs_fd);
void join(const char *cgroup);

/* The child dies with its parent, so that a killed workload leaves nothing behind. */
pid_t spawn(void);
void reap(pid_t pid);

/* Forks a child that is born in the cgroup (cgroup v2 only). */
pid_t spawn_inside(const char *cgroup);

/* Runs a command in the child that `pid` tells of, and waits for it in the parent. */
void run_in_child(pid_t pid, char **command);

/* A command that stays prints one line when it is ready, and ends when its input does. */
void announce_ready(void);
bool input_ended(int timeout_ms);
void stay(void);

void make_pipe(int fds[2]);
void send_byte(int fd);
void receive_byte(int fd);

/* Each takes the arguments that follow its name. */
void run_calls(char **arguments);
void run_paced(char **arguments);
void run_touch(char **arguments);
void run_spin(char **arguments);
void run_loop(char **arguments);
void run_pingpong(char **arguments);
void run_rally(char **arguments);
void run_workers(char **arguments);
void run_threads(char **arguments);
void run_processes(char **arguments);
void run_lives(char **arguments);
void run_births(char **arguments);
void run_inside(char **arguments);
void run_movers(char **arguments);
void run_shove(char **arguments);
void run_storm(char **arguments);
void run_populate(char **arguments);
void run_wake(char **arguments);
void run_hop(char **arguments);
void run_contend(char **arguments);
void run_yield(char **arguments);
void run_steps(char **steps);
void run_oracle(char **arguments);
