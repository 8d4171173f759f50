/* SPDX-License-Identifier: MIT */
#include "config/settings.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <limits.h>
#include <stddef.h>
#include <sys/un.h>

#include "common/duration.h"
#include "common/number.h"
#include "config/config.h"
#include "host/cpu-list.h"
#include "model/interval.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define KEEP_DAYS_MAX 36500
#define SOCKET_PATH_MAX (sizeof(((struct sockaddr_un *)NULL)->sun_path) - 1)

static int check_engine(char *text, struct error *error)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	if (streq(text, "auto") || streq(text, "bpf") || streq(text, "ring") ||
	    streq(text, "native"))
		return 0;
	return error_set(error, -EINVAL, "\"%s\" is none of auto, bpf, ring and native", text);
}

static int check_cpus(char *text, struct error *error)
{
	struct cpu_list list;
	int r = cpu_list_parse(text, &list, error);

	if (r == 0 && cpu_list_count(&list) == 0)
		return error_set(error, -EINVAL, "\"%s\" names no CPU", text);
	return r;
}

static int check_account(char *text, struct error *error)
{
	if (strpbrk(text, " \t:,/"))
		return error_set(error, -EINVAL, "\"%s\" is not the name of one user or group",
				 text);
	return 0;
}

static bool valid_host(const char *host, size_t length)
{
	char inside[INET6_ADDRSTRLEN];
	struct in6_addr address;

	if (length > 2 && host[0] == '[' && host[length - 1] == ']') {
		/* What follows a % is the interface of a link-local address. */
		size_t digits = strcspn(host + 1, "%]");

		return snprintf(inside, sizeof(inside), "%.*s", (int)digits, host + 1) <
			       (int)sizeof(inside) &&
		       inet_pton(AF_INET6, inside, &address) == 1;
	}
	for (size_t i = 0; i < length; i++)
		if (!isalnum((unsigned char)host[i]) && !strchr(".-_", host[i]))
			return false;
	return length > 0;
}

static int check_address(char *text, struct error *error)
{
	const char *colon = strrchr(text, ':');
	uint64_t port;

	if (!colon || !valid_host(text, (size_t)(colon - text)))
		return error_set(error, -EINVAL,
				 "\"%s\" is not HOST:PORT, such as 127.0.0.1:9776 or [::1]:9776",
				 text);
	if (number_parse_range(colon + 1, 1, UINT16_MAX, &port, NULL) < 0)
		return error_set(error, -EINVAL, "the port in \"%s\" is not from 1 to 65535", text);
	return 0;
}

static int check_route(char *text, struct error *error)
{
	if (text[0] != '/')
		return error_set(error, -EINVAL, "\"%s\" is not a route, such as /v1/snapshot",
				 text);
	return 0;
}

int setting_parse_keep(const char *text, uint64_t keep_ns[LEVELS], struct error *error)
{
	auto_free char *copy = strdup(text);
	char *rest = copy;

	if (!copy)
		return error_no_memory(error);
	for (enum level level = 0; level < LEVELS; level++) {
		const char *time = strsep(&rest, ",");

		if (duration_parse(time, &keep_ns[level]) < 0 || !rest != (level == LEVEL_HOURS))
			return error_set(error, -EINVAL,
					 "\"%s\" is not three times, for intervals, minutes and "
					 "hours, such as 2d,30d,400d",
					 text);
		if (keep_ns[level] > KEEP_DAYS_MAX * NS_PER_DAY)
			return error_set(error, -EINVAL, "%s is out of range (0s to %dd)", time,
					 KEEP_DAYS_MAX);
		if (level > 0 && keep_ns[level] < keep_ns[level - 1])
			return error_set(error, -EINVAL,
					 "in \"%s\", each time must be at least the one before it: "
					 "hours are summed from minutes, and those from intervals",
					 text);
	}
	return 0;
}

static int check_keep(char *text, struct error *error)
{
	return setting_parse_keep(text, (uint64_t[LEVELS]){ 0 }, error);
}

#define TEXT(field, longest) \
	.kind = SETTING_TEXT, .offset = offsetof(struct config, field), .max = (longest)
#define NUMBER(kind_, field, least, most) \
	.kind = (kind_), .offset = offsetof(struct config, field), .min = (least), .max = (most)

/* clang-format off */
const struct setting settings[SETTINGS_COUNT] = {
	{ "interval", "TIME", "time between snapshots", "1s",
	  NUMBER(SETTING_DURATION, interval_ns, 10 * NS_PER_MS, NS_PER_HOUR), .reloads = true },
	{ "events", "LIST", "what to count, as perf stat -e spells it",
	  "{cycles,instructions},cache-misses,branch-misses,cpu-clock,context-switches,"
	  "cgroup-switches,page-faults,cpu-wait,cpu-throttled,io-wait,long-waits",
	  TEXT(events, 32 * KIB), .list = true, .reloads = true },
	{ "event_tables", "DIR", "perf's tables of vendors' events, or off", "auto",
	  TEXT(event_tables, PATH_MAX / 2), .unset = "off", .path = true, .reloads = true },
	{ "long_wait", "TIME", "the shortest wait for a CPU that long-waits counts", "5ms",
	  NUMBER(SETTING_DURATION, long_wait_ns, NS_PER_US, NS_PER_HOUR) },
	{ "engine", "NAME", "bpf, ring, native, or the first that starts", "auto",
	  TEXT(engine, NAME_MAX), .check = check_engine },
	{ "max_overhead", "SHARE", "CPU for hardware reads at switches, or off", "auto",
	  NUMBER(SETTING_SHARE, max_overhead_ppm, 100, 1000000), .unset = "off" },
	{ "cgroup_root", "DIR", "directory of the cgroup tree to report", "auto",
	  TEXT(cgroup_root, PATH_MAX - 1), .unset = "auto", .path = true },
	{ "cpus", "LIST", "CPUs to count on, such as 0-3,8", "all",
	  TEXT(cpus, 32 * KIB), .check = check_cpus, .unset = "all" },
	{ "max_cgroups", "N", "cgroups to tell apart", "16384",
	  NUMBER(SETTING_COUNT, max_cgroups, 1, MIB) },
	{ "ring_size", "SIZE", "ring engine's buffer for each CPU", "256K",
	  NUMBER(SETTING_SIZE, ring_bytes, 4 * KIB, 256 * MIB), .power_of_two = true },
	{ "history", "TIME", "how long intervals are kept", "10min",
	  NUMBER(SETTING_DURATION, history_ns, 0, 30 * (24 * NS_PER_HOUR)), .reloads = true },
	{ "history_memory", "SIZE", "memory for kept intervals", "32M",
	  NUMBER(SETTING_SIZE, history_bytes, 4 * KIB, 64 * GIB), .reloads = true },
	{ "process_history", "N", "busiest processes kept of each interval", "20",
	  NUMBER(SETTING_COUNT, process_history, 0, PROCESS_HISTORY_MAX) },
	{ "archive", "DIR", "where history is recorded, or off", "auto",
	  TEXT(archive, PATH_MAX - 1), .unset = "off", .path = true },
	{ "archive_size", "SIZE", "the most that the archive takes", "1G",
	  NUMBER(SETTING_SIZE, archive_bytes, ARCHIVE_BYTES_MIN, 4096 * GIB), .reloads = true },
	{ "archive_keep", "TIMES", "how long it keeps intervals, minutes and hours", "2d,30d,400d",
	  TEXT(archive_keep, NAME_MAX), .check = check_keep, .reloads = true },
	{ "names_root", "DIR", "where container runtimes' files are, or off", "/",
	  TEXT(names_root, PATH_MAX / 2), .unset = "off", .path = true },
	{ "hostname", "NAME", "what replies and the archive call this host", "auto",
	  TEXT(hostname, NAME_MAX), .unset = "auto" },
	{ "socket", "PATH", "Unix socket that serves HTTP", "/run/cgperf/cgperf.sock",
	  TEXT(socket, SOCKET_PATH_MAX), .path = true },
	{ "socket_group", "GROUP", "group that may use the sockets", "auto",
	  TEXT(socket_group, LOGIN_NAME_MAX - 1), .check = check_account, .unset = "auto" },
	{ "listen", "HOST:PORT", "also serve over TCP, with no authentication", "off",
	  TEXT(listen, 261), .check = check_address, .unset = "off" },
	{ "plain_socket", "PATH", "Unix socket that writes one reply and closes", "off",
	  TEXT(plain_socket, SOCKET_PATH_MAX), .unset = "off", .path = true },
	{ "plain_query", "ROUTE", "what the plain socket replies", "/v1/snapshot",
	  TEXT(plain_query, 32 * KIB), .check = check_route, .reloads = true },
	{ "user", "USER", "user that counts and serves", "auto",
	  TEXT(user, LOGIN_NAME_MAX - 1), .check = check_account, .unset = "auto" },
};
/* clang-format on */

const struct setting *setting_find(const char *key)
{
	for (size_t i = 0; i < SETTINGS_COUNT; i++)
		if (streq(settings[i].key, key))
			return &settings[i];
	return NULL;
}
