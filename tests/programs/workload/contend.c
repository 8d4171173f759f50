/* SPDX-License-Identifier: MIT */
/* Tasks that compete for CPUs, with the scheduler's own account of how long they waited. */
#include "workload.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define TEAMS_MAX 32
#define TASKS_MAX 256
#define MS UINT64_C(1000000)
#define BLOCK_SIZE 4096
#define BLOCKS 256

/* Some tasks in one cgroup that all do the same. */
struct team {
	char name[64], job[16], cpu[16];
	int count, nice;
};

static struct team teams[TEAMS_MAX];
static int gate[2]; /* all start when it is closed */

/* Tasks set up and exit one at a time, so that hardly any waiting is for that. */
static int reports[2];

/* Shared with the children. */
static struct {
	volatile bool stop;
	uint64_t opened_ns; /* the gate */
	struct task {
		const struct team *team;
		pid_t pid;
		uint64_t wait_ns, run_ns; /* by the scheduler */
		uint64_t busy_ns; /* the part of that which was between the start and the stop */
		uint64_t late_ns; /* by its own clock: neither running nor asleep by choice */
	} tasks[TASKS_MAX];
} * all;

static void burn(uint64_t ns)
{
	uint64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		;
}

/* Returns the time that it chose to sleep. */
static uint64_t run_and_sleep(uint64_t run_ns, uint64_t pause_ns)
{
	uint64_t slept_ns = 0;

	for (; !all->stop; slept_ns += pause_ns) {
		burn(run_ns);
		sleep_ns(pause_ns);
	}
	return slept_ns;
}

static void run_and_yield(uint64_t run_ns)
{
	while (!all->stop) {
		for (uint64_t end_ns = clock_ns(CLOCK_MONOTONIC) + run_ns;
		     clock_ns(CLOCK_MONOTONIC) < end_ns;)
			;
		sched_yield();
	}
}

static void read_directly(int file)
{
	static char block[BLOCK_SIZE] __attribute__((aligned(BLOCK_SIZE)));

	for (unsigned i = 0; !all->stop; i++)
		if (pread(file, block, BLOCK_SIZE, (off_t)(i * 37 % BLOCKS) * BLOCK_SIZE) < 0)
			err(1, "cannot read");
}

static int make_file(void)
{
	static char blocks[BLOCKS * BLOCK_SIZE] __attribute__((aligned(BLOCK_SIZE))) = { 1 };
	int file = open("/var/tmp", O_TMPFILE | O_RDWR | O_DIRECT, 0600);

	if (file < 0 || write(file, blocks, sizeof(blocks)) < 0 || fsync(file) < 0)
		err(1, "cannot make a file for direct I/O in /var/tmp");
	return file;
}

static char *read_proc(pid_t pid, const char *name, char *line, int size)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	file = fopen(path, "r");
	if (!file || !fgets(line, size, file))
		err(1, "cannot read %s", path);
	fclose(file);
	return line;
}

static void read_account(struct task *task, pid_t pid)
{
	char line[128], *rest;

	task->run_ns = strtoull(read_proc(pid, "schedstat", line, sizeof(line)), &rest, 10);
	task->wait_ns = strtoull(rest, NULL, 10);
}

static void work(struct task *task, const char *limits, int file, uint64_t born_ns)
{
	const struct team *team = task->team;
	uint64_t at_gate_ns, slept_ns;
	char path[PATH_MAX];

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	snprintf(path, sizeof(path), "%s/%s", limits, team->name);
	if (strcmp(limits, "-") != 0 && access(path, F_OK) == 0)
		join(path);
	setpriority(PRIO_PROCESS, 0, team->nice);
	if (strcmp(team->job, "fifo") == 0 &&
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }) < 0)
		err(1, "cannot become real-time");
	close(gate[1]);
	send_byte(reports[1]);
	at_gate_ns = clock_ns(CLOCK_MONOTONIC);
	if (read(gate[0], path, 1) < 0)
		err(1, "cannot wait for the others");
	task->busy_ns = -clock_ns(CLOCK_THREAD_CPUTIME_ID);
	slept_ns = all->opened_ns > at_gate_ns ? all->opened_ns - at_gate_ns : 0;

	if (strcmp(team->job, "tick") == 0)
		slept_ns += run_and_sleep(MS / 50, MS);
	else if (strcmp(team->job, "nap") == 0)
		slept_ns += run_and_sleep(4 * MS, 40 * MS);
	else if (strcmp(team->job, "fifo") == 0)
		slept_ns += run_and_sleep(10 * MS, 20 * MS);
	else if (strncmp(team->job, "yield", 5) == 0)
		run_and_yield(1000 * number(team->job + 5));
	else if (strcmp(team->job, "read") == 0)
		read_directly(file);
	while (!all->stop)
		;
	task->busy_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID);
	read_account(task, getpid());
	task->late_ns =
		clock_ns(CLOCK_MONOTONIC) - born_ns - slept_ns - clock_ns(CLOCK_THREAD_CPUTIME_ID);
	send_byte(reports[1]);
	for (;;)
		pause();
}

/* Moves those that roam between the first two CPUs, whether they run, wait or sleep. */
static void shuffle(size_t count, uint64_t seconds)
{
	uint64_t end_ns = clock_ns(CLOCK_MONOTONIC) + seconds * 1000 * MS;

	for (unsigned round = 0; clock_ns(CLOCK_MONOTONIC) < end_ns; round++) {
		for (size_t i = 0; i < count; i++) {
			cpu_set_t cpu;

			CPU_ZERO(&cpu);
			CPU_SET((round + i) % 2, &cpu);
			if (strcmp(all->tasks[i].team->cpu, "roam") == 0)
				sched_setaffinity(all->tasks[i].pid, sizeof(cpu), &cpu);
		}
		sleep_ns(5 * MS);
	}
}

/*
 * Until it is out of the run queue. If a task is preempted on its way to sleep, and woken, the
 * scheduler's account misses the wait that follows.
 */
static void wait_until_asleep(pid_t pid)
{
	char line[128];

	while (strcmp(read_proc(pid, "syscall", line, sizeof(line)), "running\n") == 0)
		sleep_ns(MS / 10);
}

/*
 * A zombie's account is still there, and has the waits that the task could not time. It is final
 * only after the last switch: the parent that it wakes can preempt it, and it then waits once more.
 */
static void take_account(struct task *task)
{
	siginfo_t info;

	wait_until_asleep(task->pid);
	kill(task->pid, SIGKILL);
	waitid(P_PID, (id_t)task->pid, &info, WEXITED | WNOWAIT);
	wait_until_asleep(task->pid);
	task->late_ns -= task->wait_ns;
	read_account(task, task->pid);
	task->late_ns += task->wait_ns;
	waitpid(task->pid, NULL, 0);
}

static void print_team(const struct team *team, size_t count, uint64_t stolen)
{
	struct task sum = { 0 };

	for (const struct task *task = all->tasks; task < all->tasks + count; task++) {
		if (task->team != team)
			continue;
		sum.wait_ns += task->wait_ns;
		sum.run_ns += task->run_ns;
		sum.busy_ns += task->busy_ns;
		sum.late_ns += task->late_ns;
	}
	printf("%s\"%s\": {\"wait_ns\": %" PRIu64 ", \"run_ns\": %" PRIu64 ", \"busy_ns\": %" PRIu64
	       ", \"late_ns\": %" PRIu64 ", \"stolen_ns\": %" PRIu64 "}",
	       team == teams ? "{" : ", ", strpbrk(team->name, "\"\\") ? "odd" : team->name,
	       sum.wait_ns, sum.run_ns, sum.busy_ns, sum.late_ns, stolen);
}

static void parse_team(char *text, struct team *team)
{
	const char *fields[5];

	for (size_t i = 0; i < 5; i++)
		fields[i] = strsep(&text, ":") ?: "0";
	snprintf(team->name, sizeof(team->name), "%s", fields[0]);
	snprintf(team->job, sizeof(team->job), "%s", fields[1]);
	snprintf(team->cpu, sizeof(team->cpu), "%s", fields[3]);
	team->count = (int)number(fields[2]);
	team->nice = (int)number(fields[4]);
}

void run_contend(char **arguments)
{
	struct team *end = teams;
	size_t count = 0;
	uint64_t stolen_before = stolen_ns();
	cpu_set_t anywhere;

	make_pipe(gate);
	make_pipe(reports);
	sched_getaffinity(0, sizeof(anywhere), &anywhere);
	all = mmap(NULL, sizeof(*all), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (all == MAP_FAILED)
		err(1, "cannot map");
	for (char **text = arguments + 3; *text && end < teams + TEAMS_MAX; text++, end++) {
		char cgroup[PATH_MAX];
		int file;

		parse_team(*text, end);
		file = strcmp(end->job, "read") == 0 ? make_file() : -1;
		snprintf(cgroup, sizeof(cgroup), "%s/%s", arguments[0], end->name);
		/* So that they never run elsewhere. */
		if (strcmp(end->cpu, "any") != 0 && strcmp(end->cpu, "roam") != 0)
			pin((int)number(end->cpu));
		for (int i = 0; i < end->count && count < TASKS_MAX; i++) {
			struct task *task = &all->tasks[count++];
			uint64_t born_ns = clock_ns(CLOCK_MONOTONIC);
			pid_t pid;

			task->team = end;
			pid = spawn_inside(cgroup);
			if (pid == 0)
				work(task, arguments[1], file, born_ns);
			task->pid = pid;
			receive_byte(reports[0]);
		}
		sched_setaffinity(0, sizeof(anywhere), &anywhere);
	}
	for (size_t i = 0; i < count; i++)
		wait_until_asleep(all->tasks[i].pid);
	all->opened_ns = clock_ns(CLOCK_MONOTONIC);
	close(gate[1]);
	shuffle(count, number(arguments[2]));
	all->stop = true;
	for (size_t i = 0; i < count; i++)
		receive_byte(reports[0]);
	for (size_t i = 0; i < count; i++)
		take_account(&all->tasks[i]);
	for (const struct team *team = teams; team < end; team++)
		print_team(team, count, stolen_ns() - stolen_before);
	puts("}");
}
