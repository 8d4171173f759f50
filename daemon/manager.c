/* SPDX-License-Identifier: MIT */
#include "manager.h"

#include <signal.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "base/shed.h"
#include "base/timer.h"
#include "collect/settings.h"
#include "common/escape.h"
#include "headroom.h"
#include "helper/privilege.h"
#include "listeners.h"
#include "reload.h"
#include "requests.h"

/* How long replies may go on after SIGTERM, and how often it looks whether they have ended. */
#define STOP_GRACE_NS NS_PER_S
#define STOP_POLL_NS NS_PER_MS

static int identify(struct manager *manager)
{
	char host[HOST_NAME_MAX + 1] = "";
	sd_id128_t instance;
	int r = sd_id128_randomize(&instance);

	if (manager->config->hostname)
		strncpy(host, manager->config->hostname, sizeof(host) - 1);
	else
		gethostname(host, sizeof(host) - 1);
	escape_name(host, manager->host);
	if (r >= 0)
		sd_id128_to_string(instance, manager->instance);
	return r;
}

static void record(const struct manager *manager)
{
	struct author author;

	if (!manager->archiving)
		return;
	origin_to_author(
		&(struct origin){ manager->host, manager->instance, manager->engine->name, 0 },
		&author);
	archiving_tick(manager->archiving, &author);
}

static void read_archive(void *manager, struct walk *walk, read_done done, void *request)
{
	archiving_read(((struct manager *)manager)->archiving, walk, done, request);
}

static void publish(struct manager *manager, struct tick_result *result)
{
	uint64_t restarts = history_state(manager->history)->restarts;

	if (result->interval->partial) {
		/* One that had to wait has been given up, and is too old for those who ask now. */
		if (!manager->backlog)
			manager->partial = history_partial(manager->history, result->interval);
		naming_review(manager->naming, manager->partial);
		tick_result_free(result);
		return;
	}
	if (manager->restarts != restarts && identify(manager) >= 0) {
		manager->restarts = restarts;
		reload_apply(manager);
		log_info("a total was nearly full, so all begin again under a new instance");
	}
	interval_unref(TAKE(result->interval));
	tick_result_free(manager->latest);
	manager->latest = result;
	manager->heard_ns = now_ns(CLOCK_MONOTONIC);
	server_publish(manager->server);
	naming_tick(manager->naming);
	record(manager);
	headroom_keep(manager->history);
	if (!manager->stop_by_ns)
		listeners_check(manager->listeners, manager->config, manager->helper,
				manager->server);
}

static void on_out_of_memory(void *manager)
{
	headroom_recover(((struct manager *)manager)->history);
}

static void take_result(void *userdata, struct tick_result *result)
{
	struct manager *manager = userdata;

	snapshot_unref(TAKE(manager->partial));
	DL_APPEND(manager->backlog, result);
	while ((result = manager->backlog)) {
		int r = history_append(manager->history, result->interval);

		if (r < 0) {
			log_warning("an interval waits to be published: %s", strerror(-r));
			headroom_recover(manager->history);
			return;
		}
		DL_DELETE(manager->backlog, result);
		publish(manager, result);
	}
}

/* It is fed only while intervals keep arriving, which takes both threads. */
static int on_watchdog(sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	const struct manager *manager = userdata;
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	if (now - manager->heard_ns < manager->config->interval_ns + manager->watchdog_ns / 4)
		sd_notify(false, "WATCHDOG=1");
	timer_set(source, now + manager->watchdog_ns / 4);
	return 0;
}

static int on_stopping(sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	const struct manager *manager = userdata;
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	if (now >= manager->stop_by_ns || !server_is_busy(manager->server))
		return sd_event_exit(manager->loop, 0);
	timer_set(source, now + STOP_POLL_NS);
	return 0;
}

/* The interval in progress is ended and published, and those who wait for it get it. */
static void stop(struct manager *manager)
{
	sd_notify(false, "STOPPING=1");
	manager->stop_by_ns = now_ns(CLOCK_MONOTONIC) + STOP_GRACE_NS;
	counting_stop(manager->counting);
	server_stop(manager->server);
	timer_set(manager->stop_timer, 0);
}

static int on_signal(UNUSED sd_event_source *source, const struct signalfd_siginfo *signal,
		     void *userdata)
{
	struct manager *manager = userdata;

	if (manager->stop_by_ns)
		return 0;
	if (signal->ssi_signo == SIGHUP)
		reload_start(manager);
	else
		stop(manager);
	return 0;
}

/* PR_SET_PDEATHSIG would not do: a change of user clears it. */
static int on_input_ended(sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
			  UNUSED void *userdata)
{
	return sd_event_exit(sd_event_source_get_event(source), 0);
}

static int on_helper_gone(sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
			  UNUSED void *userdata)
{
	return sd_event_exit(sd_event_source_get_event(source), -ECHILD);
}

static int watch_the_world(struct manager *manager)
{
	static const int signals[] = { SIGTERM, SIGINT, SIGHUP };
	uint64_t watchdog_us;
	int r = sd_event_add_io(manager->loop, NULL, helper_socket(manager->helper), 0,
				on_helper_gone, NULL);

	if (r >= 0 && manager->config->is_private)
		r = sd_event_add_io(manager->loop, NULL, STDIN_FILENO, EPOLLRDHUP, on_input_ended,
				    NULL);
	if (r >= 0)
		r = timer_new(manager->loop, &manager->stop_timer, on_stopping, manager);
	for (size_t i = 0; r >= 0 && i < ARRAY_SIZE(signals); i++)
		r = sd_event_add_signal(manager->loop, NULL, signals[i], on_signal, manager);
	if (r < 0 || sd_watchdog_enabled(false, &watchdog_us) <= 0)
		return r;
	manager->watchdog_ns = watchdog_us * NS_PER_US;
	r = timer_new(manager->loop, &manager->watchdog, on_watchdog, manager);
	if (r >= 0)
		timer_set(manager->watchdog, 0);
	return r < 0 ? r
		     : sd_event_source_set_priority(manager->watchdog, SD_EVENT_PRIORITY_IMPORTANT);
}

static int start_counting(struct manager *manager, struct event_specs *specs, struct error *error)
{
	const struct counting_client client = { manager->loop, take_result, on_out_of_memory,
						manager };
	struct helper_channel *channel = helper_channel(manager->helper, CHANNEL_COUNTING);
	struct collector_settings collecting =
		collector_settings_of(manager->config, manager->root, &manager->cpus);
	struct collector *collector;
	int r;

	collecting.opener = (struct opener){ helper_open_counter, channel };
	collecting.cgroup_opener = (struct cgroup_opener){ helper_open_cgroup, channel };
	r = counting_new(&collecting, specs, &client, &manager->counting, error);
	if (r < 0)
		return r;
	collector = counting_collector(manager->counting);
	manager->engine = collector_engine(collector);
	manager->engine_reason = collector_engine_reason(collector);
	manager->events = event_set_ref(collector_events(collector));
	manager->latest = calloc(1, sizeof(*manager->latest));
	if (!manager->latest)
		return error_no_memory(error);
	counting_describe(manager->counting, &manager->latest->status);
	return privilege_drop_rest(streq(manager->engine->name, "bpf"), error);
}

static int start_serving(struct manager *manager, struct error *error)
{
	const struct server_backend backend = {
		manager,	   request_status, request_partial,
		request_processes, read_archive,   on_out_of_memory
	};
	int r;

	manager->history = history_new(&(struct history_limits){ 0 }, manager->engine->tells_idle);
	if (!manager->history)
		return error_no_memory(error);
	r = server_new(manager->loop, manager->history, &backend, &manager->server, error);
	if (r < 0)
		return r;
	if (manager->config->names_root &&
	    naming_new(manager->loop, manager->helper, manager->history, &manager->naming) < 0)
		return error_no_memory(error);
	if (reload_apply(manager) < 0)
		return error_no_memory(error);
	manager->heard_ns = now_ns(CLOCK_MONOTONIC);

	r = listeners_hand_over(manager->listeners, manager->server);
	if (r >= 0)
		r = watch_the_world(manager);
	if (r >= 0)
		r = log_start();
	if (r >= 0 && manager->archiving)
		r = archiving_start(manager->archiving, manager->loop, manager->history);
	if (r >= 0)
		r = counting_start(manager->counting, manager->config->interval_ns);
	return r < 0 ? error_set(error, -EIO, "cannot start serving: %s", strerror(-r)) : 0;
}

static void manager_release_at(struct manager *manager)
{
	struct tick_result *result, *next;

	manager->stop_by_ns = UINT64_MAX;
	counting_stop(manager->counting);
	if (manager->archiving)
		archiving_stop(manager->archiving);
	server_free(manager->server);
	archiving_free(manager->archiving);
	free(manager->archive_settings);
	snapshot_unref(manager->partial);
	naming_free(manager->naming);
	history_free(manager->history);
	DL_FOREACH_SAFE(manager->backlog, result, next)
		tick_result_free(result);
	tick_result_free(manager->latest);
	event_set_unref(manager->events);
	counting_free(manager->counting);
	sd_event_source_disable_unref(manager->watchdog);
	sd_event_source_disable_unref(manager->stop_timer);
	sd_event_unref(manager->loop);
	config_free(manager->config);
}

int manager_run(struct config *config, struct event_specs *specs, const struct cgroup_root *root,
		const struct cpu_list *cpus, struct helper *helper, struct listeners *listeners,
		struct archiving *archiving, struct error *error)
{
	CLEANUP(manager_release)
	struct manager manager = {
		.config = config,
		.root = root,
		.cpus = *cpus,
		.helper = helper,
		.listeners = listeners,
		.archiving = archiving,
	};
	int r = identify(&manager);

	if (r >= 0)
		r = sd_event_new(&manager.loop);
	if (r < 0) {
		event_specs_free(specs);
		return error_set(error, -EIO, "cannot start: %s", strerror(-r));
	}
	r = start_counting(&manager, specs, error);
	if (r >= 0)
		r = start_serving(&manager, error);
	if (r < 0)
		return r;

	log_info("counting with the %s engine (%s) in %s, and serving on %s", manager.engine->name,
		 manager.engine_reason, root->path, listeners->path);
	sd_notify(false, "READY=1");
	shed_start();
	r = sd_event_loop(manager.loop);
	if (r == -ECHILD)
		return error_set(error, r, "the privileged helper has died");
	return r < 0 ? error_set(error, -EIO, "the event loop failed: %s", strerror(-r)) : 0;
}
