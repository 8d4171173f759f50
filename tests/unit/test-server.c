/* SPDX-License-Identifier: MIT */
/* The real server on real sockets, in one thread, with intervals that end when the test says. */
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "../support/sample.h"
#include "../support/unit.h"
#include "config/resolve.h"
#include "server/private.h"

#define MAX_CLIENTS 16
#define KEPT 10

static sd_event *loop;
static struct sample *sample;
static struct server *server;
static struct sockaddr_un addresses[LISTENER_KINDS];
static socklen_t address_lengths[LISTENER_KINDS];
static struct text received;
static partial_done finish_partial;
static void *partials[MAX_CLIENTS];
static size_t partial_count;

static void fill_status(UNUSED void *userdata, struct status *status)
{
	*status = (struct status){ "bpf", "first", "/sys/fs/cgroup",
				   2,	  "none",  .events = sample->events };
}

static void finish(size_t call)
{
	CLEANUP(snapshot_unref) struct snapshot *snapshot = sample_latest(sample);

	finish_partial(partials[call], 0, snapshot, NULL);
}

static void start_partial(UNUSED void *userdata, partial_done done, void *request)
{
	finish_partial = done;
	partials[partial_count++] = request;
}

static void refuse_processes(UNUSED void *userdata, UNUSED const char *path, uint64_t duration_ns,
			     UNUSED const atomic_bool *abandoned, processes_done done,
			     void *request)
{
	if (duration_ns > NS_PER_S)
		done(request, -E2BIG, NULL, &(struct error){ "too many processes ran" });
	else
		done(request, -EOPNOTSUPP, NULL, &(struct error){ "not on this engine" });
}

static void listen_on(enum listener_kind kind)
{
	struct sockaddr *address = (struct sockaddr *)&addresses[kind];
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);

	/* With only a family, the kernel picks an abstract name. */
	address->sa_family = AF_UNIX;
	address_lengths[kind] = sizeof(addresses[kind]);
	ck_assert(bind(fd, address, sizeof(sa_family_t)) == 0 && listen(fd, 128) == 0);
	ck_assert(getsockname(fd, address, &address_lengths[kind]) == 0);
	ck_assert_int_eq(server_listen(server, kind, fd), 0);
}

static void set_up(void)
{
	struct server_backend backend = { NULL, fill_status, start_partial, refuse_processes,
					  NULL };

	partial_count = 0;
	sample = sample_new(KEPT);
	ck_assert_int_ge(sd_event_new(&loop), 0);
	ck_assert_int_eq(server_new(loop, sample->history, &backend, &server, NULL), 0);
	server_configure(server,
			 &(struct server_settings){ { "host", "abc", "bpf", 3600 * NS_PER_S },
						    sample->events,
						    sample->metrics,
						    "/v1/snapshot?format=keyed",
						    MAX_CLIENTS });
	listen_on(LISTENER_UNIX);
	listen_on(LISTENER_PLAIN);
}

static void tear_down(void)
{
	server_free(server);
	sd_event_unref(loop);
	sample_free(sample);
	text_clear(&received);
}

/* Runs the loop until it has nothing to do at once. It would not return if the server spun. */
static void settle(void)
{
	while (sd_event_run(loop, 1000) > 0)
		continue;
}

#define run_until(condition) \
	while (!(condition)) \
	ck_assert_int_ge(sd_event_run(loop, 1000), 0)

static void tick(unsigned times)
{
	while (times--) {
		sample_tick(sample);
		server_publish(server);
	}
}

/* Enough that one snapshot does not fit in a socket's buffer. */
static void add_many_cgroups(void)
{
	for (int i = 0; i < 4000; i++) {
		char name[128];

		snprintf(name, sizeof(name), "%0100d", i);
		sample_add(sample, SLOT_ROOT, name);
	}
}

static int connect_to(enum listener_kind kind)
{
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	ck_assert_int_eq(connect(fd, (struct sockaddr *)&addresses[kind], address_lengths[kind]),
			 0);
	return fd;
}

/* HTTP/1.0, so that replies come without chunks and end with the connection. */
static int ask(const char *target)
{
	int fd = connect_to(LISTENER_UNIX);

	ck_assert_int_gt(dprintf(fd, "GET %s HTTP/1.0\r\n\r\n", target), 0);
	return fd;
}

/* Returns what arrives until `awaited` has, or until the end of the file if that is NULL. */
static const char *receive(int fd, const char *awaited)
{
	for (received.length = 0; text_reserve(&received, 1 << 20);) {
		ssize_t length = recv(fd, received.data + received.length, 1 << 20, MSG_DONTWAIT);

		ck_assert(length >= 0 || errno == EAGAIN);
		received.length += MAX(length, 0);
		received.data[received.length] = '\0';
		if (awaited ? length > 0 && strstr(received.data, awaited) : length == 0)
			break;
		ck_assert_msg(length != 0, "no %s in %.2000s", awaited, received.data);
		sd_event_run(loop, length > 0 ? 0 : 1000);
	}
	return received.data;
}

static const char *get(const char *target)
{
	auto_close int fd = ask(target);

	return receive(fd, NULL);
}

#define assert_has(reply, part) ck_assert_msg(strstr(reply, part), "%.2000s", received.data)

START_TEST(a_snapshot_waits_for_the_first_interval_even_if_half_closed)
{
	/* The library treats its oldest connection specially, so one would prove little. */
	int fds[] = { ask("/v1/snapshot"), ask("/v1/snapshot"), ask("/v1/snapshot") };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		shutdown(fds[i], SHUT_WR);
	run_until(server->lasting_count == ARRAY_SIZE(fds));
	assert_has(get("/healthz"), " 200 ");
	assert_has(get("/v1/status"), "\"seq\":0");
	assert_has(get("/metrics"), "\ncgperf_interval_seconds 3600\n");
	assert_has(get("/v1/snapshot?events=x"), " 400 ");
	tick(1);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		assert_has(receive(fds[i], NULL), "\"seq\":1,");
}

static const struct {
	const char *target, *part;
} pasts[] = {
	{ "/v1/snapshot?window=3s", "\"seq\":15,\"first_seq\":13," },
	{ "/v1/snapshot?window=1h", "\"first_seq\":6," },
	{ "/v1/snapshot?since=2", "\"first_seq\":6,\"missed\":3," },
	{ "/v1/snapshot?since=14", "\"seq\":15,\"time\"" },
	{ "/v1/snapshot?since=16", "intervals 6 to 15 are kept" },
	{ "/v1/snapshot?at=1700000008", "\"seq\":8," },
	{ "/v1/snapshot?at=1700000008.001&window=2s", "\"seq\":9,\"first_seq\":8," },
	{ "/v1/snapshot?at=1700000009&since=6", "\"seq\":9,\"first_seq\":7," },
	{ "/v1/snapshot?at=1700000009&since=9", " 400 " },
	{ "/v1/snapshot?at=1700000002", "runs from 1700000005.001 to 1700000015.000" },
	{ "/v1/snapshot?at=9000000000", " 404 " },
	{ "/v1/snapshot?at=-1ms", "\"seq\":15," },
	{ "/v1/history?since=0", "\"seq\":6,\"missed\":5," },
	{ "/v1/history", "\"seq\":6,\"time\"" },
	{ "/v1/history?cgroup=/none", " 404 " },
	{ "/v1/stream?since=16", " 404 " },
	{ "/v1/processes?cgroup=/&duration=1s", " 501 " },
	{ "/v1/processes?cgroup=/&duration=2s", " 400 " },
};

START_TEST(the_past_is_found_or_said_to_be_gone)
{
	tick(15);
	assert_has(get(pasts[_i].target), pasts[_i].part);
}

START_TEST(a_since_from_before_a_restart_is_refused_before_the_first_interval)
{
	assert_has(get("/v1/snapshot?since=7"), "no interval has ended yet");
}

START_TEST(clients_that_ask_the_same_share_one_encoding)
{
	int fds[] = { ask("/v1/stream"), ask("/v1/stream?since=0"), ask("/v1/snapshot"),
		      ask("/v1/stream?depth=0") };

	run_until(server->lasting_count == ARRAY_SIZE(fds));
	tick(1);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		receive(fds[i], "\"seq\":1,");
	ck_assert_uint_eq(server->counts.encodings, 2);
}

START_TEST(nothing_is_encoded_or_held_while_nobody_reads)
{
	tick(1);
	get("/v1/snapshot");
	tick(5);
	settle();
	ck_assert_uint_eq(server->counts.encodings, 1);
	ck_assert_uint_eq(server_memory(server), 0);
}

START_TEST(a_reader_that_falls_behind_is_told_what_it_missed)
{
	auto_close int fd = ask("/v1/stream?since=0");

	add_many_cgroups();
	tick(1);
	run_until(server->counts.encodings == 1);
	tick(KEPT + 4);
	settle();
	ck_assert_uint_eq(server->counts.encodings, 1);
	assert_has(receive(fd, "\"seq\":7,\"time\""), "\"seq\":6,\"missed\":4,");
}

START_TEST(a_stream_ends_with_an_error_when_its_event_goes)
{
	auto_close int fd = ask("/v1/stream?events=energy");

	receive(fd, "\r\n\r\n");
	snprintf(sample->events->events[SAMPLE_ENERGY].key, EVENT_NAME_SIZE, "other");
	tick(1);
	assert_has(receive(fd, NULL), "{\"error\":\"events: no event energy");
}

START_TEST(a_client_that_hangs_up_while_waiting_is_let_go)
{
	int fds[] = { ask("/v1/stream"), ask("/v1/snapshot"), ask("/v1/snapshot?now=1"),
		      connect_to(LISTENER_PLAIN) };

	run_until(server->lasting_count == 3 && partial_count == 1);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
	run_until(server->client_count == 0);
	tick(1);
	finish(0);
	ck_assert_uint_eq(server->counts.encodings + server->lasting_count, 0);
}

START_TEST(an_older_connection_does_not_delay_the_closing_of_others)
{
	auto_close int older = connect_to(LISTENER_UNIX);
	int unchunked = ask("/v1/stream"), chunked = connect_to(LISTENER_UNIX);

	dprintf(chunked, "GET /v1/stream HTTP/1.1\r\nHost: here\r\n\r\n");
	receive(unchunked, " 200 ");
	receive(chunked, " 200 ");
	get("/v1/history");
	close(unchunked);
	close(chunked);
	run_until(server->client_count <= 1);
	ck_assert_uint_eq(server->counts.timed_out, 0);
}

START_TEST(the_backend_is_asked_only_a_few_things_at_once)
{
	int last = -1;

	tick(1);
	for (int i = 0; i <= CALLS_MAX; i++) {
		last = ask("/v1/snapshot?now=1");
		run_until(server->counts.requests == (uint64_t)i + 1);
		settle();
	}
	ck_assert_uint_eq(partial_count, CALLS_MAX);
	assert_has(get("/v1/snapshot"), " 200 ");
	for (size_t i = 0; i <= CALLS_MAX; i++) {
		run_until(partial_count > i);
		finish(i);
	}
	assert_has(receive(last, NULL), " 200 ");
}

START_TEST(a_history_that_has_been_read_holds_no_memory)
{
	add_many_cgroups();
	tick(KEPT);
	get("/v1/history");
	ck_assert_uint_eq(server->counts.encodings, KEPT);
	ck_assert_uint_le(HASH_COUNT(server->bodies.shared), 2);
	ck_assert_uint_eq(server->spare_bytes, 0);
}

START_TEST(silent_and_stalled_clients_time_out_but_waiting_ones_do_not)
{
	int waiting = ask("/v1/stream?depth=0"), stalled, silent;

	add_many_cgroups();
	tick(1);
	run_until(server->clients[CLIENT_WAITING]);
	stalled = ask("/v1/snapshot");
	silent = connect_to(LISTENER_UNIX);
	dprintf(silent, "GET /healthz HT");
	run_until(server->counts.encodings == 1 && server->client_count == 3);
	server->timeout_ns = 20 * NS_PER_MS;
	timer_set_by(server->timeout, 0);
	run_until(server->client_count == 1);
	server->timeout_ns = CLIENT_TIMEOUT_NS;

	ck_assert_uint_eq(server->counts.timed_out, 2);
	ck_assert_ptr_null(strstr(receive(stalled, NULL), "]}\n"));
	tick(1);
	receive(waiting, "\"seq\":2,");
}

START_TEST(idle_connections_make_way_for_a_working_one)
{
	int first = connect_to(LISTENER_UNIX);

	for (int i = 1; i < 2 * MAX_CLIENTS - 1; i++)
		connect_to(LISTENER_UNIX);
	assert_has(get("/healthz"), " 200 ");
	ck_assert_uint_eq(server->counts.evicted, MAX_CLIENTS);
	ck_assert_str_eq(receive(first, NULL), "");
}

START_TEST(idle_connections_make_way_when_descriptors_run_out)
{
	struct rlimit limit;
	int fd;

	for (int i = 0; i < 8; i++)
		connect_to(LISTENER_UNIX);
	fd = ask("/healthz");
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ (rlim_t)fd + 4, limit.rlim_max });
	receive(fd, " 200 ");
	setrlimit(RLIMIT_NOFILE, &limit);
	ck_assert_uint_ge(server->counts.evicted, 6);
}

START_TEST(streams_leave_room_for_short_requests)
{
	for (unsigned i = 0; i < server_lasting_max(server); i++)
		receive(ask("/v1/stream"), " 200 ");
	assert_has(get("/v1/stream"), "14 clients are streaming or waiting");
	tick(1);
	assert_has(get("/v1/snapshot"), " 200 ");
}

START_TEST(the_longest_stalled_reader_pays_when_memory_runs_out)
{
	int first, second;

	add_many_cgroups();
	tick(1);
	first = ask("/v1/snapshot?depth=1");
	run_until(server->counts.encodings == 1);
	settle();
	second = ask("/v1/snapshot?depth=2");
	run_until(server->counts.encodings == 2);
	settle();
	server->memory_max = server_memory(server) * 3 / 4;

	assert_has(get("/v1/snapshot?depth=0"), " 200 ");
	ck_assert_ptr_null(strstr(receive(first, NULL), "]}\n"));
	assert_has(receive(second, NULL), "]}\n");
}

START_TEST(past_the_rate_only_health_and_status_are_answered)
{
	server->request_cost_ns = 1000 * NS_PER_S;
	server->request_burst = 3;
	tick(1);
	for (int i = 0; i < 3; i++)
		assert_has(get("/v1/snapshot"), " 200 ");
	assert_has(get("/metrics"), " 429 ");
	assert_has(get("/healthz"), " 200 ");
	assert_has(get("/v1/status"), "\"refused\":1");
	ck_assert(listener_admit(&server->listeners[LISTENER_UNIX],
				 now_ns(CLOCK_MONOTONIC) + server->request_cost_ns));
}

START_TEST(health_fails_when_intervals_stop)
{
	struct server_settings serving = server->settings;

	serving.origin.interval_ns = 10 * NS_PER_MS;
	server_configure(server, &serving);
	run_until(now_ns(CLOCK_MONOTONIC) > server->stale_ns);
	assert_has(get("/healthz"), " 503 ");
	tick(1);
	ck_assert_uint_gt(server->stale_ns, server->published_ns + 2 * NS_PER_S);
}

START_TEST(the_plain_socket_writes_one_body_whatever_it_is_sent)
{
	auto_close int fd = connect_to(LISTENER_PLAIN);
	const char *reply;

	dprintf(fd, "unasked for");
	add_many_cgroups();
	run_until(server->clients[CLIENT_WAITING]);
	tick(1);
	reply = receive(fd, NULL);
	ck_assert(skip_prefix(reply, "{\"system\":{\"cpu_clock\":2000000000,"));
	ck_assert_str_eq(reply + received.length - 4, "}}}\n");
}

START_TEST(other_routes_are_answered_in_the_middle_of_a_long_merge)
{
	auto_close int fd = -1;

	for (int i = 0; i < 4 * KEPT; i++)
		add_many_cgroups();
	tick(KEPT);
	fd = ask("/v1/snapshot?window=1h&top=1");
	run_until(server->clients[CLIENT_SLOW]);
	assert_has(get("/healthz"), " 200 ");
	ck_assert_ptr_nonnull(server->clients[CLIENT_SLOW]);

	/* Neither an interval nor a reload spoils it. */
	tick(1);
	server_configure(server, &server->settings);
	assert_has(receive(fd, NULL), "\"seq\":11,\"first_seq\":2,");
}

START_TEST(the_merge_of_a_client_that_hangs_up_is_freed_in_steps)
{
	const struct path_table *paths = history_source(sample->history)->paths;
	unsigned at_first;
	int fd;

	for (int i = 0; i < 40000; i++) {
		char name[32];

		snprintf(name, sizeof(name), "%d", i);
		sample_remove(sample, sample_add(sample, SLOT_ROOT, name));
	}
	tick(2);
	at_first = HASH_COUNT(paths->by_text);
	fd = ask("/v1/snapshot?window=1h");
	run_until(HASH_COUNT(paths->by_text) > 30000);
	close(fd);
	for (unsigned before; (before = HASH_COUNT(paths->by_text)) > at_first;) {
		ck_assert_int_ge(sd_event_run(loop, 1000), 0);
		ck_assert_uint_lt(before, HASH_COUNT(paths->by_text) + 10000);
	}
	ck_assert_uint_eq(server->counts.encodings, 0);
	assert_has(get("/v1/snapshot?window=1h&depth=0"), " 200 ");
}

START_TEST(at_the_end_streams_are_sent_in_full_and_those_who_wait_are_told)
{
	int behind = ask("/v1/stream?since=0"), chunked = connect_to(LISTENER_UNIX), waiting;

	dprintf(chunked, "GET /v1/stream?depth=0 HTTP/1.1\r\nHost: here\r\n\r\n");
	add_many_cgroups();
	run_until(server->lasting_count == 2);
	tick(3);
	receive(chunked, "\"seq\":3,");
	waiting = ask("/v1/snapshot?since=3");
	run_until(server->lasting_count == 3);

	server_stop(server);
	assert_has(receive(waiting, NULL), "the daemon is stopping");
	receive(chunked, "0\r\n\r\n");
	ck_assert(server_is_busy(server));
	assert_has(receive(behind, NULL), "\"seq\":3,");
	run_until(!server_is_busy(server));
}

START_TEST(a_plain_query_is_checked)
{
	struct error error;

	ck_assert_int_eq(config_check_plain_query("/metrics?depth=1", sample->events, &error), 0);
	ck_assert_int_eq(config_check_plain_query("/v1/stream", sample->events, &error), -EINVAL);
	ck_assert_int_eq(config_check_plain_query("/none", sample->events, &error), -EINVAL);
	ck_assert_int_eq(config_check_plain_query("/metrics?events=x", sample->events, &error),
			 -EINVAL);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, a_snapshot_waits_for_the_first_interval_even_if_half_closed);
	tcase_add_loop_test(tests, the_past_is_found_or_said_to_be_gone, 0, ARRAY_SIZE(pasts));
	tcase_add_test(tests, a_since_from_before_a_restart_is_refused_before_the_first_interval);
	tcase_add_test(tests, clients_that_ask_the_same_share_one_encoding);
	tcase_add_test(tests, nothing_is_encoded_or_held_while_nobody_reads);
	tcase_add_test(tests, a_reader_that_falls_behind_is_told_what_it_missed);
	tcase_add_test(tests, a_stream_ends_with_an_error_when_its_event_goes);
	tcase_add_test(tests, a_client_that_hangs_up_while_waiting_is_let_go);
	tcase_add_test(tests, an_older_connection_does_not_delay_the_closing_of_others);
	tcase_add_test(tests, the_backend_is_asked_only_a_few_things_at_once);
	tcase_add_test(tests, a_history_that_has_been_read_holds_no_memory);
	tcase_add_test(tests, silent_and_stalled_clients_time_out_but_waiting_ones_do_not);
	tcase_add_test(tests, idle_connections_make_way_for_a_working_one);
	tcase_add_test(tests, idle_connections_make_way_when_descriptors_run_out);
	tcase_add_test(tests, streams_leave_room_for_short_requests);
	tcase_add_test(tests, the_longest_stalled_reader_pays_when_memory_runs_out);
	tcase_add_test(tests, past_the_rate_only_health_and_status_are_answered);
	tcase_add_test(tests, health_fails_when_intervals_stop);
	tcase_add_test(tests, the_plain_socket_writes_one_body_whatever_it_is_sent);
	tcase_add_test(tests, other_routes_are_answered_in_the_middle_of_a_long_merge);
	tcase_add_test(tests, the_merge_of_a_client_that_hangs_up_is_freed_in_steps);
	tcase_add_test(tests, at_the_end_streams_are_sent_in_full_and_those_who_wait_are_told);
	tcase_add_test(tests, a_plain_query_is_checked);
}
