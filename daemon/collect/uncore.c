/* SPDX-License-Identifier: MIT */
/*
 * A PMU's cpumask names one CPU of each socket, or of whatever else it counts for. When that CPU
 * goes offline, the kernel moves the counter to another of the socket, and changes the mask. With
 * the last of them the counter dies, and its times stand still. Nothing says which socket a CPU of
 * the mask stands for, so counters are matched with the mask by their number.
 */
#include "collect/uncore.h"

#include "base/log.h"

struct uncore_counter {
	unsigned cpu; /* on which it was opened */
	int fd;	      /* -1 while its socket is missing */
	struct reading last;
};

struct uncore_box {
	const struct event_spec *spec;
	size_t event, part;
	struct uncore_counter *counters; /* one for each socket that has been seen */
	size_t count, capacity;
	bool failing; /* the log has said so */
};

#define counter_for_each(counter, box)                         \
	for (struct uncore_counter *counter = (box)->counters; \
	     counter && counter < (box)->counters + (box)->count; counter++)

static const struct perf_event_attr *attr_of(const struct uncore_box *box)
{
	return &box->spec->parts[box->part].attr;
}

static uint32_t type_of(const struct uncore_box *box)
{
	return attr_of(box)->type;
}

/* Other tables can give a name another meaning. */
static struct uncore_box *find_same(const struct uncore *uncore, const struct uncore_box *wanted)
{
	for (size_t i = 0; i < uncore->count; i++) {
		struct uncore_box *box = &uncore->boxes[i];

		if (box->part == wanted->part &&
		    memcmp(attr_of(box), attr_of(wanted), sizeof(struct perf_event_attr)) == 0 &&
		    streq(box->spec->event.name, wanted->spec->event.name))
			return box;
	}
	return NULL;
}

static struct uncore_counter *add_counter(struct uncore_box *box, unsigned cpu)
{
	if (!GROW(box->counters, box->capacity, box->count + 1))
		return NULL;
	box->counters[box->count] = (struct uncore_counter){ .cpu = cpu, .fd = -1 };
	return &box->counters[box->count++];
}

static int open_counter(const struct uncore_box *box, struct uncore_counter *counter, unsigned cpu,
			const struct opener *opener, struct error *error)
{
	struct counter_request request = {
		.role = COUNTER_EVENT,
		.spec = box->spec,
		.part = box->part,
		.cpu = cpu,
		.group_fd = -1,
		.cgroup_fd = -1,
	};
	int fd = counter_ask(opener, &request, error);

	if (fd >= 0)
		*counter = (struct uncore_counter){ .cpu = cpu, .fd = fd };
	return MIN(fd, 0);
}

static int open_box(struct uncore_box *box, const struct cpu_list *cpus,
		    const struct opener *opener, struct error *error)
{
	cpu_list_for_each(cpu, &box->spec->parts[box->part].cpus) {
		if (!cpu_list_has(cpus, cpu))
			continue;
		if (!add_counter(box, cpu))
			return error_no_memory(error);
		if (open_counter(box, &box->counters[box->count - 1], cpu, opener, error) < 0)
			return -EIO;
	}
	return 0;
}

static void warn_if_partial(const struct event_spec *spec, const struct cpu_list *cpus)
{
	for (size_t part = 0; part < spec->part_count; part++) {
		cpu_list_for_each(cpu, &spec->parts[part].cpus) {
			if (cpu_list_has(cpus, cpu))
				continue;
			log_warning("%s covers part of the machine: it is also counted through "
				    "CPU %u, which the cpus setting leaves out",
				    spec->event.name, cpu);
			return;
		}
	}
}

static int by_pmu(const void *a, const void *b)
{
	return COMPARE(type_of(a), type_of(b));
}

int uncore_open(struct uncore *uncore, const struct uncore *old, const struct event_specs *specs,
		const struct cpu_list *cpus, const struct opener *opener, struct error *error)
{
	int r = 0;

	for (size_t event = 0; event < specs->count; event++) {
		const struct event_spec *spec = &specs->specs[event];

		if (!spec->event.system_only || spec->event.unsupported[0])
			continue;
		warn_if_partial(spec, cpus);
		if (!GROW(uncore->boxes, uncore->capacity, uncore->count + spec->part_count))
			return error_no_memory(error);
		for (size_t part = 0; r == 0 && part < spec->part_count; part++) {
			struct uncore_box box = { .spec = spec, .event = event, .part = part };

			r = find_same(old, &box) ? 0 : open_box(&box, cpus, opener, error);
			uncore->boxes[uncore->count++] = box;
		}
		if (r < 0)
			return r;
	}
	if (uncore->count > 0)
		qsort(uncore->boxes, uncore->count, sizeof(struct uncore_box), by_pmu);
	return 0;
}

void uncore_inherit(struct uncore *uncore, struct uncore *old)
{
	for (size_t i = 0; i < uncore->count; i++) {
		struct uncore_box *box = &uncore->boxes[i], *earlier = find_same(old, box);

		if (!earlier)
			continue;
		SWAP(box->counters, earlier->counters);
		SWAP(box->count, earlier->count);
		SWAP(box->capacity, earlier->capacity);
	}
}

static void enter(struct ledger *ledger, const struct uncore_box *box, unsigned cpu,
		  struct reading reading)
{
	struct reading readings[EVENTS_MAX] = { 0 };

	readings[box->event] = reading;
	ledger_count(ledger, cpu, (struct reading){ 0 }, readings);
}

/* Only one whose time falls short is worth a second read. */
static bool has_died(const struct uncore_counter *counter, struct reading step, uint64_t elapsed_ns)
{
	struct reading now;

	return step.enabled_ns < elapsed_ns - elapsed_ns / 1024 &&
	       counter_read(counter->fd, &now) == 0 && now.enabled_ns == counter->last.enabled_ns;
}

/* The time for which it did not count is enabled all the same, so that the event is not exact. */
static struct reading read_step(const struct uncore_box *box, struct uncore_counter *counter,
				uint64_t elapsed_ns, struct cpu_list *died)
{
	struct reading now, step;

	if (counter->fd < 0 || counter_read(counter->fd, &now) < 0)
		return (struct reading){ .enabled_ns = elapsed_ns };
	now.count >>= box->spec->dropped_bits;
	step = reading_since(now, counter->last);
	counter->last = now;
	if (has_died(counter, step, elapsed_ns)) {
		step.enabled_ns = elapsed_ns;
		close_at(&counter->fd);
		cpu_list_put(died, counter->cpu, true);
	}
	return step;
}

static void log_losses(const struct cpu_list *cpus)
{
	cpu_list_for_each(cpu, cpus)
		log_warning("lost the uncore counters that were opened on CPU %u; their events are "
			    "estimates until that socket is back",
			    cpu);
}

void uncore_collect(struct uncore *uncore, struct ledger *ledger, uint64_t elapsed_ns)
{
	struct cpu_list died = { 0 };

	if (uncore->count == 0)
		return;
	for (struct uncore_box *box = uncore->boxes; box < uncore->boxes + uncore->count; box++)
		counter_for_each(counter, box)
			enter(ledger, box, counter->cpu,
			      read_step(box, counter, elapsed_ns, &died));
	log_losses(&died);
}

/* One look at the masks. */
struct survey {
	const struct opener *opener;
	struct ledger *ledger;
	uint64_t elapsed_ns;
	struct cpu_list mask; /* of the box at hand, less the CPUs that are not allowed */
	struct cpu_list closed, opened;
};

/*
 * Finds the CPUs of the mask on which no counter is open. Those that were opened on other CPUs have
 * moved. If that explains it all, they stay. Otherwise there is no telling where each has gone.
 */
static void find_uncovered(struct uncore_box *box, struct survey *survey,
			   struct cpu_list *uncovered)
{
	unsigned moved = 0, missing = 0;

	*uncovered = survey->mask;
	counter_for_each(counter, box) {
		if (counter->fd < 0)
			missing++;
		else if (cpu_list_has(&survey->mask, counter->cpu))
			cpu_list_put(uncovered, counter->cpu, false);
		else
			moved++;
	}
	if (missing == 0 && moved == cpu_list_count(uncovered)) {
		*uncovered = (struct cpu_list){ 0 };
		return;
	}
	counter_for_each(counter, box) {
		if (counter->fd < 0 || cpu_list_has(&survey->mask, counter->cpu))
			continue;
		close_at(&counter->fd);
		cpu_list_put(&survey->closed, counter->cpu, cpu_list_count(uncovered) == 0);
	}
}

static void cover(struct uncore_box *box, struct survey *survey)
{
	struct cpu_list uncovered;
	struct error error;
	size_t next = 0;

	find_uncovered(box, survey, &uncovered);
	cpu_list_for_each(cpu, &uncovered) {
		int r;

		while (next < box->count && box->counters[next].fd >= 0)
			next++;
		/* One that is new may have been online since the last look. */
		if (next == box->count)
			enter(survey->ledger, box, cpu,
			      (struct reading){ .enabled_ns = survey->elapsed_ns });
		if (next == box->count && !add_counter(box, cpu))
			continue;
		r = open_counter(box, &box->counters[next++], cpu, survey->opener, &error);
		if (r == 0)
			cpu_list_put(&survey->opened, cpu, true);
		else if (r != -ENODEV && !box->failing)
			log_error("%s", error.text);
		box->failing = r < 0 && r != -ENODEV;
	}
}

void uncore_follow_hotplug(struct uncore *uncore, const struct cpu_list *allowed,
			   const struct opener *opener, struct ledger *ledger, uint64_t elapsed_ns)
{
	struct survey survey = { .opener = opener, .ledger = ledger, .elapsed_ns = elapsed_ns };
	int r = 0;

	if (uncore->count == 0)
		return;
	for (struct uncore_box *box = uncore->boxes; box < uncore->boxes + uncore->count; box++) {
		if (box == uncore->boxes || type_of(box) != type_of(box - 1))
			r = masks_read(&uncore->masks, &box->spec->parts[box->part], &survey.mask);
		if (r < 0)
			continue;
		cpu_list_intersect(&survey.mask, allowed);
		cover(box, &survey);
	}
	log_losses(&survey.closed);
	cpu_list_for_each(cpu, &survey.opened)
		log_info("counting uncore events on CPU %u", cpu);
}

void uncore_close_at(struct uncore *uncore)
{
	for (size_t i = 0; i < uncore->count; i++) {
		counter_for_each(counter, &uncore->boxes[i])
			close_at(&counter->fd);
		free(uncore->boxes[i].counters);
	}
	free(uncore->boxes);
	masks_clear_at(&uncore->masks);
	*uncore = (struct uncore){ 0 };
}
