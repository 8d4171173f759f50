/* SPDX-License-Identifier: MIT */
/* What the privileged helper refuses. It runs in a thread, and a folder stands for the cgroups. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"
#include "helper/helper.h"
#include "helper/serve.h"

static struct config config;
static struct cgroup_root root;
static struct helper *helper;
static int hierarchy, ours[CHANNELS], theirs[CHANNELS];
static pthread_t thread;

static void *serve(UNUSED void *argument)
{
	const struct event_specs no_events = { 0 };
	const struct cpu_list cpus = { { 1 } };

	helper_serve(theirs,
		     &(struct helper_grants){ 0, NULL, &config, &no_events, &cpus, &root, NULL });
	return NULL;
}

static void start(void)
{
	hierarchy = open(folder_new(), O_RDONLY | O_DIRECTORY);
	folder_put("1", "root/a/b/cgroup.procs");
	folder_put("1", "root/a/b/memory.stat");
	folder_put("1", "other/c/cgroup.procs");
	config = (struct config){ .engine = "auto" };
	root = (struct cgroup_root){ .fd = openat(hierarchy, "root", O_RDONLY | O_DIRECTORY) };
	for (size_t i = 0; i < CHANNELS; i++) {
		int pair[2];

		ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair), 0);
		ours[i] = pair[0];
		theirs[i] = pair[1];
	}
	ck_assert_int_eq(pthread_create(&thread, NULL, serve, NULL), 0);
	helper = helper_new(getpid(), ours);
}

static void stop(void)
{
	helper_free(helper);
	pthread_join(thread, NULL);
	close(root.fd);
	close(hierarchy);
}

static int result_of(int fd)
{
	return fd < 0 ? fd : close(fd);
}

static int open_in(const char *path, const char *name)
{
	auto_close int directory = openat(hierarchy, path, O_RDONLY | O_DIRECTORY);

	ck_assert_int_ge(directory, 0);
	return result_of(
		helper_open_cgroup(helper_channel(helper, CHANNEL_SERVING), directory, name));
}

static int count(enum counter_role role, unsigned cpu, const char *path)
{
	auto_close int cgroup = path ? openat(hierarchy, path, O_RDONLY | O_DIRECTORY) : -1;
	struct counter_request request = {
		.role = role, .cpu = cpu, .group_fd = -1, .cgroup_fd = cgroup
	};

	return result_of(helper_open_counter(helper_channel(helper, CHANNEL_COUNTING), &request));
}

START_TEST(it_opens_cgroups_and_task_lists_in_the_reported_tree_alone)
{
	ck_assert_int_eq(open_in("root/a/b", "cgroup.procs"), 0);
	ck_assert_int_eq(open_in("root/a", ".."), 0);
	ck_assert_int_eq(open_in("root", "a"), 0);
	ck_assert_int_eq(open_in("root/a/b", "memory.stat"), -ENOTDIR);
	ck_assert_int_eq(open_in("root", "a/b"), -EINVAL);
	ck_assert_int_eq(open_in("root", ".."), -EXDEV);
	ck_assert_int_eq(open_in(".", "other"), -EXDEV);
	ck_assert_int_eq(open_in("other", "c"), -EXDEV);
	ck_assert_int_eq(open_in("other/c", "cgroup.procs"), -EXDEV);
}

/* A request that the helper lets through fails in the kernel, as a folder is no cgroup. */
START_TEST(it_counts_for_cgroups_in_the_reported_tree_alone)
{
	ck_assert_int_ne(count(COUNTER_CLOCK, 0, "root/a/b"), -EXDEV);
	ck_assert_int_eq(count(COUNTER_CLOCK, 0, "other/c"), -EXDEV);
}

START_TEST(it_opens_nothing_that_the_settings_leave_out)
{
	ck_assert_int_eq(count(COUNTER_CLOCK, 1, NULL), -EINVAL);
	ck_assert_int_eq(count(COUNTER_EVENT, 0, NULL), -EINVAL);
	ck_assert_int_eq(helper_open_socket(helper, LISTENER_PLAIN, NULL), -EINVAL);
	ck_assert_int_eq(helper_open_socket(helper, LISTENER_TCP, NULL), -EINVAL);
	ck_assert_int_eq(helper_start_reader(helper), -EINVAL);
	config.engine = "bpf";
	ck_assert_int_eq(count(COUNTER_RING_NAMES, 0, NULL), -EINVAL);
	ck_assert_int_eq(count(COUNTER_CLOCK, 0, "root"), -EINVAL);
}

/* With its replies unread, the helper's side of the serving channel is stuck as on a hung mount. */
START_TEST(the_counting_thread_is_answered_while_the_other_waits)
{
	struct helper_request request = { .op = HELPER_SETTLE_CONFIG };
	struct pollfd serving = { .fd = ours[CHANNEL_SERVING], .events = POLLOUT };
	struct helper_reply reply;
	unsigned sent = 0;

	for (; poll(&serving, 1, 100) == 1; sent++)
		ck_assert(send(serving.fd, &request, offsetof(struct helper_request, name) + 1, 0) >
			  0);
	ck_assert_int_eq(count(COUNTER_CLOCK, 1, NULL), -EINVAL);
	while (sent--)
		ck_assert(recv(serving.fd, &reply, sizeof(reply), 0) > 0);
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_checked_fixture(tests, start, stop);
	tcase_add_test(tests, it_opens_cgroups_and_task_lists_in_the_reported_tree_alone);
	tcase_add_test(tests, it_counts_for_cgroups_in_the_reported_tree_alone);
	tcase_add_test(tests, the_counting_thread_is_answered_while_the_other_waits);
	tcase_add_test(tests, it_opens_nothing_that_the_settings_leave_out);
}
