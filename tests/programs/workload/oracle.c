/* SPDX-License-Identifier: MIT */
/* Counting with the kernel's own system-wide and cgroup events, for hosts without perf. */
#include "workload.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#define LIST_MAX 16
#define CPUS_MAX 1024
#define SW_CGROUP_SWITCHES 11 /* headers before Linux 5.13 lack it */

static const struct {
	const char *name;
	uint32_t type;
	uint64_t config;
} known_events[] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cgroup-switches", PERF_TYPE_SOFTWARE, SW_CGROUP_SWITCHES },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
};

/* One event on every online CPU. */
struct counter {
	int fds[CPUS_MAX];
	unsigned cpus;
	uint64_t before, after;
};

/* The first row is the system's, and each later one a cgroup's. */
static struct counter counters[1 + LIST_MAX][LIST_MAX];

/* Takes a known name, with :u and :D if wanted, or tracepoint=ID. */
static struct perf_event_attr parse_event(const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT };
	size_t length = strcspn(name, ":=");

	if (strncmp(name, "tracepoint=", length + 1) == 0) {
		attr.config = number(name + length + 1);
		return attr;
	}
	attr.exclude_kernel = attr.exclude_hv = strchr(name + length, 'u') != NULL;
	attr.pinned = strchr(name + length, 'D') != NULL;
	for (size_t i = 0; i < sizeof(known_events) / sizeof(known_events[0]); i++) {
		if (strncmp(known_events[i].name, name, length) != 0 ||
		    known_events[i].name[length])
			continue;
		attr.type = known_events[i].type;
		attr.config = known_events[i].config;
		return attr;
	}
	errx(2, "unknown event: %s", name);
}

static void counter_open(struct counter *counter, const char *name, int cgroup_fd)
{
	struct perf_event_attr attr = parse_event(name);
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (cgroup_fd >= 0 ? PERF_FLAG_PID_CGROUP : 0);
	long cpus = sysconf(_SC_NPROCESSORS_CONF);

	for (int cpu = 0; cpu < cpus && cpu < CPUS_MAX; cpu++) {
		int fd = (int)syscall(SYS_perf_event_open, &attr, cgroup_fd, cpu, -1, flags);

		if (fd >= 0)
			counter->fds[counter->cpus++] = fd;
		else if (errno != ENODEV)
			err(1, "cannot open %s on CPU %d", name, cpu);
	}
}

/* Raw counts. A pinned event that is off the PMU reads as nothing. */
static uint64_t counter_read(const struct counter *counter)
{
	uint64_t sum = 0, count;

	for (unsigned i = 0; i < counter->cpus; i++)
		if (read(counter->fds[i], &count, sizeof(count)) == sizeof(count))
			sum += count;
	return sum;
}

static size_t split(char *text, char *items[LIST_MAX])
{
	size_t count = 0;

	if (strcmp(text, "-") == 0)
		return 0;
	while (text) {
		if (count == LIST_MAX)
			errx(2, "a list has more than %d items", LIST_MAX);
		items[count++] = strsep(&text, ",");
	}
	return count;
}

static void read_row(struct counter *row, size_t event_count)
{
	for (size_t i = 0; i < event_count; i++) {
		row[i].before = row[i].after;
		row[i].after = counter_read(&row[i]);
	}
}

static void print_row(const struct counter *row, char **events, size_t event_count)
{
	putchar('{');
	for (size_t i = 0; i < event_count; i++)
		printf("%s\"%s\": %" PRIu64, i ? ", " : "", events[i],
		       row[i].after - row[i].before);
	putchar('}');
}

void run_oracle(char **arguments)
{
	char *events[LIST_MAX], *cgroups[LIST_MAX];
	size_t event_count = split(arguments[0], events), rows = 1 + split(arguments[1], cgroups);
	uint64_t start_ns;

	for (size_t row = 0; row < rows; row++) {
		int cgroup_fd = row ? open_cgroup(cgroups[row - 1]) : -1;

		for (size_t i = 0; i < event_count; i++)
			counter_open(&counters[row][i], events[i], cgroup_fd);
		read_row(counters[row], event_count);
	}
	read_row(counters[0], event_count);
	start_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	run_in_child(spawn(), arguments + 2);
	read_row(counters[0], event_count);

	printf("{\"elapsed_ns\": %" PRIu64 ", \"cpus\": %u, \"system\": ",
	       clock_ns(CLOCK_MONOTONIC_RAW) - start_ns, counters[0][0].cpus);
	print_row(counters[0], events, event_count);
	fputs(", \"cgroups\": [", stdout);
	for (size_t row = 1; row < rows; row++) {
		fputs(row > 1 ? ", " : "", stdout);
		read_row(counters[row], event_count);
		print_row(counters[row], events, event_count);
	}
	puts("]}");
}
