/* SPDX-License-Identifier: MIT */
#include "engine/ring/cpu.h"

#include <sys/ioctl.h>

#include "engine/ring/groups.h"
#include "engine/stopwatch.h"

/* Some hundreds of paths. With the default ring_size, all stays within perf_event_mlock_kb. */
#define NAMES_RING_BYTES (64 << 10)
#define PROBE_RING_BYTES 4096

/* The reader is woken when one part in this many is full; the rest is its time to come. */
#define WAKE_AT_PART 4

struct ring_cpu {
	struct ring_common *common;
	const struct event_specs *specs;
	struct slicer slicer;
	struct stopwatch clock;
	int probe_fd, names_fd;
	/* One ring for each kind of record, so that the kernel's count of losses is by kind too. */
	struct buffer samples, probes, names;
	uint64_t samples_mark, probes_mark;

	uint64_t unread; /* a bit for each event whose group could not be read at the cut */
	bool probing, dead;
};

static void charge_ledger(void *ledger, const struct charge *charge)
{
	ledger_charge(ledger, charge);
}

/* Maps the ring of an event that is open, or passes on the negative errno that `fd` is. */
static int map_and_watch(const struct ring_common *common, struct buffer *buffer, int fd,
			 size_t bytes, struct error *error)
{
	int r = fd < 0 ? fd : buffer_map(buffer, fd, bytes, error);

	if (r < 0)
		return r;
	r = sd_event_add_io(common->context->loop, &buffer->source, fd, EPOLLIN, common->on_filling,
			    common->userdata);
	return r < 0 ? error_set(error, r, "cannot wait on a ring: %s", strerror(-r)) : 0;
}

static int open_own_events(struct ring_cpu *cpu, unsigned number, struct error *error)
{
	const struct opener *opener = &cpu->common->context->opener;
	size_t bytes = cpu->common->context->ring_bytes;
	int r = groups_open(&cpu->slicer, opener, bytes / WAKE_AT_PART, error);

	r = map_and_watch(cpu->common, &cpu->samples, r ?: cpu->slicer.groups[0].fd, bytes, error);
	if (r < 0)
		return r;
	cpu->names_fd = counter_ask_own(opener, COUNTER_RING_NAMES, number,
					NAMES_RING_BYTES / WAKE_AT_PART, error);
	r = map_and_watch(cpu->common, &cpu->names, cpu->names_fd, NAMES_RING_BYTES, error);
	if (r < 0)
		return r;
	cpu->clock.fd = counter_ask_own(opener, COUNTER_CLOCK, number, 0, error);
	if (cpu->clock.fd < 0)
		return cpu->clock.fd;
	cpu->probe_fd = counter_ask_own(opener, COUNTER_RING_PROBE, number, 0, error);
	if (cpu->probe_fd < 0)
		return cpu->probe_fd;
	return buffer_map(&cpu->probes, cpu->probe_fd, PROBE_RING_BYTES, error);
}

int ring_cpu_new(struct ring_common *common, unsigned number, struct ring_cpu **result,
		 struct error *error)
{
	CLEANUP(ring_cpu_free) struct ring_cpu *cpu = malloc(sizeof(*cpu));
	int r;

	if (!cpu)
		return error_no_memory(error);
	*cpu = (struct ring_cpu){
		.common = common,
		.slicer = { .cpu = number,
			    .totals = &common->totals,
			    .charge = charge_ledger,
			    .userdata = common->context->ledger },
		.clock.fd = -1,
		.probe_fd = -1,
		.names_fd = -1,
	};
	r = open_own_events(cpu, number, error);
	if (r == 0)
		*result = TAKE(cpu);
	return r;
}

void ring_cpu_free(struct ring_cpu *cpu)
{
	if (!cpu)
		return;
	buffer_unmap(&cpu->samples);
	buffer_unmap(&cpu->probes);
	buffer_unmap(&cpu->names);
	groups_close(&cpu->slicer);
	close_at(&cpu->clock.fd);
	close_at(&cpu->probe_fd);
	close_at(&cpu->names_fd);
	free(cpu);
}

int ring_cpu_count(struct ring_cpu *cpu, const struct event_specs *specs, struct error *error)
{
	int r = groups_update(&cpu->slicer, cpu->specs, specs, &cpu->common->context->opener,
			      error);

	/* The clock has been running while the groups were put together. */
	if (!cpu->specs)
		stopwatch_lap(&cpu->clock);
	stopwatch_resume(&cpu->clock);
	cpu->specs = specs;
	return r;
}

/* The probe's first: it may only be believed after every switch that came before it. */
void ring_cpu_mark(struct ring_cpu *cpu)
{
	cpu->probes_mark = buffer_head(&cpu->probes);
	cpu->samples_mark = buffer_head(&cpu->samples);
}

void ring_cpu_take_names(struct ring_cpu *cpu, struct names *names)
{
	struct ring_cursor cursor =
		buffer_records(&cpu->names, buffer_head(&cpu->names), cpu->common->spare);

	names_take(names, &cursor);
	buffer_release(&cpu->names, cursor.position);
}

/* Hands the samples up to the mark to `take`. True if the ring may have been full. */
static bool read_samples(struct ring_cpu *cpu,
			 void (*take)(struct slicer *slicer, struct ring_cursor *cursor))
{
	const struct ring_cursor before =
		buffer_records(&cpu->samples, cpu->samples_mark, cpu->common->spare);
	struct ring_cursor cursor = before;

	take(&cpu->slicer, &cursor);
	buffer_release(&cpu->samples, cursor.position);
	return slicer_note_fill(&cpu->slicer, &before, buffer_head(&cpu->samples));
}

void ring_cpu_take_samples(struct ring_cpu *cpu)
{
	read_samples(cpu, slicer_take);
}

void ring_cpu_cut(struct ring_cpu *cpu)
{
	stopwatch_lap(&cpu->clock);
	cpu->unread = 0;
	for (size_t i = 0; i < cpu->slicer.group_count; i++) {
		struct group *group = &cpu->slicer.groups[i];

		if (!group_cut(group))
			for (size_t j = 0; j < group->member_count; j++)
				cpu->unread |= UINT64_C(1) << group->members[j].event;
	}
	slicer_begin_cut(&cpu->slicer, buffer_head(&cpu->samples));
	stopwatch_resume(&cpu->clock);
}

/* Returns the cgroup that the first of them saw, or OWNER_UNKNOWN if there are none. */
static uint64_t take_probes(struct ring_cpu *cpu, uint64_t head)
{
	struct ring_cursor cursor = buffer_records(&cpu->probes, head, cpu->common->spare);
	uint64_t first = OWNER_UNKNOWN, seen;
	struct ring_record record;

	while (ring_record_next(&cursor, &record)) {
		if (!ring_record_as_probe(&record, &seen))
			continue;
		cpu->common->probes++;
		first = first ?: seen;
	}
	buffer_release(&cpu->probes, head);
	return first;
}

/* A new period restarts the timer, and unlike enabling it does not disturb the other counters. */
static void set_probing(struct ring_cpu *cpu, bool on)
{
	uint64_t period_ns = on ? PROBE_PERIOD_NS : RING_PROBE_NEVER_NS;

	if (cpu->probing == on)
		return;
	if (on)
		take_probes(cpu, buffer_head(&cpu->probes));
	if (ioctl(cpu->probe_fd, PERF_EVENT_IOC_PERIOD, &period_ns) == 0)
		cpu->probing = on;
}

static void end_cut(struct ring_cpu *cpu, uint64_t owner)
{
	const struct engine_context *context = cpu->common->context;
	struct reading readings[EVENTS_MAX], clock;

	set_probing(cpu, false);
	slicer_end_cut(&cpu->slicer, owner, readings);
	for (size_t i = 0; i < cpu->slicer.event_count; i++)
		if (cpu->unread >> i & 1)
			readings[i].enabled_ns =
				MAX(readings[i].enabled_ns, cpu->clock.lap.counted_ns);
	clock = lap_result(stopwatch_shown_lap(&cpu->clock, cpu->specs, readings), cpu->dead,
			   readings, cpu->slicer.event_count);
	ledger_count(context->ledger, cpu->slicer.cpu, clock, readings);
	tree_hold(context->tree, cpu->slicer.cut_owner);
	cpu->common->blind_cuts += cpu->slicer.cut_owner == OWNER_UNKNOWN;
}

bool ring_cpu_settle(struct ring_cpu *cpu, enum patience patience)
{
	uint64_t owner = OWNER_UNKNOWN;
	bool crowded, settled;

	if (!cpu->slicer.cutting)
		return true;
	crowded = read_samples(cpu, slicer_look);
	/* A full ring may have dropped a switch since the cut, and a probe proves nothing then. */
	if (cpu->probing && !crowded)
		owner = take_probes(cpu, cpu->probes_mark);
	settled = owner != OWNER_UNKNOWN || slicer_is_settled(&cpu->slicer);
	/* One that was dead all along has nothing to settle; one that died since gets no probe. */
	if (cpu->clock.lap.counted_ns == 0 || (!settled && patience != PATIENCE_FRESH))
		cpu->dead = stopwatch_has_stopped(&cpu->clock, cpu->slicer.cpu);

	if (settled || crowded || cpu->dead || patience == PATIENCE_OUT) {
		end_cut(cpu, owner);
		return true;
	}
	set_probing(cpu, true);
	return false;
}

bool ring_cpu_is_dead(const struct ring_cpu *cpu)
{
	return cpu->dead;
}
