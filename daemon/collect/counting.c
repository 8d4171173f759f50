/* SPDX-License-Identifier: MIT */
#include "collect/counting.h"

#include "base/log.h"
#include "base/thread.h"
#include "base/timer.h"

/*
 * A tick is late if it starts this long after its time, or a tenth of the interval if that is
 * more.
 */
#define LATE_NS (10 * NS_PER_MS)

/* How often a process count looks whether anybody still waits for it. */
#define ABANDON_POLL_NS (100 * NS_PER_MS)

/*
 * A flush interrupts every CPU. Those that clients ask for are followed by a pause, so that however
 * many ask, flushes take at most a fifth of this thread's time.
 */
#define PAUSE_MIN_NS (2 * NS_PER_MS)
#define PAUSE_FACTOR 4

struct ticks {
	uint64_t count, late, skipped;
	uint64_t max_lateness_ns, last_cost_ns, max_cost_ns, cost_ns;
};

struct counting {
	struct counting_client client;
	struct mailbox *outbox;

	pthread_t thread;
	bool running; /* as the serving thread sees it */
	struct message stop, out_of_memory;
	atomic_bool out_of_memory_sent;

	sd_event *loop;
	struct mailbox *inbox;
	struct collector *collector;
	struct command *queued, *process_counts; /* waiting for the pause to end, and running */
	unsigned process_count_commands;	 /* of both */
	sd_event_source *pause;
	uint64_t pause_ends_ns, flushes;
	bool stopping;

	sd_event_source *timer;
	uint64_t interval_ns, due_ns;
	struct ticks ticks;
};

void tick_result_free(struct tick_result *result)
{
	if (result)
		interval_unref(result->interval);
	free(result);
}

static void add_tick_stats(const struct ticks *ticks, struct stats *stats)
{
	stats_counter(stats, "ticks", "count", ticks->count, "Ticks so far.");
	stats_counter(stats, "ticks", "late", ticks->late, "Ticks that started late.");
	stats_counter(stats, "ticks", "skipped", ticks->skipped,
		      "Ticks that were missed, and whose counts went into a longer interval.");
	stats_gauge(stats, "ticks", "max_lateness_ns", ticks->max_lateness_ns,
		    "The most that a tick has started late.");
	stats_gauge(stats, "ticks", "last_cost_ns", ticks->last_cost_ns,
		    "How long the latest tick took to collect.");
	stats_gauge(stats, "ticks", "max_cost_ns", ticks->max_cost_ns,
		    "The longest that any took.");
	stats_counter(stats, "ticks", "cost_ns", ticks->cost_ns, "How long all of them took.");
}

void counting_describe(struct counting *counting, struct status *status)
{
	add_tick_stats(&counting->ticks, &status->stats);
	stats_counter(&status->stats, "ticks", "flushes", counting->flushes,
		      "Times between ticks that a request interrupted every CPU.");
	collector_report(counting->collector, status);
}

static void open_result(struct message *message)
{
	struct tick_result *result = (struct tick_result *)message;
	const struct counting_client *client = &result->counting->client;

	client->take_result(client->userdata, result);
}

static void open_out_of_memory(struct message *message)
{
	struct counting *counting = container_of(message, struct counting, out_of_memory);

	counting->out_of_memory_sent = false;
	counting->client.out_of_memory(counting->client.userdata);
}

/* The result is allocated before its interval is cut, so that no interval is ever dropped. */
static int send_result(struct counting *counting, struct tick_result *result)
{
	if (!result || !result->interval) {
		tick_result_free(result);
		if (!atomic_exchange(&counting->out_of_memory_sent, true))
			mailbox_post(counting->outbox, &counting->out_of_memory,
				     open_out_of_memory);
		return -ENOMEM;
	}
	result->counting = counting;
	counting_describe(counting, &result->status);
	mailbox_post(counting->outbox, &result->message, open_result);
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
	ticks->max_lateness_ns = MAX(ticks->max_lateness_ns, lateness_ns);
	ticks->last_cost_ns = now_ns(CLOCK_MONOTONIC) - start_ns;
	ticks->max_cost_ns = MAX(ticks->max_cost_ns, ticks->last_cost_ns);
	ticks->cost_ns += ticks->last_cost_ns;
}

static int on_tick(UNUSED sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	struct counting *counting = userdata;
	uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
	struct tick_result *result = calloc(1, sizeof(*result));

	if (result)
		result->interval = collector_close(counting->collector);
	note_tick(counting, start_ns);
	if (send_result(counting, result) < 0)
		log_warning("out of memory: this interval runs on into the next");
	/* Those that fell due while this one was late, or while it ran. */
	counting->ticks.skipped +=
		count_since(now_ns(CLOCK_MONOTONIC), counting->due_ns) / counting->interval_ns;
	schedule_tick(counting);
	return 0;
}

static void open_finished(struct message *message)
{
	struct command *command = (struct command *)message;

	command->done(command);
}

static void finish(struct command *command, int result)
{
	command->result = result;
	mailbox_post(command->counting->outbox, &command->message, open_finished);
}

/* `start_ns` is this thread's CPU time before the flush. */
static void pause_after_flush(struct counting *counting, uint64_t start_ns)
{
	uint64_t cost_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;

	counting->flushes++;
	counting->pause_ends_ns = MAX(counting->pause_ends_ns, now_ns(CLOCK_MONOTONIC)) +
				  MAX(PAUSE_MIN_NS, PAUSE_FACTOR * cost_ns);
	if (counting->queued)
		timer_set(counting->pause, counting->pause_ends_ns);
}

static int send_interval(struct counting *counting, struct interval *(*cut)(struct collector *))
{
	struct tick_result *result = calloc(1, sizeof(*result));

	if (result)
		result->interval = cut(counting->collector);
	return send_result(counting, result);
}

/* All who are waiting for one share it. */
static void send_partial(struct counting *counting)
{
	int r = send_interval(counting, collector_partial);
	struct command *command, *next;

	DL_FOREACH_SAFE(counting->queued, command, next) {
		if (command->kind != COMMAND_PARTIAL)
			continue;
		DL_DELETE(counting->queued, command);
		finish(command, r < 0 ? error_no_memory(&command->error) : 0);
	}
}

static void finish_process_count(struct command *command, int result)
{
	sd_event_source_disable_unref(command->timer);
	command->counting->process_count_commands--;
	finish(command, result);
}

static void end_process_count(struct command *command)
{
	struct counting *counting = command->counting;
	uint64_t duration_ns = now_ns(CLOCK_MONOTONIC) - command->began_ns;
	uint64_t start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
	int r = collector_end_process_count(counting->collector, command->process_count,
					    &command->table, &command->error);

	if (r == 0)
		command->table->duration_ns = duration_ns;
	DL_DELETE(counting->process_counts, command);
	finish_process_count(command, r);
	pause_after_flush(counting, start_ns);
}

static int on_process_count_due(sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	struct command *command = userdata;
	uint64_t now = now_ns(CLOCK_MONOTONIC), end_ns = command->began_ns + command->duration_ns;

	if (now >= end_ns || *command->abandoned)
		end_process_count(command);
	else
		timer_set(source, MIN(end_ns, now + ABANDON_POLL_NS));
	return 0;
}

static void begin_process_count(struct counting *counting, struct command *command)
{
	int r = timer_new(counting->loop, &command->timer, on_process_count_due, command);

	DL_DELETE(counting->queued, command);
	command->began_ns = now_ns(CLOCK_MONOTONIC);
	r = r < 0 ? error_no_memory(&command->error)
		  : collector_begin_process_count(counting->collector, command->path,
						  &command->process_count, &command->error);
	if (r < 0) {
		finish_process_count(command, r);
		return;
	}
	DL_APPEND(counting->process_counts, command);
	timer_set(command->timer, 0);
}

/* They end early, and their duration says so. */
static void end_process_counts(struct counting *counting)
{
	struct command *command, *next;

	DL_FOREACH_SAFE(counting->process_counts, command, next)
		end_process_count(command);
}

static void run_queued(struct counting *counting)
{
	uint64_t start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);

	if (counting->queued->kind == COMMAND_PARTIAL)
		send_partial(counting);
	else
		begin_process_count(counting, counting->queued);
	pause_after_flush(counting, start_ns);
}

static int on_pause_over(UNUSED sd_event_source *source, UNUSED uint64_t time, void *counting)
{
	run_queued(counting);
	return 0;
}

static int reconfigure(struct counting *counting, struct command *command)
{
	struct tick_result *result = calloc(1, sizeof(*result));
	int r;

	if (!result)
		return error_no_memory(&command->error);
	end_process_counts(counting);
	r = collector_set_events(counting->collector, TAKE(command->specs), &result->interval,
				 &command->error);
	if (result->interval)
		send_result(counting, result);
	else
		free(result);
	if (r < 0)
		return r;
	command->events = event_set_ref(collector_events(counting->collector));
	if (command->interval_ns != counting->interval_ns) {
		counting->interval_ns = command->interval_ns;
		schedule_tick(counting);
	}
	return 0;
}

static void open_command(struct message *message)
{
	struct command *command = (struct command *)message;
	struct counting *counting = command->counting;

	if (command->kind == COMMAND_RECONFIGURE) {
		finish(command, reconfigure(counting, command));
	} else if (command->kind == COMMAND_COUNT_PROCESSES &&
		   counting->process_count_commands == PROCESS_COUNTS_MAX) {
		finish(command, error_set(&command->error, -EBUSY,
					  "%d counts by process are running already; try again",
					  PROCESS_COUNTS_MAX));
	} else {
		counting->process_count_commands += command->kind == COMMAND_COUNT_PROCESSES;
		DL_APPEND(counting->queued, command);
		timer_set(counting->pause, counting->pause_ends_ns);
	}
}

void counting_send(struct counting *counting, struct command *command)
{
	command->counting = counting;
	if (counting->running) {
		mailbox_post(counting->inbox, &command->message, open_command);
		return;
	}
	command->result = error_set(&command->error, -ESHUTDOWN, "the daemon is stopping");
	command->done(command);
}

static void open_stop(struct message *message)
{
	struct counting *counting = container_of(message, struct counting, stop);

	while (counting->queued)
		run_queued(counting);
	end_process_counts(counting);
	send_interval(counting, collector_close_last);
	counting->stopping = true;
}

/* sd-event fails only for want of memory, and can be run again. */
static void *run(void *userdata)
{
	struct counting *counting = userdata;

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
	collector_allow_threads(counting->collector);
	r = thread_start(&counting->thread, "cgperfd-count", run, counting);
	counting->running = r == 0;
	return r;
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
	sd_event_source_disable_unref(counting->pause);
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
		r = timer_new(counting->loop, &counting->pause, on_pause_over, counting);
	if (r >= 0)
		r = timer_new(counting->loop, &counting->timer, on_tick, counting);
	return r < 0 ? r
		     : sd_event_source_set_priority(counting->timer, SD_EVENT_PRIORITY_IMPORTANT);
}

int counting_new(const struct collector_settings *settings, struct event_specs *specs,
		 const struct counting_client *client, struct counting **made, struct error *error)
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
	*made = TAKE(counting);
	return 0;
}

struct collector *counting_collector(struct counting *counting)
{
	return counting->collector;
}
