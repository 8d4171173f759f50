/* SPDX-License-Identifier: MIT */
#include "manager.h"

#include <malloc.h>
#include <signal.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "base/timer.h"
#include "common/duration.h"
#include "common/escape.h"
#include "counters/budget.h"
#include "listeners.h"
#include "privilege.h"
#include "reload.h"
#include "requests.h"

static unsigned max_clients(const struct manager *manager)
{
	return descriptor_budget(descriptor_limit(), cpu_list_count(&manager->cpus),
				 manager->events->count, manager->engine == &native_engine)
		.clients;
}

static struct server_settings server_settings(const struct manager *manager)
{
	return (struct server_settings){
		.host = manager->host,
		.instance = manager->instance,
		.engine = manager->engine->name,
		.interval_ns = manager->config->interval_ns,
		.metrics = manager->config->metrics,
		.plain_query = manager->config->plain_query,
		.max_clients = max_clients(manager),
	};
}

static struct history_limits history_limits(const struct config *config)
{
	return (struct history_limits){ config->history_ns, config->history_bytes,
					config->max_cgroups };
}

void manager_apply_config(struct manager *manager)
{
	struct server_settings serving = server_settings(manager);
	struct history_limits limits = history_limits(manager->config);
	char interval[DURATION_TEXT_SIZE];

	history_set_limits(manager->history, &limits);
	history_set_label_rules(manager->history, manager->config->label_rules);
	server_configure(manager->server, &serving);
	sd_notifyf(false, "STATUS=Counting %zu events every %s with the %s engine",
		   manager->events->count, duration_format(manager->config->interval_ns, interval),
		   manager->engine->name);
}

static int identify(struct manager *manager)
{
	char host[HOST_NAME_MAX + 1] = "";
	sd_id128_t instance;
	int r = sd_id128_randomize(&instance);

	gethostname(host, sizeof(host) - 1);
	escape_name(host, manager->host);
	if (r >= 0)
		sd_id128_to_string(instance, manager->instance);
	return r;
}

static void publish(struct manager *manager, struct report *report)
{
	if (report->interval->partial) {
		/* One that had to wait has been given up, and is too old for those who ask now. */
		if (!manager->backlog)
			previews_answer(manager->previews, report->interval);
		report_free(report);
		return;
	}
	if (manager->restarts != history_restarts(manager->history) && identify(manager) >= 0) {
		manager->restarts = history_restarts(manager->history);
		manager_apply_config(manager);
		log_info("a total was nearly full, so all begin again under a new instance");
	}
	interval_unref(TAKE(report->interval));
	report_free(manager->latest);
	manager->latest = report;
	manager->heard_ns = now_ns(CLOCK_MONOTONIC);
	server_publish(manager->server);
	listeners_check(manager->listeners, manager->config, manager->helper, manager->server);
}

static void take_report(void *userdata, struct report *report)
{
	struct manager *manager = userdata;

	DL_APPEND(manager->backlog, report);
	while ((report = manager->backlog)) {
		if (history_append(manager->history, report->interval) < 0) {
			log_warning("out of memory: an interval waits to be published");
			return;
		}
		DL_DELETE(manager->backlog, report);
		publish(manager, report);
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

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *signal, void *userdata)
{
	if (signal->ssi_signo != SIGHUP)
		return sd_event_exit(sd_event_source_get_event(source), 0);
	reload_start(userdata);
	return 0;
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
	const struct counting_client client = { manager->loop, take_report, manager };
	const struct collector_settings collecting = {
		.engine = manager->config->engine,
		.root = manager->root,
		.opener = { helper_open_counter, manager->helper },
		.cgroup_opener = { helper_open_cgroup, manager->helper },
		.cpus = manager->cpus,
		.max_cgroups = manager->config->max_cgroups,
		.ring_bytes = manager->config->ring_bytes,
	};
	struct collector *collector;
	int r = counting_new(&collecting, specs, &client, &manager->counting, error);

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
	const struct server_backend backend = { manager, request_status, request_preview,
						request_processes };
	struct history_limits limits = history_limits(manager->config);
	struct server_settings serving = server_settings(manager);
	int r;

	manager->history = history_new(&limits, manager->engine->tells_idle);
	manager->previews = previews_new(manager);
	if (!manager->history || !manager->previews)
		return error_no_memory(error);
	r = server_new(manager->loop, manager->history, &backend, &serving, &manager->server,
		       error);
	if (r < 0)
		return r;
	manager_apply_config(manager);
	manager->heard_ns = now_ns(CLOCK_MONOTONIC);

	r = listeners_hand_over(manager->listeners, manager->server);
	if (r >= 0)
		r = watch_the_world(manager);
	if (r >= 0)
		r = log_start();
	if (r >= 0)
		r = counting_start(manager->counting, manager->config->interval_ns);
	return r < 0 ? error_set(error, -EIO, "cannot start serving: %s", strerror(-r)) : 0;
}

static void manager_release_at(struct manager *manager)
{
	struct report *report, *next;

	counting_stop(manager->counting);
	previews_free(manager->previews);
	server_free(manager->server);
	history_free(manager->history);
	DL_FOREACH_SAFE(manager->backlog, report, next)
		report_free(report);
	report_free(manager->latest);
	event_set_unref(manager->events);
	counting_free(manager->counting);
	sd_event_source_disable_unref(manager->watchdog);
	sd_event_unref(manager->loop);
	config_free(manager->config);
}

int manager_run(struct config *config, struct event_specs *specs, const struct cgroup_root *root,
		const struct cpu_list *cpus, struct helper *helper, struct listeners *listeners,
		struct error *error)
{
	CLEANUP(manager_release)
	struct manager manager = {
		.config = config,
		.root = root,
		.cpus = *cpus,
		.helper = helper,
		.listeners = listeners,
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
	malloc_trim(0); /* loading the hooks took a copy of the kernel's BTF */
	r = sd_event_loop(manager.loop);
	sd_notify(false, "STOPPING=1");
	if (r == -ECHILD)
		return error_set(error, r, "the privileged helper has died");
	return r < 0 ? error_set(error, -EIO, "the event loop failed: %s", strerror(-r)) : 0;
}
