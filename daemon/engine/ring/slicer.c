/* SPDX-License-Identifier: MIT */
#include "engine/ring/slicer.h"

/*
 * A slice in which a group was off the PMU may hide switches. It still has one owner if all others
 * together had the CPU for less than this part of the time that the group counted.
 */
#define OTHERS_AT_MOST 50

/* Room for the largest sample and a record of loss. */
#define ROOM_NEEDED 2048

/* What a group's counters advanced by. */
struct slice {
	uint64_t enabled_ns, running_ns;
	bool counted;	  /* some count is not 0 */
	bool past_cut;	  /* the sample holds more, which is the next interval's */
	bool reaches_cut; /* no counter is short of the cut */
	struct reading readings[EVENTS_MAX];
};

static void vote_for(struct vote *vote, uint64_t owner, uint64_t time_ns)
{
	vote->total_ns += time_ns;
	if (owner == vote->candidate) {
		vote->lead_ns += time_ns;
	} else if (time_ns <= vote->lead_ns) {
		vote->lead_ns -= time_ns;
	} else {
		vote->candidate = owner;
		vote->lead_ns = time_ns - vote->lead_ns;
	}
}

/* The first group tells the others who runs, since they cannot see while they are off the PMU. */
static void tell_others(struct slicer *slicer, uint64_t owner, uint64_t time_ns)
{
	for (size_t i = 1; i < slicer->group_count; i++) {
		struct vote *vote = &slicer->groups[i].vote;

		if (owner == OWNER_UNKNOWN || owner != vote->voted_for)
			vote_for(vote, owner, time_ns);
		vote->voted_for = OWNER_UNKNOWN;
	}
}

static bool may_have_lost(const struct slicer *slicer, const struct group *group)
{
	return slicer->loss_position > group->whole_to;
}

/* The owner of a slice of one of the other groups, which ended while `last` ran. */
static uint64_t elect(const struct slicer *slicer, struct group *group, const struct slice *slice,
		      uint64_t last)
{
	struct vote vote = group->vote;

	group->vote = (struct vote){ .voted_for = last };
	if (slice->running_ns >= slice->enabled_ns)
		return last;
	if (may_have_lost(slicer, group))
		return OWNER_UNKNOWN;
	/* The samples of one switch come in any order, so the last slice may be still untold. */
	vote_for(&vote, last, count_since(slice->enabled_ns, vote.total_ns));
	if (vote.total_ns - vote.lead_ns > slice->running_ns / OTHERS_AT_MOST)
		return OWNER_UNKNOWN;
	return vote.candidate;
}

/*
 * Each counter is held to the cut by itself, because a read() from another CPU takes them one after
 * the other, and switches can come in between.
 */
static uint64_t advance(struct marks *marks, uint64_t value, bool cutting, struct slice *slice)
{
	uint64_t step;

	if (cutting) {
		slice->past_cut |= value > marks->cut;
		slice->reaches_cut &= MAX(value, marks->charged) >= marks->cut;
		value = MIN(value, marks->cut);
	}
	step = count_since(value, marks->charged);
	marks->charged += step;
	return step;
}

/* Advances the group to a sample, or without one to the cut. */
static void measure(const struct slicer *slicer, struct group *group,
		    const struct group_reading *sample, struct slice *slice)
{
	bool cutting = slicer->cutting;

	slice->counted = slice->past_cut = false;
	slice->reaches_cut = true;
	slice->enabled_ns = advance(&group->enabled_ns, sample ? sample->enabled_ns : UINT64_MAX,
				    cutting, slice);
	slice->running_ns = advance(&group->running_ns, sample ? sample->running_ns : UINT64_MAX,
				    cutting, slice);
	memset(slice->readings, 0, slicer->event_count * sizeof(struct reading));

	for (size_t i = 0; i < group->member_count; i++) {
		struct member *member = &group->members[i];
		const struct group_value *found =
			sample ? group_reading_find(sample, member->id, i + 1) : NULL;
		/* A sample from before the member joined has nothing for it. */
		uint64_t value = found ? found->count : sample ? 0 : UINT64_MAX;
		uint64_t count = advance(&member->count, value, cutting, slice);

		slice->counted |= count > 0;
		slice->readings[member->event] =
			(struct reading){ count, slice->enabled_ns, slice->running_ns };
	}
}

/* `last` ran at the end of the slice, or is OWNER_UNKNOWN if samples of it were lost. */
static void charge_slice(struct slicer *slicer, struct group *group, struct slice *slice,
			 uint64_t last)
{
	struct charge charge = { .cpu = slicer->cpu,
				 .cgroup_id = last,
				 .readings = slice->readings };

	if (group == slicer->groups) {
		charge.time_ns = slice->enabled_ns;
		tell_others(slicer, last, slice->enabled_ns);
	} else {
		charge.cgroup_id = elect(slicer, group, slice, last);
	}
	/* The unmeasured time is the cgroups', and the ledger scales their counts for it. */
	if (charge.cgroup_id == OWNER_UNKNOWN)
		for (size_t i = 0; i < group->member_count; i++)
			slice->readings[group->members[i].event].enabled_ns = slice->running_ns;
	if (slice->counted || slice->enabled_ns > 0)
		slicer->charge(slicer->userdata, &charge);
}

static void close_group(struct slicer *slicer, struct group *group, uint64_t owner)
{
	group->open = false;
	if (group == slicer->groups)
		slicer->cut_owner = owner;
}

static struct group *find_group(struct slicer *slicer, uint64_t id)
{
	for (size_t i = 0; i < slicer->group_count; i++)
		if (slicer->groups[i].id == id)
			return &slicer->groups[i];
	return NULL;
}

/*
 * Notes that the leader has counted `switches`, and says whether samples of them were lost. Some
 * kernels leave a switch unsampled without a loss; its slice then just runs on to the next sample.
 */
static bool skip_to(struct slicer *slicer, struct group *group, uint64_t switches)
{
	struct marks *marks = &group->switches;
	bool lost = switches > marks->charged && may_have_lost(slicer, group);

	if (lost)
		slicer->totals->spoilt_slices++;
	else
		slicer->totals->unsampled += count_since(
			slicer->cutting ? MIN(switches, marks->cut) : switches, marks->charged);
	marks->charged = MAX(marks->charged, switches);
	return lost;
}

static void take_sample(struct slicer *slicer, const struct group_reading *sample, uint64_t owner,
			uint64_t position)
{
	struct group *group = find_group(slicer, sample->values[0].id);
	uint64_t switches = sample->values[0].count;
	struct slice slice;

	if (!group)
		return;
	if (slicer->cutting && !group->open) {
		slicer->keeping = true;
		return;
	}
	if (skip_to(slicer, group, count_since(switches, 1)))
		owner = OWNER_UNKNOWN;
	group->switches.charged = MAX(group->switches.charged, switches);
	measure(slicer, group, sample, &slice);
	charge_slice(slicer, group, &slice, owner);
	if (slicer->cutting) {
		slicer->keeping |= slice.past_cut || switches > group->switches.cut;
		if (slice.reaches_cut)
			close_group(slicer, group, owner);
	}
	if (!slicer->keeping)
		group->whole_to = position;
}

static void charge_to_cut(struct slicer *slicer, struct group *group, uint64_t owner)
{
	struct slice slice;

	if (skip_to(slicer, group, group->switches.cut))
		owner = OWNER_UNKNOWN;
	measure(slicer, group, NULL, &slice);
	charge_slice(slicer, group, &slice, owner);
	close_group(slicer, group, owner);
}

/* The first switch after the cut names the owner also for groups that were not there to see it. */
static void charge_open_groups(struct slicer *slicer, uint64_t owner)
{
	for (size_t i = 0; i < slicer->group_count; i++)
		if (slicer->groups[i].open)
			charge_to_cut(slicer, &slicer->groups[i], owner);
}

static void take_record(struct slicer *slicer, const struct ring_record *record)
{
	struct sample_totals *totals = slicer->totals;
	const struct group_reading *sample;
	uint64_t owner, lost;

	if (ring_record_as_switch(record, &sample, &owner)) {
		take_sample(slicer, sample, owner, record->position);
		if (slicer->cutting && record->position >= slicer->cut_position)
			charge_open_groups(slicer, owner);
		totals->samples += !slicer->keeping;
	} else if (ring_record_as_loss(record, &lost)) {
		slicer->loss_position = MAX(slicer->loss_position, record->position + 1);
		totals->loss_records += !slicer->keeping;
		totals->lost += slicer->keeping ? 0 : lost;
	} else {
		totals->other_records += !slicer->keeping;
	}
}

void slicer_take(struct slicer *slicer, struct ring_cursor *cursor)
{
	struct ring_record record;

	while (ring_record_next(cursor, &record))
		take_record(slicer, &record);
}

bool slicer_note_fill(struct slicer *slicer, const struct ring_cursor *before, uint64_t head)
{
	if (head - before->position + ROOM_NEEDED <= before->ring_bytes)
		return false;
	/* During a cut the loss may lie on either side, so the doubt must outlast the cut. */
	slicer->loss_position = head + slicer->cutting;
	return true;
}

void group_set_cut(struct group *group, const struct group_reading *reading)
{
	group->switches.cut = reading ? reading->values[0].count : group->switches.charged;
	group->enabled_ns.cut = reading ? reading->enabled_ns : group->enabled_ns.charged;
	group->running_ns.cut = reading ? reading->running_ns : group->running_ns.charged;
	for (size_t i = 0; i < group->member_count; i++) {
		struct member *member = &group->members[i];
		const struct group_value *found =
			reading ? group_reading_find(reading, member->id, i + 1) : NULL;

		member->count.cut = found ? found->count : member->count.charged;
	}
	group->open = reading != NULL;
}

void slicer_begin_cut(struct slicer *slicer, uint64_t head)
{
	slicer->cutting = true;
	slicer->cut_position = head;
	slicer->cut_owner = OWNER_UNKNOWN;
}

bool slicer_is_settled(const struct slicer *slicer)
{
	for (size_t i = 0; i < slicer->group_count; i++)
		if (slicer->groups[i].open)
			return false;
	return true;
}

void slicer_look(struct slicer *slicer, struct ring_cursor *cursor)
{
	struct ring_cursor ahead = *cursor;
	struct ring_record record;

	if (slicer->keeping)
		ahead.position = slicer->looked_to;
	while (!slicer_is_settled(slicer) && ring_record_next(&ahead, &record)) {
		take_record(slicer, &record);
		if (!slicer->keeping)
			cursor->position = ahead.position;
	}
	slicer->looked_to = ahead.position;
	slicer->released_to = cursor->position;
}

static uint64_t settle(struct marks *marks)
{
	uint64_t step = count_since(marks->cut, marks->counted);

	marks->counted += step;
	return step;
}

static void settle_group(struct slicer *slicer, struct group *group, struct reading *readings)
{
	uint64_t enabled_ns = settle(&group->enabled_ns), running_ns = settle(&group->running_ns);

	for (size_t i = 0; i < group->member_count; i++)
		readings[group->members[i].event] =
			(struct reading){ settle(&group->members[i].count), enabled_ns,
					  running_ns };
	slicer->totals->switches += settle(&group->switches);
	/* Samples that were lost before the cut spoil no slice after it. */
	group->switches.charged = group->switches.counted;
	group->whole_to = slicer->released_to;
	group->vote = (struct vote){ 0 };
}

void slicer_end_cut(struct slicer *slicer, uint64_t owner, struct reading readings[EVENTS_MAX])
{
	charge_open_groups(slicer, owner);
	memset(readings, 0, slicer->event_count * sizeof(struct reading));
	for (size_t i = 0; i < slicer->group_count; i++)
		settle_group(slicer, &slicer->groups[i], readings);
	slicer->cutting = slicer->keeping = false;
}
