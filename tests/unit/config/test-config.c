/* SPDX-License-Identifier: MIT */
/* Flags, values, and what is done with a config once it is loaded. */
#include "../../fixtures/labels-text.h"
#include "config/entry.h"

static struct error error;

/* `line` holds the flags, split by `|`. NULL if they are refused. */
static struct config *load(const char *line)
{
	auto_free char *copy = strdup(line);
	char *argv[32] = { "cgperfd", "--config=/dev/null" }, *rest = *copy ? copy : NULL;
	struct config *config = NULL;
	int argc = 2, r;

	while (rest)
		argv[argc++] = strsep(&rest, "|");
	r = config_load(argc, argv, &config, &error);
	ck_assert_int_eq(r, config ? 0 : -EINVAL);
	return config;
}

static char *print(void (*printer)(FILE *, const struct config *), const struct config *config)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	printer(out, config);
	fclose(out);
	return text;
}

START_TEST(no_flag_gives_the_defaults)
{
	CLEANUP(config_free) struct config *config = load("");

	ck_assert_int_eq(config->action, ACTION_RUN);
	ck_assert_str_eq(config->socket, "/run/cgperf/cgperf.sock");
	ck_assert_uint_eq(config->interval_ns, NS_PER_S);
	ck_assert_str_eq(config->engine, "auto");
	ck_assert_uint_eq(config->max_cgroups, 16384);
	ck_assert_uint_eq(config->history_ns, 600 * NS_PER_S);
	ck_assert_uint_eq(config->history_bytes, 32 << 20);
	ck_assert_uint_eq(config->ring_bytes, 256 << 10);
	ck_assert_uint_eq(config->max_overhead_ppm, UINT64_MAX);
	ck_assert_str_eq(config->plain_query, "/v1/snapshot");
	ck_assert(!config->cgroup_root && !config->cpus && !config->listen);
	ck_assert(!config->plain_socket && !config->user && !config->socket_group);
	ck_assert_str_eq(config_origin(config, "events"), "default");
}

static const struct {
	const char *flags, *printed;
} accepted[] = {
	{ "--interval|0.01s", "\ninterval = 10ms\n" },
	{ "--interval=60 min", "\ninterval = 1h\n" },
	{ "--interval|2s|--interval|3s", "\ninterval = 3s\n" },
	{ "--events|a|--events=cpu/b=1/", "\nevents = a,cpu/b=1/\n" },
	{ "--cgroup_root|/x", "\ncgroup_root = /x\n" },
	{ "--socket=--x", "\nsocket = --x\n" },
	{ "--engine|BPF", "\nengine = bpf\n" },
	{ "--history-memory|1.5 GiB", "\nhistory_memory = 1536M\n" },
	{ "--history-memory|64mb", "\nhistory_memory = 64M\n" },
	{ "--history-memory|64Mi", "\nhistory_memory = 64M\n" },
	{ "--ring-size|4096", "\nring_size = 4K\n" },
	{ "--max-overhead|.01 %", "\nmax_overhead = 0.01%\n" },
	{ "--max-overhead|99.9999%", "\nmax_overhead = 99.9999%\n" },
	{ "--max-overhead|Off", "\nmax_overhead = off\n" },
	{ "--max-overhead|1%|--max-overhead|AUTO", "\nmax_overhead = auto\n" },
	{ "--event-tables|off", "\nevent_tables = off\n" },
	{ "--max-cgroups|010", "\nmax_cgroups = 10\n" },
	{ "--cpus|0-3,8", "\ncpus = 0-3,8\n" },
	{ "--listen|[::1]:65535", "\nlisten = [::1]:65535\n" },
	{ "--listen|localhost:1", "\nlisten = localhost:1\n" },
	{ "--listen|localhost:1|--listen=", "\nlisten = off\n" },
	{ "--listen|OFF", "\nlisten = off\n" },
	{ "--socket|here #1\x1b", "\nsocket = \"here #1%1B\"\n" },
	{ "--metric|a=1|--metric|A = 2", "\n[metrics]\na = 2\n" },
	{ "--label|a=/x b=c", "\n[labels]\na = /x b=c\n" },
};

START_TEST(a_flag_sets_its_value)
{
	CLEANUP(config_free) struct config *config = load(accepted[_i].flags);
	auto_free char *text = NULL;

	ck_assert_msg(config, "%s", error.text);
	text = print(config_print_settings, config);
	ck_assert_msg(strstr(text, accepted[_i].printed), "%s", text);
}

START_TEST(a_share_is_in_millionths)
{
	CLEANUP(config_free) struct config *some = load("--max-overhead|0.57%");
	CLEANUP(config_free) struct config *off = load("--max-overhead|off");

	ck_assert_uint_eq(some->max_overhead_ppm, 5700);
	ck_assert_uint_eq(off->max_overhead_ppm, 0);
}

#define TEN "/123456789"

static const struct {
	const char *flags, *message;
} refused[] = {
	{ "--intreval=1s", "unknown flag --intreval (the nearest is --interval)" },
	{ "--int|1s", "unknown flag --int (the nearest is --interval)" },
	{ "--|--doctor", "unexpected argument \"--doctor\"" },
	{ "-x", "unknown flag -x" },
	{ "start", "unexpected argument \"start\"" },
	{ "--interval", "--interval needs a value" },
	{ "--socket|--interval|1s", "--socket needs a value" },
	{ "--socket=", "--socket: needs a value" },
	{ "--cpus=", "--cpus: needs a value" },
	{ "--help=no", "--help takes no value" },
	{ "--json", "--json goes with" },
	{ "--self-test", "--self-test goes with --doctor" },
	{ "--doctor|--check-config", "--check-config cannot go with" },
	{ "--config|other", "--config takes one file" },
	{ "--interval|9ms", "--interval: 9ms is out of range (10ms to 1h)" },
	{ "--interval|3601", "--interval: 3601 is out of range" },
	{ "--interval|1,5s", "--interval: \"1,5s\" is not a time" },
	{ "--max-cgroups|0", "--max-cgroups: 0 is out of range (1 to 1048576)" },
	{ "--max-cgroups|18446744073709551617", "--max-cgroups: 18446744073709551617 is out of" },
	{ "--max-cgroups|-1", "--max-cgroups: \"-1\" is not a whole number" },
	{ "--max-cgroups|16.384", "--max-cgroups: \"16.384\" is not a whole number" },
	{ "--history-memory|32", "--history-memory: 32 is out of range (4K to 64G)" },
	{ "--history-memory|99999999999T", "--history-memory: 99999999999T is out of range" },
	{ "--history-memory|32MM", "--history-memory: \"32MM\" is not a size" },
	{ "--history-memory|inf", "--history-memory: \"inf\" is not a size" },
	{ "--ring-size|100K", "--ring-size: 100K is not a power of two" },
	{ "--max-overhead|0.5", "--max-overhead: \"0.5\" is not auto, off or a percentage" },
	{ "--max-overhead|0%", "--max-overhead: 0% is out of range (0.01% to 100%)" },
	{ "--max-overhead|100.1%", "--max-overhead: 100.1% is out of range" },
	{ "--engine|ebpf", "--engine: \"ebpf\" is none of" },
	{ "--cpus|3-1", "--cpus: " },
	{ "--cpus| ", "--cpus: \" \" names no CPU" },
	{ "--user|a:b", "--user: \"a:b\" is not the name" },
	{ "--listen|9464", "--listen: \"9464\" is not HOST:PORT" },
	{ "--listen|:9464", "--listen: \":9464\" is not HOST:PORT" },
	{ "--listen|::1:9464", "--listen: \"::1:9464\" is not HOST:PORT" },
	{ "--listen|[x]:9464", "--listen: \"[x]:9464\" is not HOST:PORT" },
	{ "--listen|http://localhost:1", "--listen: \"http://localhost:1\" is not HOST:PORT" },
	{ "--listen|localhost:65536", "--listen: the port" },
	{ "--listen|localhost:", "--listen: the port" },
	{ "--plain-query|snapshot", "--plain-query: \"snapshot\" is not a route" },
	{ "--socket|/s|--plain-socket|/s", "--plain-socket: plain_socket and socket are both /s" },
	{ "--socket|" TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN "/1234567",
	  "--socket: too long: 108 bytes, and the limit is 107" },
	{ "--metric|ipc", "--metric needs NAME=FORMULA" },
	{ "--metric|m=(", "--metric: metric m: expected" },
	{ "--label|r=/{id}", "--label: label rule r: the name \"id\" is reserved" },
};

START_TEST(a_wrong_flag_is_refused_by_name)
{
	ck_assert_ptr_null(load(refused[_i].flags));
	ck_assert_msg(skip_prefix(error.text, refused[_i].message), "%s", error.text);
}

START_TEST(help_and_version_need_no_readable_file)
{
	char *argv[] = { "cgperfd", "--config", "/no/such/file", _i ? "-V" : "-h" };
	CLEANUP(config_free) struct config *config = NULL;

	ck_assert_int_eq(config_load(ARRAY_SIZE(argv), argv, &config, &error), 0);
	ck_assert_int_eq(config->action, _i ? ACTION_VERSION : ACTION_HELP);
}

static void print_help(FILE *out, const struct config *config UNUSED)
{
	config_print_help(out);
}

START_TEST(help_shows_every_setting_with_its_default)
{
	auto_free char *help = print(print_help, NULL);

	for (size_t i = 0; i < SETTINGS_COUNT; i++)
		ck_assert(strstr(help, settings[i].help) && strstr(help, settings[i].initial));
	ck_assert_ptr_nonnull(strstr(help, "  --history-memory SIZE "));
}

START_TEST(a_serialized_config_keeps_every_byte_and_origin)
{
	CLEANUP(config_free)
	struct config *config =
		load("--socket|/a\t\n%41\xff|--history|1500ms|--label|t=/t/{who}|--metric|ipc=");
	CLEANUP(config_free) struct config *copy = NULL;
	auto_free char *text = config_serialize(config), *again = NULL;

	ck_assert_int_eq(config_deserialize(text, &copy, &error), 0);
	ck_assert_str_eq(copy->socket, "/a\t\n%41\xff");
	ck_assert_uint_eq(copy->history_ns, 1500 * NS_PER_MS);
	ck_assert_ptr_null(copy->listen);
	ck_assert_str_eq(config_origin(copy, "history"), "--history");
	ck_assert_str_eq(labels_text(copy->label_rules, "/t/ops"), "who=ops");
	again = config_serialize(copy);
	ck_assert_str_eq(again, text);

	text[strlen(text) - 1] = '\0';
	ck_assert_int_eq(config_deserialize(text, &copy, &error), -EINVAL);
	ck_assert_int_eq(config_deserialize("", &copy, &error), -EINVAL);
}

static char changed_keys[256];

static void note_change(const char *key)
{
	size_t length = strlen(changed_keys);

	snprintf(changed_keys + length, sizeof(changed_keys) - length, "%s ", key);
}

START_TEST(a_reload_keeps_and_names_what_needs_a_restart)
{
	CLEANUP(config_free) struct config *running = load("--cpus|0|--ring-size|1M");
	CLEANUP(config_free)
	struct config *fresh = load(
		"--ring-size|1024K|--listen|localhost:1|--max-cgroups|5|--interval|2s|--events|"
		"x|--history|1s|--history-memory|1M|--plain-query|/metrics");

	ck_assert_int_eq(config_keep_fixed(fresh, running, note_change), 0);
	ck_assert_str_eq(changed_keys, "cpus max_cgroups listen ");
	ck_assert_str_eq(fresh->cpus, "0");
	ck_assert_str_eq(config_origin(fresh, "cpus"), "--cpus");
	ck_assert_ptr_null(fresh->listen);
	ck_assert_uint_eq(fresh->max_cgroups, 16384);
	ck_assert_uint_eq(fresh->interval_ns, 2 * NS_PER_S);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, no_flag_gives_the_defaults);
	tcase_add_loop_test(tests, a_flag_sets_its_value, 0, ARRAY_SIZE(accepted));
	tcase_add_test(tests, a_share_is_in_millionths);
	tcase_add_loop_test(tests, a_wrong_flag_is_refused_by_name, 0, ARRAY_SIZE(refused));
	tcase_add_loop_test(tests, help_and_version_need_no_readable_file, 0, 2);
	tcase_add_test(tests, help_shows_every_setting_with_its_default);
	tcase_add_test(tests, a_serialized_config_keeps_every_byte_and_origin);
	tcase_add_test(tests, a_reload_keeps_and_names_what_needs_a_restart);
}
