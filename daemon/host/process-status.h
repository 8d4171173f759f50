/* SPDX-License-Identifier: MIT */
/* Picks what we need to know of a task out of /proc/PID/status and /proc/PID/stat. */
#pragma once

#include "model/process.h"

/* Start with all zero. The file is fed in pieces, since its list of groups can be 700 KiB long. */
struct status_parser {
	struct process process; /* pid is the thread group's, also in a thread's file */
	bool done;		/* the last line of interest has been seen */
	bool zombie;
	size_t length;
	char line[sizeof("Name:\t") + 2 * PROCESS_NAME_SIZE];
};

void status_parser_feed(struct status_parser *parser, const char *bytes, size_t size);

/* Reads PID/status below the directory `proc_fd`. -ENOENT or -ESRCH if the process is gone. */
int process_status_read(int proc_fd, pid_t pid, struct process *process);

/* What only a thread's stat file tells. */
struct thread_stat {
	pid_t tid;
	bool is_runnable;
	unsigned cpu;
	int policy;
};

/* -EBADMSG if the text ends too soon. */
int thread_stat_parse(const char *text, struct thread_stat *stat);
