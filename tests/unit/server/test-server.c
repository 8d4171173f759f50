/* SPDX-License-Identifier: MIT */
/* What the server answers, and when. */
#include <sys/socket.h>

#include "../../fixtures/serving.h"
#include "config/resolve.h"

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

static int check_plain(char *query)
{
	const struct config config = { .plain_query = query,
				       .label_rules = sample->rules,
				       .metrics = sample->metrics };

	return config_check_plain_query(&config, sample->events, &(struct error){ "" });
}

START_TEST(a_plain_query_is_checked)
{
	ck_assert_int_eq(check_plain("/metrics?depth=1"), 0);
	ck_assert_int_eq(check_plain("/metrics?group_by=pod&top=1&by=cpus"), 0);
	ck_assert_int_eq(check_plain("/v1/stream"), -EINVAL);
	ck_assert_int_eq(check_plain("/none"), -EINVAL);
	ck_assert_int_eq(check_plain("/metrics?events=x"), -EINVAL);
	ck_assert_int_eq(check_plain("/metrics?group_by=pdo"), -EINVAL);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, serving_set_up, serving_tear_down);
	tcase_add_test(tests, a_snapshot_waits_for_the_first_interval_even_if_half_closed);
	tcase_add_loop_test(tests, the_past_is_found_or_said_to_be_gone, 0, ARRAY_SIZE(pasts));
	tcase_add_test(tests, a_since_from_before_a_restart_is_refused_before_the_first_interval);
	tcase_add_test(tests, clients_that_ask_the_same_share_one_encoding);
	tcase_add_test(tests, a_reader_that_falls_behind_is_told_what_it_missed);
	tcase_add_test(tests, a_stream_ends_with_an_error_when_its_event_goes);
	tcase_add_test(tests, health_fails_when_intervals_stop);
	tcase_add_test(tests, the_plain_socket_writes_one_body_whatever_it_is_sent);
	tcase_add_test(tests, at_the_end_streams_are_sent_in_full_and_those_who_wait_are_told);
	tcase_add_test(tests, a_plain_query_is_checked);
}
