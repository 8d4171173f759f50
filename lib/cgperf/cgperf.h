/* SPDX-License-Identifier: MIT */
/*
 * libcgperf reads counts from cgperfd. See libcgperf(3).
 *
 * - A call that can fail returns a negative errno, and then leaves its outputs alone.
 * - A pointer to const lives as long as the handle that it came from.
 * - A function that takes an index returns NULL past the end.
 * - Each `_free` accepts NULL.
 * - Replies never change, so threads may share them. A client, with its streams and requests,
 *   is for one thread at a time.
 */
#ifndef CGPERF_H
#define CGPERF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CGPERF_DEFAULT_SOCKET "/run/cgperf/cgperf.sock"
#define CGPERF_DEFAULT_TIMEOUT_MS 10000
#define CGPERF_DOCUMENT_MAX (256 * 1024 * 1024) /* bytes in one reply, or one line of a stream */

/* Why a call failed and what to do, as printable UTF-8. Any `error` argument may be NULL. */
struct cgperf_error {
	char text[1024];
};

struct cgperf_client;
struct cgperf_event;
struct cgperf_process;
struct cgperf_processes;
struct cgperf_request;
struct cgperf_row;
struct cgperf_snapshot;
struct cgperf_status;
struct cgperf_stream;
struct cgperf_wait;
struct cgperf_waits;

/* Clients. Making one does not connect. It must outlive its streams and requests. */

/* A NULL path stands for $CGPERF_SOCKET, or else CGPERF_DEFAULT_SOCKET. */
int cgperf_client_new(const char *socket_path, struct cgperf_client **client,
		      struct cgperf_error *error);
/* "HOST:PORT", or an http or https URL, to which the routes are appended. */
int cgperf_client_new_url(const char *url, struct cgperf_client **client,
			  struct cgperf_error *error);
void cgperf_client_free(struct cgperf_client *client);

/* How long an answer may take, beyond any time that the request itself asks to wait. */
void cgperf_client_set_timeout(struct cgperf_client *client, unsigned timeout_ms);

/*
 * Requests. `query` is NULL, or a list of "name=value" that ends with NULL, such as
 * { "cgroup=/system.slice", "depth=1", NULL }. The library does the URL encoding.
 */

int cgperf_get_snapshot(struct cgperf_client *client, const char *const *query,
			struct cgperf_snapshot **snapshot, struct cgperf_error *error);
int cgperf_get_status(struct cgperf_client *client, struct cgperf_status **status,
		      struct cgperf_error *error);
int cgperf_get_processes(struct cgperf_client *client, const char *const *query,
			 struct cgperf_processes **processes, struct cgperf_error *error);
/* -EOPNOTSUPP if the event cpu-wait was not counted for that time. */
int cgperf_get_waits(struct cgperf_client *client, const char *const *query,
		     struct cgperf_waits **waits, struct cgperf_error *error);

/* Any route that answers with one JSON object. Release the text with free(). */
int cgperf_get_json(struct cgperf_client *client, const char *route, const char *const *query,
		    char **json, struct cgperf_error *error);

/* cgperf_get_processes() in two steps, for callers with other work to do during `duration`. */
int cgperf_request_processes(struct cgperf_client *client, const char *const *query,
			     struct cgperf_request **request, struct cgperf_error *error);
/* -EAGAIN if `wait_ms` passes first; a negative `wait_ms` leaves it to the client's timeout. */
int cgperf_request_wait(struct cgperf_request *request, int wait_ms,
			struct cgperf_processes **processes, struct cgperf_error *error);
void cgperf_request_free(struct cgperf_request *request);

/* Streams. They connect in cgperf_stream_next(). */

/* The intervals in memory, or those that "since", "from" and "to" choose, merged by "step". */
int cgperf_open_history(struct cgperf_client *client, const char *const *query,
			struct cgperf_stream **stream, struct cgperf_error *error);
/* Each interval as it ends, after the kept ones if "since" or "from" is given. It has no end. */
int cgperf_open_stream(struct cgperf_client *client, const char *const *query,
		       struct cgperf_stream **stream, struct cgperf_error *error);

/*
 * Returns 1 with a snapshot, 0 at the end of a history, or -EAGAIN if `wait_ms` passes first. With
 * a negative `wait_ms` it waits for as long as the daemon shows signs of life.
 *
 * -ENOTCONN means that a live stream has lost the daemon. Call again to resume: after the last
 * snapshot given or, if the daemon has restarted, from its first. A stream that was opened with
 * "from" also gets what the archive has of the time between.
 */
int cgperf_stream_next(struct cgperf_stream *stream, int wait_ms, struct cgperf_snapshot **snapshot,
		       struct cgperf_error *error);
void cgperf_stream_free(struct cgperf_stream *stream);

/* Snapshots. */

/* Reads one document, such as a line of a recording. Fields that it does not know are skipped. */
int cgperf_snapshot_parse(const char *json, size_t length, struct cgperf_snapshot **snapshot,
			  struct cgperf_error *error);
void cgperf_snapshot_free(struct cgperf_snapshot *snapshot);

const char *cgperf_snapshot_json(const struct cgperf_snapshot *snapshot);
const char *cgperf_snapshot_host(const struct cgperf_snapshot *snapshot);
const char *cgperf_snapshot_instance(const struct cgperf_snapshot *snapshot);
const char *cgperf_snapshot_engine(const struct cgperf_snapshot *snapshot);
uint64_t cgperf_snapshot_seq(const struct cgperf_snapshot *snapshot);
/* Below `seq` if intervals were merged; otherwise equal to it. */
uint64_t cgperf_snapshot_first_seq(const struct cgperf_snapshot *snapshot);
/* How many intervals before this one were asked for but no longer kept. */
uint64_t cgperf_snapshot_missed(const struct cgperf_snapshot *snapshot);
/* In a stream or history, the "cgroup=" paths that have no row in this interval. */
const char *cgperf_snapshot_unmatched(const struct cgperf_snapshot *snapshot, size_t index);
bool cgperf_snapshot_partial(const struct cgperf_snapshot *snapshot);
/* The interval's end, in seconds since the epoch. */
double cgperf_snapshot_time(const struct cgperf_snapshot *snapshot);
uint64_t cgperf_snapshot_interval_ns(const struct cgperf_snapshot *snapshot);
/* How much of the span asked for has no record. Each line of a history has its own share. */
uint64_t cgperf_snapshot_missing_ns(const struct cgperf_snapshot *snapshot);
/* The length of the summaries that were used, to which the ends are rounded; 0 if none was. */
uint64_t cgperf_snapshot_resolution_ns(const struct cgperf_snapshot *snapshot);
/*
 * 0 for one unbroken run of intervals. Otherwise, as across a restart, where the first of them
 * starts; the instance, the sequence numbers and the totals are then of the last run.
 */
double cgperf_snapshot_start_time(const struct cgperf_snapshot *snapshot);
unsigned cgperf_snapshot_cpus(const struct cgperf_snapshot *snapshot);
double cgperf_snapshot_skew(const struct cgperf_snapshot *snapshot);
uint64_t cgperf_snapshot_gap_ns(const struct cgperf_snapshot *snapshot);

const struct cgperf_event *cgperf_snapshot_event(const struct cgperf_snapshot *snapshot,
						 size_t index);
const struct cgperf_event *cgperf_snapshot_find_event(const struct cgperf_snapshot *snapshot,
						      const char *key);
/* The names of the metrics that the events allow, even if no row has one in this interval. */
const char *cgperf_snapshot_metric(const struct cgperf_snapshot *snapshot, size_t index);

/* Never NULL. Where the engine cannot tell idle time apart, that row has no counts. */
const struct cgperf_row *cgperf_snapshot_system(const struct cgperf_snapshot *snapshot);
const struct cgperf_row *cgperf_snapshot_idle(const struct cgperf_snapshot *snapshot);
const struct cgperf_row *cgperf_snapshot_unattributed(const struct cgperf_snapshot *snapshot);

size_t cgperf_snapshot_row_count(const struct cgperf_snapshot *snapshot);
const struct cgperf_row *cgperf_snapshot_row(const struct cgperf_snapshot *snapshot, size_t index);
/* Of several rows with that path, the one that is not removed, or else the last. */
const struct cgperf_row *cgperf_snapshot_find_row(const struct cgperf_snapshot *snapshot,
						  const char *cgroup);

/*
 * With "group_by=NAME,...", a snapshot has groups and no rows. A group reads as a row with no
 * path. It has those labels, where they apply, and its CGPERF_DELTA is its cgroups' CGPERF_SELF.
 */
const char *cgperf_snapshot_group_by(const struct cgperf_snapshot *snapshot, size_t index);
size_t cgperf_snapshot_group_count(const struct cgperf_snapshot *snapshot);
const struct cgperf_row *cgperf_snapshot_group(const struct cgperf_snapshot *snapshot,
					       size_t index);

/* Events. */

enum cgperf_event_status {
	CGPERF_EXACT,
	CGPERF_SCALED,	/* multiplexed: its counts are estimates */
	CGPERF_STARVED, /* no counts for this time: it got no counter, or was "uncounted" */
	CGPERF_UNSUPPORTED,
	CGPERF_UNKNOWN_STATUS, /* from a newer daemon: do not take its counts for exact */
};

const char *cgperf_event_key(const struct cgperf_event *event);
const char *cgperf_event_name(const struct cgperf_event *event);
/* A count times the scale is in the unit, which is "" for plain counts. */
const char *cgperf_event_unit(const struct cgperf_event *event);
double cgperf_event_scale(const struct cgperf_event *event);
enum cgperf_event_status cgperf_event_status(const struct cgperf_event *event);
/* The daemon's own word for that, such as "exact" or "uncounted". */
const char *cgperf_event_status_name(const struct cgperf_event *event);
/* Why it was not counted, or "". */
const char *cgperf_event_reason(const struct cgperf_event *event);
/* What it means on that machine, such as which cache it is of, or "". Only a status has notes. */
const char *cgperf_event_note(const struct cgperf_event *event);
/* The fraction of the time that it counted. */
double cgperf_event_running(const struct cgperf_event *event);
bool cgperf_event_system_only(const struct cgperf_event *event);

/* Rows. */

enum cgperf_count {
	CGPERF_DELTA, /* in the interval, descendants included */
	CGPERF_SELF,  /* in the interval, by the cgroup's own tasks */
	CGPERF_TOTAL, /* since the cgroup was first seen */
	/* With "raw=1", what CGPERF_DELTA and CGPERF_SELF were scaled from. */
	CGPERF_RAW_COUNT,
	CGPERF_RAW_ENABLED_NS,
	CGPERF_RAW_RUNNING_NS,
	CGPERF_SELF_RAW_COUNT,
	CGPERF_SELF_RAW_ENABLED_NS,
	CGPERF_SELF_RAW_RUNNING_NS,
};

/* Both fail with -ENODATA for what was not measured, and -ENOENT for a name not in the reply. */
int cgperf_row_count(const struct cgperf_row *row, enum cgperf_count kind, const char *key,
		     uint64_t *count);
int cgperf_row_metric(const struct cgperf_row *row, const char *name, double *value);
/* The same for a cgroup's CGPERF_SELF, where cgperf_row_metric() is of its CGPERF_DELTA. */
int cgperf_row_self_metric(const struct cgperf_row *row, const char *name, double *value);
/* The keys of the reply's events. */
const char *cgperf_row_key(const struct cgperf_row *row, size_t index);

/* The path, with %XX for unprintable bytes and `%`. It is "" if the row is not a cgroup's. */
const char *cgperf_row_cgroup(const struct cgperf_row *row);
uint64_t cgperf_row_id(const struct cgperf_row *row);
bool cgperf_row_removed(const struct cgperf_row *row);
/* How many untracked descendants are charged to its CGPERF_SELF. */
uint64_t cgperf_row_folded(const struct cgperf_row *row);
/* With "top": "depth" left out its descendants, so it was ranked by its CGPERF_DELTA. */
bool cgperf_row_cut_off(const struct cgperf_row *row);
/* NULL if the label does not apply. */
const char *cgperf_row_label(const struct cgperf_row *row, const char *name);
const char *cgperf_row_label_name(const struct cgperf_row *row, size_t index);
/* With "per_cpu=1": its CGPERF_DELTA and CGPERF_SELF on each CPU where it ran, and that CPU. */
const struct cgperf_row *cgperf_row_per_cpu(const struct cgperf_row *row, size_t index,
					    unsigned *cpu);

/* Processes: those that live now or, with a choice of intervals, the busiest then. */

int cgperf_processes_parse(const char *json, size_t length, struct cgperf_processes **processes,
			   struct cgperf_error *error);
void cgperf_processes_free(struct cgperf_processes *processes);

const char *cgperf_processes_json(const struct cgperf_processes *processes);
size_t cgperf_processes_count(const struct cgperf_processes *processes);
const struct cgperf_process *cgperf_processes_at(const struct cgperf_processes *processes,
						 size_t index);
/* The intervals that they are of, as a snapshot with no rows. NULL if no time was chosen. */
const struct cgperf_snapshot *cgperf_processes_heading(const struct cgperf_processes *processes);
/* Without "duration" or a time, this is 0, and there are no events or counts. */
uint64_t cgperf_processes_duration_ns(const struct cgperf_processes *processes);
const struct cgperf_event *cgperf_processes_event(const struct cgperf_processes *processes,
						  size_t index);
/* For a time: the CGPERF_DELTA of all the processes that are not listed. */
const struct cgperf_row *cgperf_processes_rest(const struct cgperf_processes *processes);
/* The CGPERF_DELTA that those of the processes and of the rest add up to. */
const struct cgperf_row *cgperf_processes_subtree(const struct cgperf_processes *processes);

int cgperf_process_pid(const struct cgperf_process *process);
int cgperf_process_ppid(const struct cgperf_process *process);
const char *cgperf_process_comm(const struct cgperf_process *process);
/* 0 for a time: the history does not keep it. */
unsigned cgperf_process_threads(const struct cgperf_process *process);
bool cgperf_process_exited(const struct cgperf_process *process);
/* It stands for the small processes of one name in one cgroup. Its pid and ppid are 0. */
bool cgperf_process_gathered(const struct cgperf_process *process);
/* How many of the processes that it stands for have exited. */
uint64_t cgperf_process_exits(const struct cgperf_process *process);
/* Its cgroup's path, for a time also its labels, and its own CGPERF_DELTA. */
const struct cgperf_row *cgperf_process_row(const struct cgperf_process *process);

/* Waits: for how long each cgroup's own tasks waited for a CPU, and who held it. Largest first. */

int cgperf_waits_parse(const char *json, size_t length, struct cgperf_waits **waits,
		       struct cgperf_error *error);
void cgperf_waits_free(struct cgperf_waits *waits);

const char *cgperf_waits_json(const struct cgperf_waits *waits);
/* The intervals that they are of, as a snapshot with no rows. */
const struct cgperf_snapshot *cgperf_waits_heading(const struct cgperf_waits *waits);
size_t cgperf_waits_count(const struct cgperf_waits *waits);
const struct cgperf_wait *cgperf_waits_at(const struct cgperf_waits *waits, size_t index);

/* The path of the cgroup that waited, or "" for a group. */
const char *cgperf_wait_cgroup(const struct cgperf_wait *wait);
/* Who held the CPU: a path, which starts with "/"; "" for a group; "idle", "other" or "unknown". */
const char *cgperf_wait_behind(const struct cgperf_wait *wait);
/* Each side as a row with labels and no counts. The holder is NULL for those three words. */
const struct cgperf_row *cgperf_wait_waiter(const struct cgperf_wait *wait);
const struct cgperf_row *cgperf_wait_holder(const struct cgperf_wait *wait);
uint64_t cgperf_wait_ns(const struct cgperf_wait *wait);

/* The daemon's status, as a list of fields with names such as "engine" and "ticks.late". */

int cgperf_status_parse(const char *json, size_t length, struct cgperf_status **status,
			struct cgperf_error *error);
void cgperf_status_free(struct cgperf_status *status);

const char *cgperf_status_json(const struct cgperf_status *status);
const char *cgperf_status_field(const struct cgperf_status *status, size_t index);
/* A field as text, numbers included, or NULL. */
const char *cgperf_status_text(const struct cgperf_status *status, const char *field);
/* -ENOENT if there is no such field, or it is not a whole number. */
int cgperf_status_number(const struct cgperf_status *status, const char *field, uint64_t *number);
const struct cgperf_event *cgperf_status_event(const struct cgperf_status *status, size_t index);
const char *cgperf_status_warning(const struct cgperf_status *status, size_t index);

#ifdef __cplusplus
}
#endif

#endif
