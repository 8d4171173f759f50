/* SPDX-License-Identifier: MIT */
#include "counting.h"

#include <pthread.h>

#include "base/log.h"
#include "base/timer.h"

/*
 * A tick is late if it starts this long after its time, or a tenth of the interval if that is
 * more.
 */
#define LATE_NS (10 * NS_PER_MS)

/* How often a census looks whether anybody still waits for it. */
#define ABANDON_POLL_NS (100 * NS_PER_MS)

struct ticks {
	uint64_t count, late, skipped;
	uint64_t max_lateness_ns, last_cost_ns, max_cost_ns, cost_ns;
};

struct counting {
	struct counting_client client;
	struct mailbox *outbox;

	pthread_t thread;
	bool running; /* as the serving thread sees it */
	struct letter stop;

	sd_event *loop;
	struct mailbox *inbox;
	struct collector *collector;
	struct errand *censuses;
	bool stopping;

	sd_event_source *timer;
	uint64_t interval_ns, due_ns;
	struct ticks ticks;
};

void report_free(struct report *report)
{
	if (report)
		interval_unref(report->interval);
	free(report);
}

static void add_tick_figures(const struct ticks *ticks, struct figures *figures)
{
	figures_counter(figures, "ticks", "count", ticks->count, "Ticks so far.");
	figures_counter(figures, "ticks", "late", ticks->late, "Ticks that started late.");
	figures_counter(figures, "ticks", "skipped", ticks->skipped,
			"Ticks that were missed, and whose counts went into a longer interval.");
	figures_gauge(figures, "ticks", "max_lateness_ns", ticks->max_lateness_ns,
		      "The most that a tick has started late.");
	figures_gauge(figures, "ticks", "last_cost_ns", ticks->last_cost_ns,
		      "How long the latest tick took to collect.");
	figures_gauge(figures, "ticks", "max_cost_ns", ticks->max_cost_ns,
		      "The longest that any took.");
	figures_counter(figures, "ticks", "cost_ns", ticks->cost_ns, "How long all of them took.");
}

void counting_describe(struct counting *counting, struct status *status)
{
	add_tick_figures(&counting->ticks, &status->figures);
	collector_report(counting->collector, status);
}

static void open_report(struct letter *letter)
{
	struct report *report = (struct report *)letter;
	const struct counting_client *client = &report->counting->client;

	client->take_report(client->userdata, report);
}

/* The report is allocated before its interval is cut, so that no interval is ever dropped. */
static int send_report(struct counting *counting, struct report *report)
{
	if (!report || !report->interval) {
		report_free(report);
		return -ENOMEM;
	}
	report->counting = counting;
	counting_describe(counting, &report->status);
	mailbox_post(counting->outbox, &report->letter, open_report);
	return 0;
}

/*
 * The wait is measured on the monotonic clock, so a step of the wall clock only shifts the ticks.
 */
static void schedule_tick(struct counting *counting)
{
	uint64_t wait_ns = counting->interval_ns - now_ns(CLOCK_REALTIME) % counting->interval_ns;

	counting->due_ns = now_ns(CLOCK_MONOTONIC) + wait_ns;
	timer_set(counting->timer, counting->due_ns);
}

static void note_tick(struct counting *counting, uint64_t start_ns)
{
	uint64_t lateness_ns = count_since(start_ns, counting->due_ns);
	struct ticks *ticks = &counting->ticks;

	ticks->count++;
	ticks->late += lateness_ns > MAX(LATE_NS, counting->interval_ns / 10);
	ticks->skipped += lateness_ns / counting->interval_ns;
	ticks->max_lateness_ns = MAX(ticks->max_lateness_ns, lateness_ns);
	ticks->last_cost_ns = now_ns(CLOCK_MONOTONIC) - start_ns;
	ticks->max_cost_ns = MAX(ticks->max_cost_ns, ticks->last_cost_ns);
	ticks->cost_ns += ticks->last_cost_ns;
}

static int on_tick(UNUSED sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	struct counting *counting = userdata;
	uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
	struct report *report = calloc(1, sizeof(*report));

	if (report)
		report->interval = collector_close(counting->collector);
	note_tick(counting, start_ns);
	if (send_report(counting, report) < 0)
		log_warning("out of memory: this interval runs on into the next");
	schedule_tick(counting);
	return 0;
}

static void open_finished(struct letter *letter)
{
	struct errand *errand = (struct errand *)letter;

	errand->done(errand);
}

static void finish(struct errand *errand, int result)
{
	errand->result = result;
	mailbox_post(errand->counting->outbox, &errand->letter, open_finished);
}

static int peek(struct counting *counting, struct errand *errand)
{
	uint64_t start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
	struct report *report = calloc(1, sizeof(*report));

	if (report)
		report->interval = collector_peek(counting->collector);
	errand->cost_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	return send_report(counting, report) < 0 ? error_no_memory(&errand->error) : 0;
}

static void end_census(struct errand *errand)
{
	struct counting *counting = errand->counting;
	uint64_t duration_ns = now_ns(CLOCK_MONOTONIC) - errand->began_ns;
	int r = collector_end_census(counting->collector, errand->census, &errand->table,
				     &errand->error);

	if (r == 0)
		errand->table->duration_ns = duration_ns;
	sd_event_source_disable_unref(errand->timer);
	DL_DELETE(counting->censuses, errand);
	finish(errand, r);
}

static int on_census_due(sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	struct errand *errand = userdata;
	uint64_t now = now_ns(CLOCK_MONOTONIC), end_ns = errand->began_ns + errand->duration_ns;

	if (now >= end_ns || *errand->abandoned)
		end_census(errand);
	else
		timer_set(source, MIN(end_ns, now + ABANDON_POLL_NS));
	return 0;
}

static void begin_census(struct counting *counting, struct errand *errand)
{
	int r = timer_new(counting->loop, &errand->timer, on_census_due, errand);

	errand->began_ns = now_ns(CLOCK_MONOTONIC);
	r = r < 0 ? error_no_memory(&errand->error)
		  : collector_begin_census(counting->collector, errand->path, &errand->census,
					   &errand->error);
	if (r < 0) {
		sd_event_source_disable_unref(errand->timer);
		finish(errand, r);
		return;
	}
	DL_APPEND(counting->censuses, errand);
	timer_set(errand->timer, 0);
}

/* They end early, and their duration says so. */
static void end_censuses(struct counting *counting)
{
	struct errand *errand, *next;

	DL_FOREACH_SAFE(counting->censuses, errand, next)
		end_census(errand);
}

static int reconfigure(struct counting *counting, struct errand *errand)
{
	struct report *report = calloc(1, sizeof(*report));
	int r;

	if (!report)
		return error_no_memory(&errand->error);
	end_censuses(counting);
	r = collector_set_events(counting->collector, TAKE(errand->specs), &report->interval,
				 &errand->error);
	send_report(counting, report);
	if (r < 0)
		return r;
	errand->events = event_set_ref(collector_events(counting->collector));
	if (errand->interval_ns != counting->interval_ns) {
		counting->interval_ns = errand->interval_ns;
		schedule_tick(counting);
	}
	return 0;
}

static void open_errand(struct letter *letter)
{
	struct errand *errand = (struct errand *)letter;

	if (errand->kind == ERRAND_CENSUS)
		begin_census(errand->counting, errand);
	else if (errand->kind == ERRAND_PEEK)
		finish(errand, peek(errand->counting, errand));
	else
		finish(errand, reconfigure(errand->counting, errand));
}

void counting_send(struct counting *counting, struct errand *errand)
{
	errand->counting = counting;
	if (counting->running) {
		mailbox_post(counting->inbox, &errand->letter, open_errand);
		return;
	}
	errand->result = error_set(&errand->error, -ESHUTDOWN, "the daemon is stopping");
	errand->done(errand);
}

static void open_stop(struct letter *letter)
{
	struct counting *counting =
		(struct counting *)((char *)letter - offsetof(struct counting, stop));

	end_censuses(counting);
	counting->stopping = true;
}

/* sd-event fails only for want of memory, and can be run again. */
static void *run(void *userdata)
{
	struct counting *counting = userdata;

	pthread_setname_np(pthread_self(), "cgperfd-count");
	while (!counting->stopping)
		if (sd_event_run(counting->loop, UINT64_MAX) < 0)
			usleep(1000);
	return NULL;
}

int counting_start(struct counting *counting, uint64_t interval_ns)
{
	int r;

	counting->interval_ns = interval_ns;
	schedule_tick(counting);
	r = pthread_create(&counting->thread, NULL, run, counting);
	counting->running = r == 0;
	return -r;
}

void counting_stop(struct counting *counting)
{
	if (!counting || !counting->running)
		return;
	counting->running = false;
	mailbox_post(counting->inbox, &counting->stop, open_stop);
	pthread_join(counting->thread, NULL);
	mailbox_open_all(counting->outbox);
}

void counting_free(struct counting *counting)
{
	if (!counting)
		return;
	collector_free(counting->collector);
	sd_event_source_disable_unref(counting->timer);
	mailbox_free(counting->inbox);
	mailbox_free(counting->outbox);
	sd_event_unref(counting->loop);
	free(counting);
}

DEFINE_CLEANUP(struct counting *, counting_free)

static int make_loop(struct counting *counting)
{
	int r = sd_event_new(&counting->loop);

	if (r >= 0)
		r = mailbox_new(counting->loop, SD_EVENT_PRIORITY_NORMAL, &counting->inbox);
	if (r >= 0)
		r = mailbox_new(counting->client.loop, SD_EVENT_PRIORITY_IMPORTANT,
				&counting->outbox);
	if (r >= 0)
		r = timer_new(counting->loop, &counting->timer, on_tick, counting);
	return r < 0 ? r
		     : sd_event_source_set_priority(counting->timer, SD_EVENT_PRIORITY_IMPORTANT);
}

int counting_new(const struct collector_settings *settings, struct event_specs *specs,
		 const struct counting_client *client, struct counting **result,
		 struct error *error)
{
	CLEANUP(counting_free) struct counting *counting = calloc(1, sizeof(*counting));
	int r = -ENOMEM;

	if (counting) {
		counting->client = *client;
		r = make_loop(counting);
	}
	if (r < 0) {
		event_specs_free(specs);
		return error_set(error, r, "cannot make an event loop: %s", strerror(-r));
	}
	r = collector_new(counting->loop, settings, specs, &counting->collector, error);
	if (r < 0)
		return r;
	*result = TAKE(counting);
	return 0;
}

struct collector *counting_collector(struct counting *counting)
{
	return counting->collector;
}
