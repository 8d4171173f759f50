/* SPDX-License-Identifier: MIT */
/*
 * Preloaded into cgperfd, this makes allocations, counter reads and the archive's disk fail on
 * demand, slows the clock's readings, notes the counters that the daemon opens and the CPUs that it
 * reaches for, and can stand in for a PMU. shim.py steers it through the file that CGPERF_SHIM
 * names.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define CPUS_MAX 4096
#define MADE_UP_TYPES 1000 /* and above; see cpus.py */

struct fault {
	atomic_uint_least64_t one_in; /* 0 for never */
	atomic_uint_least64_t random, struck;
};

/* Reading the archive's files, or writing them. */
struct disk {
	struct fault error, death;
	atomic_uint_least64_t delay_ms, delayed;
};

static struct {
	struct fault allocation, counter_read;
	struct disk disk_read, disk_write;
	atomic_uint_least64_t counters_opened;
	atomic_uint reached[CPUS_MAX];
	atomic_bool has_pmu, pmu_refuses_guests;
	atomic_uint pmu_counts, clock_delay_us;
} * control;

/* The definition that ours hides. */
#define NEXT(function)                                       \
	({                                                   \
		static void *_Atomic next_;                  \
		if (!next_)                                  \
			next_ = dlsym(RTLD_NEXT, #function); \
		(typeof(&(function)))next_;                  \
	})

__attribute__((constructor)) static void map_control(void)
{
	const char *path = getenv("CGPERF_SHIM");
	int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
	void *memory = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		abort();
	close(fd);
	control = memory;
}

static bool strikes(struct fault *fault, int error)
{
	uint64_t one_in = fault->one_in, random;

	if (one_in == 0)
		return false;
	random = atomic_fetch_add(&fault->random, UINT64_C(0x9e3779b97f4a7c15));
	random = (random ^ random >> 31) * UINT64_C(0xd6e8feb86659fd93);
	if ((random >> 32) % one_in != 0)
		return false;
	fault->struck++;
	errno = error;
	return true;
}

static bool allocation_fails(void)
{
	return control && strikes(&control->allocation, ENOMEM);
}

void *malloc(size_t size)
{
	return allocation_fails() ? NULL : NEXT(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
	return allocation_fails() ? NULL : NEXT(calloc)(count, size);
}

void *realloc(void *memory, size_t size)
{
	return allocation_fails() ? NULL : NEXT(realloc)(memory, size);
}

/* libc's own calls realloc(), but that of a sanitizer does not. */
void *reallocarray(void *memory, size_t count, size_t size)
{
	return allocation_fails() ? NULL : NEXT(reallocarray)(memory, count, size);
}

static bool counter_read_fails(int fd)
{
	uint64_t id;

	return control && control->counter_read.one_in && ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 &&
	       strikes(&control->counter_read, EIO);
}

ssize_t read(int fd, void *buffer, size_t size)
{
	return counter_read_fails(fd) ? -1 : NEXT(read)(fd, buffer, size);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (control && control->clock_delay_us)
		usleep(control->clock_delay_us);
	return NEXT(clock_gettime)(clock, time);
}

static bool is_of_archive(int fd)
{
	char link[32], path[512] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return readlink(link, path, sizeof(path) - 1) > 0 && strstr(path, "/archive.db");
}

static bool disk_fails(struct disk *disk, int fd)
{
	if (!(disk->error.one_in || disk->death.one_in || disk->delay_ms) || !is_of_archive(fd))
		return false;
	disk->delayed += disk->delay_ms > 0;
	for (uint64_t ms = 0; ms < disk->delay_ms; ms++)
		usleep(1000);
	if (strikes(&disk->death, 0))
		kill(getpid(), SIGKILL);
	return strikes(&disk->error, EIO);
}

/* SQLite reaches the disk with these. */

ssize_t pread64(int fd, void *buffer, size_t size, off64_t offset)
{
	return control && disk_fails(&control->disk_read, fd)
		       ? -1
		       : NEXT(pread64)(fd, buffer, size, offset);
}

ssize_t pwrite64(int fd, const void *buffer, size_t size, off64_t offset)
{
	return control && disk_fails(&control->disk_write, fd)
		       ? -1
		       : NEXT(pwrite64)(fd, buffer, size, offset);
}

int fdatasync(int fd)
{
	return control && disk_fails(&control->disk_write, fd) ? -1 : NEXT(fdatasync)(fd);
}

/* Opening a counter on a CPU and running a BPF program there are the two ways to interrupt it. */
static void note_cpu(unsigned cpu)
{
	if (control && cpu < CPUS_MAX)
		control->reached[cpu]++;
}

/* Running its program on a CPU is how the bpf engine reads that CPU's counters. */
static bool bpf_call_fails(int command, const union bpf_attr *attr)
{
	if (!control || command != BPF_PROG_TEST_RUN || !(attr->test.flags & BPF_F_TEST_RUN_ON_CPU))
		return false;
	note_cpu(attr->test.cpu);
	return strikes(&control->counter_read, EIO);
}

/* Every hardware event counts one software event. Returns false if the PMU refuses it. */
static bool stand_in_for_pmu(long *argument, struct perf_event_attr *copy)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): so a system call takes its pointers */
	*copy = *(struct perf_event_attr *)*argument;
	if (copy->type != PERF_TYPE_HARDWARE && copy->type != PERF_TYPE_RAW &&
	    copy->type < MADE_UP_TYPES)
		return true;
	copy->type = PERF_TYPE_SOFTWARE;
	copy->config = control->pmu_counts;
	*argument = (long)copy;
	errno = EOPNOTSUPP;
	return copy->exclude_guest || !control->pmu_refuses_guests;
}

long syscall(long number, ...)
{
	struct perf_event_attr attr;
	long a[6], result;
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		a[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_perf_event_open)
		note_cpu((unsigned)a[2]);
	if (number == SYS_perf_event_open && control && control->has_pmu &&
	    !stand_in_for_pmu(&a[0], &attr))
		return -1;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): so a system call takes its pointers */
	if (number == SYS_bpf && bpf_call_fails((int)a[0], (void *)a[1]))
		return -1;
	result = NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
	if (control && number == SYS_perf_event_open && result >= 0)
		control->counters_opened++;
	return result;
}
