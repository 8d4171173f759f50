/* SPDX-License-Identifier: MIT */
#include "reload.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "common/duration.h"
#include "counters/budget.h"

struct reload {
	struct command command;
	struct manager *manager;
	struct config *config;
	bool again;
};

static int configure_archive(struct manager *manager)
{
	const struct config *config = manager->config;
	struct archive_limits limits = { .bytes = config->archive_bytes };
	const struct archive_settings known = {
		.host = manager->host,
		.engine = (char *)manager->engine->name,
		.cgroup_root = manager->root->path,
		.cgroup_version = manager->root->version,
		.interval_ns = config->interval_ns,
		.long_wait_ns = config->long_wait_ns,
		.events = manager->events,
	};
	auto_free char *text = config_archive_settings(config, &known);

	if (!text || setting_parse_keep(config->archive_keep, limits.keep_ns, NULL) < 0)
		return -ENOMEM;
	SWAP(manager->archive_settings, text);
	if (!manager->archiving)
		return 0;
	return archiving_configure(manager->archiving, &limits, config->interval_ns,
				   manager->archive_settings);
}

int reload_apply(struct manager *manager)
{
	int r = configure_archive(manager);
	const struct config *config = manager->config;
	const struct history_limits limits = { config->history_ns, config->history_bytes,
					       config->max_cgroups };
	const struct server_settings serving = {
		.origin = { manager->host, manager->instance, manager->engine->name,
			    config->interval_ns },
		.events = manager->events,
		.metrics = config->metrics,
		.plain_query = config->plain_query,
		.max_clients =
			descriptor_budget(descriptor_limit(), cpu_list_count(&manager->cpus),
					  manager->events->count, manager->engine == &native_engine)
				.clients,
		.archive = manager->archiving ? archiving_reach(manager->archiving) : NULL,
		.archive_settings = manager->archive_settings,
	};
	char interval[DURATION_TEXT_SIZE];

	history_set_limits(manager->history, &limits);
	history_set_label_rules(manager->history, config->label_rules);
	naming_configure(manager->naming, config->interval_ns);
	server_configure(manager->server, &serving);
	sd_notifyf(false, "STATUS=Counting %zu events every %s with the %s engine",
		   manager->events->count, duration_format(config->interval_ns, interval),
		   manager->engine->name);
	return r;
}

static void conclude(struct manager *manager, int r, const struct error *error)
{
	helper_settle_config(manager->helper, r >= 0);
	if (r < 0) {
		log_error("cannot reload: %s; the running config stays in force", error->text);
		manager->failed_reloads++;
	} else {
		log_info("reloaded the config");
		manager->reloads++;
	}
	sd_notify(false, "READY=1");
}

static void on_done(struct command *command)
{
	auto_free struct reload *reload = (struct reload *)command;
	struct manager *manager = reload->manager;

	if (command->result >= 0) {
		if (reload->config->interval_ns != manager->config->interval_ns)
			manager->heard_ns = now_ns(CLOCK_MONOTONIC);
		SWAP(manager->config, reload->config);
		SWAP(manager->events, command->events);
		reload_apply(manager);
	}
	config_free(reload->config);
	event_set_unref(command->events);
	event_specs_free(command->specs);
	conclude(manager, command->result, &command->error);
	manager->reload = NULL;
	if (reload->again && !manager->stop_by_ns)
		reload_start(manager);
}

static void warn_needs_restart(const char *key)
{
	log_warning("%s has changed, which needs a restart; the running value stays", key);
}

static int prepare(struct reload *reload, struct error *error)
{
	int r = helper_read_config(reload->manager->helper, &reload->config, &reload->command.specs,
				   error);

	if (r < 0)
		return r;
	if (config_keep_fixed(reload->config, reload->manager->config, warn_needs_restart) < 0)
		return error_no_memory(error);
	reload->command.interval_ns = reload->config->interval_ns;
	return 0;
}

void reload_start(struct manager *manager)
{
	struct reload *reload;

	if (manager->reload) {
		manager->reload->again = true;
		return;
	}
	sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64,
		   now_ns(CLOCK_MONOTONIC) / NS_PER_US);
	manager->reload = reload = malloc(sizeof(*reload));
	if (!reload) {
		conclude(manager, -ENOMEM, &(struct error){ "out of memory" });
		return;
	}
	*reload = (struct reload){ .command = { .kind = COMMAND_RECONFIGURE, .done = on_done },
				   .manager = manager };
	reload->command.result = prepare(reload, &reload->command.error);
	if (reload->command.result < 0)
		on_done(&reload->command);
	else
		counting_send(manager->counting, &reload->command);
}
