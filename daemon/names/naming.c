/* SPDX-License-Identifier: MIT */
#include "names/naming.h"

#include <ctype.h>
#include <sys/socket.h>

#include "base/log.h"
#include "base/timer.h"
#include "common/number.h"
#include "names/lookups.h"

/*
 * New cgroups are heard of at a tick, when their files may be gone. So there is a quick sweep each
 * second, shortly before the default tick, unless ticks are that frequent and no runtime is known.
 */
#define QUICK_PERIOD_NS NS_PER_S
#define QUICK_LEAD_NS (100 * NS_PER_MS)

/* A new id starts thorough sweeps, at doubling distances for as long as any id waits. */
#define RETRY_MIN_NS (25 * NS_PER_MS)
#define RETRY_MAX_NS (4 * NS_PER_S)
#define THOROUGH_PERIOD_NS (60 * NS_PER_S)

/* After a sweep comes a pause of this many times its CPU time, within bounds. */
#define PAUSE_FACTOR 100
#define PAUSE_MIN_NS (20 * NS_PER_MS)
#define PAUSE_MAX_NS (500 * NS_PER_MS)

/* A reader that is silent for this long during a sweep is replaced. */
#define PATIENCE_NS (2 * NS_PER_S)

/* How long names are kept for a cgroup that outlasts its files, or is heard of late. */
#define LINGER_NS (10 * NS_PER_S)

#define REPORTS_PER_TURN 64

/* Every id has so many hex digits in a row. Other cgroups need no labels worked out. */
#define ID_DIGITS_MIN 12

struct naming {
	sd_event *loop;
	struct helper *helper;
	struct history *history;
	struct lookup_table table;

	sd_event_source *reader, *timer; /* the first owns the socket, and is NULL with none */
	bool sweeping, long_interval;
	uint64_t pause_ends_ns, thorough_at_ns, retry_ns;

	struct sweep_summary sum; /* of all sweeps; `directories` is of the last */
	uint64_t sweeps, restarts;
};

static void schedule(struct naming *naming)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC), due_ns = UINT64_MAX;

	if (naming->sweeping)
		return;
	if (naming->long_interval || naming->sum.directories)
		due_ns = now + QUICK_PERIOD_NS -
			 (now_ns(CLOCK_REALTIME) + QUICK_LEAD_NS) % QUICK_PERIOD_NS;
	if (naming->retry_ns)
		due_ns = MIN(due_ns, naming->thorough_at_ns);
	if (due_ns == UINT64_MAX)
		sd_event_source_set_enabled(naming->timer, SD_EVENT_OFF);
	else
		timer_set(naming->timer, MAX(due_ns, naming->pause_ends_ns));
}

static void end_sweep(struct naming *naming, uint64_t pause_ns)
{
	naming->sweeping = false;
	naming->pause_ends_ns = now_ns(CLOCK_MONOTONIC) + pause_ns;
	schedule(naming);
}

static void lose_reader(struct naming *naming, const char *why)
{
	log_warning("the reader of containers' names %s; another will start", why);
	naming->reader = sd_event_source_disable_unref(naming->reader);
	naming->restarts++;
	lookups_restart(&naming->table, now_ns(CLOCK_MONOTONIC));
	end_sweep(naming, PAUSE_MAX_NS);
}

static void take_summary(struct naming *naming, const struct sweep_summary *summary)
{
	naming->sweeps++;
	naming->sum.directories = summary->directories;
	naming->sum.files += summary->files;
	naming->sum.bad_files += summary->bad_files;
	naming->sum.cpu_ns += summary->cpu_ns;
	/* A sweep that is due at once is for an id that came during this one. */
	if (naming->retry_ns && naming->thorough_at_ns && !naming->table.waiting) {
		naming->thorough_at_ns = now_ns(CLOCK_MONOTONIC) + THOROUGH_PERIOD_NS;
		naming->retry_ns = 0;
	}
	end_sweep(naming, MIN(MAX(PAUSE_FACTOR * summary->cpu_ns, PAUSE_MIN_NS), PAUSE_MAX_NS));
}

static int on_reports(UNUSED sd_event_source *source, int fd, UNUSED uint32_t events,
		      void *userdata)
{
	struct naming *naming = userdata;
	uint64_t now = now_ns(CLOCK_MONOTONIC);
	struct name_report report;

	if (naming->sweeping)
		timer_set(naming->timer, now + PATIENCE_NS);
	for (size_t i = 0; i < REPORTS_PER_TURN; i++) {
		ssize_t size = recv(fd, &report, sizeof(report), MSG_DONTWAIT);

		if (size < 0 && errno == EAGAIN)
			break;
		if (size != sizeof(report)) {
			lose_reader(naming, "has ended");
			break;
		}
		if (report.kind == REPORT_DONE)
			take_summary(naming, &report.summary);
		else if (report.kind != REPORT_WORKING && name_record_is_sound(&report.record))
			lookups_take(&naming->table, &report, now);
	}
	return 0;
}

static int start_reader(struct naming *naming)
{
	auto_close int fd = helper_start_reader(naming->helper);
	int r = fd < 0 ? fd
		       : sd_event_add_io(naming->loop, &naming->reader, fd, EPOLLIN, on_reports,
					 naming);

	if (r < 0)
		return r;
	take_fd(&fd);
	return sd_event_source_set_io_fd_own(naming->reader, true);
}

static enum sweep_kind choose_sweep(struct naming *naming, uint64_t now)
{
	if (now < naming->thorough_at_ns)
		return SWEEP_QUICK;
	naming->retry_ns = naming->table.waiting ? MIN(2 * naming->retry_ns, RETRY_MAX_NS) : 0;
	naming->thorough_at_ns = now + (naming->retry_ns ?: THOROUGH_PERIOD_NS);
	return SWEEP_THOROUGH;
}

static void begin_sweep(struct naming *naming, uint64_t now)
{
	uint8_t kind = choose_sweep(naming, now);
	int r = naming->reader ? 0 : start_reader(naming);

	if (r < 0) {
		log_warning("cannot start the reader of containers' names: %s", strerror(-r));
		end_sweep(naming, RETRY_MAX_NS);
		return;
	}
	/* If this fails, the socket is about to report its end. */
	send(sd_event_source_get_io_fd(naming->reader), &kind, sizeof(kind),
	     MSG_DONTWAIT | MSG_NOSIGNAL);
	naming->sweeping = true;
	timer_set(naming->timer, now + PATIENCE_NS);
}

static int on_timer(UNUSED sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	struct naming *naming = userdata;
	uint64_t now = now_ns(CLOCK_MONOTONIC);
	char byte;

	lookups_give_up(&naming->table, now);
	if (!naming->sweeping)
		begin_sweep(naming, now);
	else if (recv(sd_event_source_get_io_fd(naming->reader), &byte, 1,
		      MSG_DONTWAIT | MSG_PEEK) < 0)
		lose_reader(naming, "is stuck on a file, which is left out for now");
	return 0;
}

static bool may_hold_id(const char *name)
{
	for (size_t digits = 0; *name; name++) {
		digits = isxdigit((unsigned char)*name) ? digits + 1 : 0;
		if (digits == ID_DIGITS_MIN)
			return true;
	}
	return false;
}

/* An id that is not `fresh` may have been looked up already, and is then left as it is. */
static void ask(struct naming *naming, struct cgroup_path *path, const char *label, bool fresh)
{
	char id[NAME_ID_SIZE + 1];
	uint64_t user;

	/* A copy, because new names replace the labels. */
	snprintf(id, sizeof(id), "%s", cgroup_path_label(path, label) ?: "");
	if (!is_name_id(id) || (!fresh && lookups_has(&naming->table, id)))
		return;
	if (number_parse(cgroup_path_label(path, "uid"), 10, &user) < 0)
		user = OWNER_SYSTEM;
	lookups_ask(&naming->table, id, (uint32_t)MIN(user, OWNER_SYSTEM), now_ns(CLOCK_MONOTONIC));
	if (naming->retry_ns && !naming->thorough_at_ns)
		return;
	naming->thorough_at_ns = 0;
	naming->retry_ns = RETRY_MIN_NS;
	schedule(naming);
}

static void look_up(struct naming *naming, struct cgroup_path *path, bool fresh)
{
	if (!may_hold_id(cgroup_path_name(path)))
		return;
	ask(naming, path, "pod_uid", fresh);
	ask(naming, path, "container_id", fresh);
}

static void on_cgroup(void *naming, struct cgroup_path *path)
{
	look_up(naming, path, true);
}

void naming_review(struct naming *naming, const struct snapshot *snapshot)
{
	for (size_t i = 0; naming && snapshot && i < snapshot->row_count; i++)
		look_up(naming, snapshot->rows[i].path, false);
}

static void publish(void *naming, const char *id, const struct names *names)
{
	if (history_name(((struct naming *)naming)->history, id, names) < 0)
		log_warning("out of memory: the names of %s are lost", id);
}

void naming_configure(struct naming *naming, uint64_t interval_ns)
{
	CLEANUP(snapshot_unref) struct snapshot *latest = NULL;

	if (!naming)
		return;
	naming->long_interval = interval_ns > QUICK_PERIOD_NS;
	if (history_source(naming->history)->latest)
		latest = history_latest(naming->history);
	naming_review(naming, latest);
	schedule(naming);
}

void naming_tick(struct naming *naming)
{
	if (naming)
		lookups_expire(&naming->table, count_since(now_ns(CLOCK_MONOTONIC), LINGER_NS));
}

void naming_stats(const struct naming *naming, struct stats *stats)
{
	if (!naming)
		return;
	stats_counter(stats, "names", "lookups", naming->table.lookups,
		      "Containers and pods whose names were looked for.");
	stats_counter(stats, "names", "failures", naming->table.failures,
		      "Lookups that were given up with no names found.");
	stats_gauge(stats, "names", "waiting", naming->table.waiting_count,
		    "Lookups that are still being tried.");
	stats_counter(stats, "names", "files", naming->sum.files,
		      "Times that a runtime's file was read, or refused.");
	stats_counter(stats, "names", "bad_files", naming->sum.bad_files,
		      "Times that one was unreadable, too large, not JSON, or not a plain file.");
	stats_counter(stats, "names", "restarts", naming->restarts,
		      "Times that the reader of those files was stuck or had ended.");
	stats_counter(stats, "names", "sweeps", naming->sweeps,
		      "Times that the runtimes' directories were looked at.");
	stats_counter(stats, "names", "cpu_ns", naming->sum.cpu_ns, "CPU time of those sweeps.");
}

int naming_new(sd_event *loop, struct helper *helper, struct history *history,
	       struct naming **result)
{
	CLEANUP(naming_free) struct naming *naming = malloc(sizeof(*naming));
	int r;

	if (!naming)
		return -ENOMEM;
	*naming = (struct naming){ .loop = loop,
				   .helper = helper,
				   .history = history,
				   .table = { .publish = publish, .userdata = naming } };
	r = timer_new(loop, &naming->timer, on_timer, naming);
	if (r < 0)
		return r;
	history_observe(history, on_cgroup, naming);
	*result = TAKE(naming);
	return 0;
}

void naming_free(struct naming *naming)
{
	if (!naming)
		return;
	history_observe(naming->history, NULL, NULL);
	sd_event_source_disable_unref(naming->reader);
	sd_event_source_disable_unref(naming->timer);
	lookups_clear(&naming->table);
	free(naming);
}
