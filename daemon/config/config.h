/* SPDX-License-Identifier: MIT */
/* The settings in force: defaults, then the file, then its drop-ins, then the flags. */
#pragma once

#include "archive/settings.h"
#include "config/settings.h"
#include "labels/labels.h"
#include "metrics/metric.h"

#define CONFIG_PATH SYSCONFDIR "/cgperf/cgperf.conf"

enum action {
	ACTION_RUN,
	ACTION_HELP,
	ACTION_VERSION,
	ACTION_CHECK_CONFIG,
	ACTION_LIST_EVENTS,
	ACTION_DOCTOR,
};

/* A string is NULL where the setting is off, or left for the daemon to work out. */
struct config {
	enum action action;
	bool json;	 /* --json, with --list-events or --doctor */
	bool self_test;	 /* --self-test, with --doctor */
	bool is_private; /* --private */

	char *socket, *socket_group, *user;
	uint64_t interval_ns;
	char *events;
	char *event_tables; /* use config_event_tables() */
	char *engine;	    /* "auto", "bpf", "ring" or "native" */
	char *cgroup_root, *names_root, *hostname;
	char *cpus;
	uint64_t max_cgroups;
	uint64_t history_ns, history_bytes, process_history;
	char *archive, *archive_keep; /* use config_archive() */
	uint64_t archive_bytes;
	uint64_t ring_bytes, long_wait_ns;
	uint64_t max_overhead_ppm; /* 0 for off, and UINT64_MAX for auto */
	char *listen, *plain_socket, *plain_query;

	struct label_rules *label_rules;
	struct metric_set *metrics;

	/* The rest is for this directory alone. */
	char *origins[SETTINGS_COUNT];
	struct config_entry **definitions; /* of metrics and label rules, in order */
	size_t definition_count, definition_capacity;
};

/* Reads the flags and the files. It can be called again, to reload. -EINVAL for any mistake. */
int config_load(int argc, char *const *argv, struct config **config, struct error *error);
void config_free(struct config *config);
DEFINE_CLEANUP(struct config *, config_free)

/* Where a setting was set, to start a message about it: "FILE:LINE", "--flag", "default". */
const char *config_origin(const struct config *config, const char *key);

/* The whole config as text, origins included, for the helper to pass on. NULL if out of memory. */
char *config_serialize(const struct config *config);
int config_deserialize(const char *text, struct config **config, struct error *error);

/*
 * Gives `fresh` the running value of each setting that needs a restart, and calls `changed` with
 * the key of each that differed. A reload changes interval, events, event_tables, history,
 * history_memory, archive_size, archive_keep, plain_query, label rules and metrics.
 */
int config_keep_fixed(struct config *fresh, const struct config *running,
		      void (*changed)(const char *key));

/* The directory of the vendors' events, or NULL if that is off. */
const char *config_event_tables(const struct config *config);

/* The archive's directory, or NULL if it is off. */
const char *config_archive(const struct config *config);

/* Writes what is `known`, with the config's label rules and metrics. NULL if out of memory. */
char *config_archive_settings(const struct config *config, const struct archive_settings *known);

void config_print_help(FILE *out);

/* Prints the config in force as a config file, for people: bytes that are not text become %XX. */
void config_print_settings(FILE *out, const struct config *config);
