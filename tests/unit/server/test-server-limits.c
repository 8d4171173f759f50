/* SPDX-License-Identifier: MIT */
/* No client can take the time, memory or descriptors that the server needs for others. */
#include <sys/resource.h>

#include "../../fixtures/serving.h"

START_TEST(nothing_is_encoded_or_held_while_nobody_reads)
{
	tick(1);
	get("/v1/snapshot");
	tick(5);
	settle();
	ck_assert_uint_eq(server->counts.encodings, 1);
	ck_assert_uint_eq(server_memory(server), 0);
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

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, serving_set_up, serving_tear_down);
	tcase_add_test(tests, nothing_is_encoded_or_held_while_nobody_reads);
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
	tcase_add_test(tests, other_routes_are_answered_in_the_middle_of_a_long_merge);
	tcase_add_test(tests, the_merge_of_a_client_that_hangs_up_is_freed_in_steps);
}
