/* SPDX-License-Identifier: MIT */
/* Workloads in cgroups that exist already. */
#include "workload.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

void run_calls(char **arguments)
{
	join(arguments[0]);
	make_calls(number(arguments[1]));
}

void run_paced(char **arguments)
{
	uint64_t batch = number(arguments[1]), pause_ns = number(arguments[2]) * 1000, calls = 0;

	join(arguments[0]);
	announce_ready();
	do {
		make_calls(batch);
		calls += batch;
		sleep_ns(pause_ns);
	} while (!input_ended(0));
	printf("{\"calls\": %" PRIu64 "}\n", calls);
}

static void touch_pages(uint64_t count)
{
	size_t page = (size_t)getpagesize(), size = (count + 1) * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot map %" PRIu64 " pages", count);
	/* This fails only on a kernel without huge pages, which is as good. */
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (uint64_t i = 0; i < count; i++)
		((volatile char *)memory)[i * page] = 1;
}

void run_touch(char **arguments)
{
	join(arguments[0]);
	touch_pages(number(arguments[1]));
}

void run_spin(char **arguments)
{
	uint64_t end_ns;

	join(arguments[0]);
	end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + number(arguments[1]) * 1000000;
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		for (volatile int i = 0; i < 10000; i++)
			;
}

/* Each turn is two instructions. */
static void loop(uint64_t turns)
{
	if (turns == 0)
		return;
#if defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(turns) : : "cc");
#elif defined(__x86_64__)
	__asm__ volatile("1: dec %0\n\tjnz 1b" : "+r"(turns) : : "cc");
#else
	errx(1, "there is no counted loop for this architecture");
#endif
}

void run_loop(char **arguments)
{
	join(arguments[0]);
	loop(number(arguments[1]));
}

static void answer(const char *cgroup, int in, int out, uint64_t rounds, uint64_t calls)
{
	join(cgroup);
	send_byte(out);
	while (rounds--) {
		receive_byte(in);
		make_calls(calls);
		send_byte(out);
	}
	/* Exiting is slow, so it waits until the parent has read the clock. */
	receive_byte(in);
	_exit(0);
}

struct partner {
	pid_t pid;
	int there, back;
};

/* Returns once both are in their cgroups, on one CPU. */
static struct partner find_partner(char **cgroups, uint64_t rounds, uint64_t calls)
{
	int there[2], back[2];
	pid_t child;

	pin(sched_getcpu());
	make_pipe(there);
	make_pipe(back);
	child = spawn();
	if (child == 0)
		answer(cgroups[1], there[0], back[1], rounds, calls);
	close(back[1]);
	join(cgroups[0]);
	receive_byte(back[0]);
	return (struct partner){ child, there[1], back[0] };
}

static void dismiss(struct partner partner)
{
	send_byte(partner.there);
	reap(partner.pid);
}

/* Returns the nanoseconds that it took. */
static uint64_t play(int out, int in, uint64_t rounds, uint64_t calls)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	while (rounds--) {
		make_calls(calls);
		send_byte(out);
		receive_byte(in);
	}
	return clock_ns(CLOCK_MONOTONIC) - start_ns;
}

void run_pingpong(char **arguments)
{
	uint64_t rounds = number(arguments[2]);
	struct partner partner = find_partner(arguments, rounds, number(arguments[4]));
	uint64_t elapsed_ns = play(partner.there, partner.back, rounds, number(arguments[3]));

	dismiss(partner);
	printf("{\"elapsed_ns\": %" PRIu64 ", \"parent\": %d, \"child\": %d}\n", elapsed_ns,
	       getpid(), partner.pid);
}

static int ascending(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

static double median(uint64_t *values, size_t count)
{
	size_t middle = count / 2;

	qsort(values, count, sizeof(*values), ascending);
	return (double)values[middle];
}

/* The yardstick makes no switch, so it shows how fast the machine is at that moment. */
void run_rally(char **arguments)
{
	const uint64_t switches = 40, bursts = number(arguments[2]);
	struct partner partner = find_partner(arguments, bursts * switches / 2, 0);
	uint64_t *times = calloc(bursts, 2 * sizeof(*times)), *yardsticks = times + bursts;
	int own[2];

	if (!times || bursts == 0)
		errx(1, "cannot time %" PRIu64 " bursts", bursts);
	make_pipe(own);
	for (uint64_t i = 0; i < bursts; i++) {
		times[i] = play(partner.there, partner.back, switches / 2, 0);
		yardsticks[i] = play(own[1], own[0], switches, 0);
	}
	dismiss(partner);
	printf("{\"switch_ns\": %.1f, \"yardstick_ns\": %.1f}\n",
	       median(times, bursts) / (double)switches,
	       median(yardsticks, bursts) / (double)switches);
	free(times);
}

/* Returns the time of each switch in some rounds of the queue. Every task counts its own turns. */
static uint64_t yield_for(uint64_t switches, volatile uint64_t *turns)
{
	uint64_t first = *turns, start_ns = clock_ns(CLOCK_MONOTONIC);

	while (++*turns - first < switches)
		sched_yield();
	return (clock_ns(CLOCK_MONOTONIC) - start_ns) / (*turns - first);
}

void run_yield(char **arguments)
{
	const uint64_t tasks = number(arguments[1]), bursts = number(arguments[2]);
	uint64_t *times = calloc(bursts, sizeof(*times));
	volatile uint64_t *turns = mmap(NULL, sizeof(*turns), PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	char cgroup[4096];

	if (!times || bursts == 0 || turns == MAP_FAILED)
		errx(1, "cannot time %" PRIu64 " bursts", bursts);
	for (uint64_t i = 0; i < tasks; i++) {
		snprintf(cgroup, sizeof(cgroup), "%s/group-%" PRIu64, arguments[0], i);
		join(cgroup);
		if (i + 1 < tasks && spawn() == 0)
			yield_for(UINT64_MAX, turns);
	}
	announce_ready();
	while (getchar() != EOF) {
		for (uint64_t i = 0; i < bursts; i++)
			times[i] = yield_for(400, turns);
		printf("{\"switch_ns\": %.1f}\n", median(times, bursts));
		fflush(stdout);
	}
	free(times);
}

void run_workers(char **arguments)
{
	uint64_t amount = number(arguments[2]);
	void (*work)(uint64_t);
	pid_t first, second;

	if (strcmp(arguments[1], "calls") == 0)
		work = make_calls;
	else if (strcmp(arguments[1], "loop") == 0)
		work = loop;
	else if (strcmp(arguments[1], "touch") == 0)
		work = touch_pages;
	else
		errx(2, "workers cannot do this: %s", arguments[1]);

	join(arguments[0]);
	first = spawn();
	second = spawn();
	work(amount);
	if (second)
		reap(second);
	if (first && second)
		reap(first);
}

static void *rest(void *unused)
{
	for (;;)
		pause();
	return unused;
}

void run_threads(char **arguments)
{
	pthread_attr_t attributes;
	pthread_t thread;

	join(arguments[0]);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 128 << 10);
	for (uint64_t i = 1, count = number(arguments[1]); i < count; i++)
		if (pthread_create(&thread, &attributes, rest, NULL) != 0)
			errx(1, "cannot start thread %" PRIu64, i);
	stay();
}

void run_processes(char **arguments)
{
	uint64_t count = number(arguments[1]);

	join(arguments[0]);
	for (uint64_t i = 1; i < count; i++) {
		if (spawn() == 0) {
			while (!input_ended(-1))
				;
			_exit(0);
		}
	}
	stay();
	for (uint64_t i = 1; i < count; i++)
		reap(-1);
}

void run_hop(char **arguments)
{
	uint64_t calls_a = number(arguments[3]), calls_b = number(arguments[4]);
	int a = open_procs(arguments[0]), b = open_procs(arguments[1]);

	for (uint64_t rounds = number(arguments[2]); rounds > 0; rounds--) {
		move_self(a);
		make_calls(calls_a);
		move_self(b);
		make_calls(calls_b);
	}
}

void run_movers(char **arguments)
{
	int b = open_procs(arguments[1]);

	join(arguments[0]);
	for (uint64_t count = number(arguments[2]); count > 0; count--) {
		pid_t child = spawn();

		if (child == 0) {
			make_calls(number(arguments[3]));
			move_self(b);
			_exit(0);
		}
		reap(child);
	}
}
