/* SPDX-License-Identifier: MIT */
/*
 * Turns the samples of one CPU into charges. No I/O.
 *
 * A sample holds a group's counters at a cgroup switch and names the outgoing cgroup, which owns
 * the *slice* since the sample before. An interval ends at a *cut*: a read() of the counters, which
 * names nobody. The owner of the slice up to the cut is learnt from what comes after it.
 */
#pragma once

#include "engine/ring/record.h"
#include "ledger/ledger.h"

/* Three values of one counter. */
struct marks {
	uint64_t counted; /* at the last cut that was settled */
	uint64_t charged; /* up to where owners have been found */
	uint64_t cut;	  /* at the cut being settled */
};

struct member {
	uint64_t id;
	size_t event; /* its index in the ledger */
	int fd;
	struct marks count;
};

/* A weighted majority vote on who had the CPU. At least `lead_ns` were the candidate's. */
struct vote {
	uint64_t candidate, lead_ns, total_ns;
	/* The group has voted for this cgroup's slice itself, ahead of the first group's sample. */
	uint64_t voted_for;
};

/* Events that are on the PMU together, behind a leader that samples them. */
struct group {
	uint64_t id; /* the leader's */
	int fd;
	struct marks switches; /* the leader's count; `charged` is that of the last sample */
	struct marks enabled_ns, running_ns;
	bool open;	   /* part of what lies before the cut has no owner yet */
	uint64_t whole_to; /* the position in the ring up to which its losses are dealt with */
	struct vote vote;
	size_t member_count;
	struct member members[EVENTS_MAX];
};

/* Each is counted as its record is released. */
struct sample_totals {
	uint64_t samples, loss_records, other_records;
	uint64_t lost;		/* as the loss records say */
	uint64_t unsampled;	/* switches that left no sample, though the ring had room */
	uint64_t switches;	/* by all leaders, up to the last cut */
	uint64_t spoilt_slices; /* by a loss; known before the kernel tells of that */
};

struct slicer {
	unsigned cpu;
	size_t event_count;
	/* The first has the software events. It is never multiplexed, so it sees every switch. */
	struct group *groups;
	size_t group_count;
	struct sample_totals *totals;
	void (*charge)(void *userdata, const struct charge *charge);
	void *userdata;

	uint64_t loss_position; /* records may be missing from just before here */
	uint64_t released_to;

	bool cutting;
	uint64_t cut_position; /* records from here on were written after the cut */
	uint64_t looked_to;    /* where slicer_look() goes on */
	bool keeping;	       /* it has met a sample that the next interval needs */
	uint64_t cut_owner;    /* who ran at the cut, once that is known */
};

/* Charges all the records, and leaves the cursor at its end. Not while cutting. */
void slicer_take(struct slicer *slicer, struct ring_cursor *cursor);

/*
 * The kernel tells of a loss only with the next record, which may be long in coming. So after each
 * release, say where the unread records had begun and where the head is. True if it may have been
 * full.
 */
bool slicer_note_fill(struct slicer *slicer, const struct ring_cursor *before, uint64_t head);

/* Sets a group's `cut` marks. Without a reading, it is cut at its last sample. */
void group_set_cut(struct group *group, const struct group_reading *reading);

/* After every group has its cut. `head` is the ring's head, taken after the last of them. */
void slicer_begin_cut(struct slicer *slicer, uint64_t head);

/*
 * Charges what the records hold from before the cut. The cursor starts at the first record that has
 * not been released, and is left at the first that must not be.
 */
void slicer_look(struct slicer *slicer, struct ring_cursor *cursor);

/* Whether all that lies before the cut has been charged. */
bool slicer_is_settled(const struct slicer *slicer);

/*
 * Charges the rest to `owner`, who was seen running after the cut with no switch but those looked
 * at, or else is OWNER_UNKNOWN. Writes what each event advanced by, from cut to cut.
 */
void slicer_end_cut(struct slicer *slicer, uint64_t owner, struct reading readings[EVENTS_MAX]);
