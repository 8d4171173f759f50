/* SPDX-License-Identifier: MIT */
#include "doctor/self-test/workers.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "host/affinity.h"

#define PATIENCE_NS (30 * NS_PER_S)

/* A sanitizer would touch pages of its own. */
__attribute__((no_sanitize_address)) void touch_pages(uint64_t pages)
{
	size_t page = (size_t)getpagesize();
	volatile char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		_exit(EXIT_FAILURE);
	madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
	munmap((void *)memory, pages * page);
}

#if defined(__x86_64__)
#define LOOP "1: dec %0; jnz 1b"
#elif defined(__aarch64__)
#define LOOP "1: subs %0, %0, #1; b.ne 1b"
#endif

#ifdef LOOP
const unsigned loop_instructions = 2, loop_branches = 1;

void run_loop(uint64_t rounds)
{
	__asm__ volatile(LOOP : "+r"(rounds) : : "cc");
}
#else
const unsigned loop_instructions = 0, loop_branches = 0;

void run_loop(uint64_t rounds)
{
	for (volatile uint64_t i = 0; i < rounds; i++)
		continue;
}
#endif

struct worker {
	pid_t pid;
	int turn[2], news[2]; /* pipes: a byte gives it a turn, and it tells the parent */
};

struct crew {
	struct worker workers[WORKERS];
};

static uint64_t switches_so_far(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
}

static void give_turn(const struct worker *worker)
{
	if (write(worker->turn[1], "", 1) != 1)
		_exit(EXIT_FAILURE);
}

static void tell(const struct worker *worker, const struct testimony *testimony)
{
	if (write(worker->news[1], testimony, sizeof(*testimony)) < 0 || testimony->failure)
		_exit(EXIT_FAILURE);
}

/* It stays to be killed, so that its exit is no part of the count. */
static _Noreturn void be_worker(const struct crew *crew, unsigned index,
				const struct scratch *scratch, unsigned cpu, const struct job *job)
{
	const struct worker *self = &crew->workers[index];
	struct testimony testimony = { .failure =
					       affinity_pin(cpu) ?: scratch_join(scratch, index) };
	char byte;

	job->work(1); /* brings in its code */
	testimony.switches = switches_so_far();
	testimony.ready_ns = now_ns(CLOCK_MONOTONIC);
	tell(self, &testimony);
	for (unsigned turn = 0; turn < job->turns; turn++) {
		if (read(self->turn[0], &byte, 1) != 1)
			_exit(EXIT_FAILURE);
		if (turn == 0) {
			testimony.began_ns = now_ns(CLOCK_MONOTONIC);
			testimony.cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
		}
		job->work(job->amounts[index]);
		give_turn(&crew->workers[(index + 1) % WORKERS]);
	}
	testimony.cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - testimony.cpu_ns;
	testimony.switches = switches_so_far() - testimony.switches;
	testimony.ended_ns = now_ns(CLOCK_MONOTONIC);
	tell(self, &testimony);
	for (;;)
		pause();
}

static int crew_start(struct crew *crew, const struct scratch *scratch, unsigned cpu,
		      const struct job *job)
{
	pid_t parent = getpid();

	for (unsigned i = 0; i < WORKERS; i++)
		if (pipe2(crew->workers[i].turn, O_CLOEXEC) < 0)
			return -errno;
	for (unsigned i = 0; i < WORKERS; i++) {
		struct worker *worker = &crew->workers[i];

		if (pipe2(worker->news, O_CLOEXEC) < 0 || (worker->pid = fork()) < 0)
			return -errno;
		if (worker->pid > 0) {
			close_at(&worker->news[1]);
			continue;
		}
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
			_exit(EXIT_FAILURE);
		be_worker(crew, i, scratch, cpu, job);
	}
	return 0;
}

static void crew_end_at(struct crew *crew)
{
	for (struct worker *worker = crew->workers; worker < crew->workers + WORKERS; worker++) {
		if (worker->pid > 0 && kill(worker->pid, SIGKILL) == 0)
			waitpid(worker->pid, NULL, 0);
		for (int end = 0; end < 2; end++) {
			close_at(&worker->turn[end]);
			close_at(&worker->news[end]);
		}
	}
}

static int hear_all(const struct trial *trial, const struct crew *crew, struct run *run)
{
	for (unsigned i = 0; i < WORKERS; i++) {
		struct testimony *testimony = &run->workers[i];
		int fd = crew->workers[i].news[0];

		if (!trial_wait(trial, fd, PATIENCE_NS))
			return -ETIMEDOUT;
		if (read(fd, testimony, sizeof(*testimony)) != sizeof(*testimony))
			return -ECHILD;
		if (testimony->failure)
			return testimony->failure;
	}
	return 0;
}

static int close_interval(const struct trial *trial, struct run *run)
{
	interval_unref(run->interval);
	run->interval = collector_close(trial->collector);
	run->closed_ns = now_ns(CLOCK_MONOTONIC);
	return run->interval ? 0 : -ENOMEM;
}

int run_job(const struct trial *trial, const struct scratch *scratch, unsigned cpu,
	    const struct job *job, struct run *run, struct error *error)
{
	CLEANUP(crew_end) struct crew crew;
	int r;

	for (unsigned i = 0; i < WORKERS; i++)
		crew.workers[i] = (struct worker){ 0, { -1, -1 }, { -1, -1 } };
	r = crew_start(&crew, scratch, cpu, job)
		    ?: hear_all(trial, &crew, run)
		    ?: close_interval(trial, run);
	for (unsigned i = 0; r == 0 && i < (job->at_once ? WORKERS : 1); i++)
		give_turn(&crew.workers[i]);
	r = r ?: hear_all(trial, &crew, run) ?: close_interval(trial, run);
	return r < 0 ? error_set(error, r, "cannot run a workload on CPU %u: %s", cpu,
				 r == -ECHILD ? "it died" : strerror(-r))
		     : 0;
}
