/* SPDX-License-Identifier: MIT */
#include "serving.h"

#include <sys/socket.h>
#include <sys/un.h>

sd_event *loop;
struct sample *sample;
struct server *server;
static struct sockaddr_un addresses[LISTENER_KINDS];
static socklen_t address_lengths[LISTENER_KINDS];
struct text received;
static partial_done finish_partial;
static void *partials[MAX_CLIENTS];
size_t partial_count;

static void fill_status(UNUSED void *userdata, struct status *status)
{
	*status = (struct status){ "bpf", "first", "/sys/fs/cgroup",
				   2,	  "none",  .events = sample->events };
}

void finish(size_t call)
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

void serving_set_up(void)
{
	struct server_backend backend = { NULL, fill_status, start_partial, refuse_processes,
					  .out_of_memory = NULL };

	partial_count = 0;
	sample = sample_new(KEPT);
	ck_assert_int_ge(sd_event_new(&loop), 0);
	ck_assert_int_eq(server_new(loop, sample->history, &backend, &server, NULL), 0);
	server_configure(server,
			 &(struct server_settings){ { "host", "abc", "bpf", 3600 * NS_PER_S },
						    sample->events,
						    sample->metrics,
						    "/v1/snapshot?format=keyed",
						    .max_clients = MAX_CLIENTS });
	listen_on(LISTENER_UNIX);
	listen_on(LISTENER_PLAIN);
}

void serving_tear_down(void)
{
	server_free(server);
	sd_event_unref(loop);
	sample_free(sample);
	text_clear(&received);
}

void settle(void)
{
	while (sd_event_run(loop, 1000) > 0)
		continue;
}

void tick(unsigned times)
{
	while (times--) {
		sample_tick(sample);
		server_publish(server);
	}
}

void add_many_cgroups(void)
{
	for (int i = 0; i < 4000; i++) {
		char name[128];

		snprintf(name, sizeof(name), "%0100d", i);
		sample_add(sample, SLOT_ROOT, name);
	}
}

int connect_to(enum listener_kind kind)
{
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	ck_assert_int_eq(connect(fd, (struct sockaddr *)&addresses[kind], address_lengths[kind]),
			 0);
	return fd;
}

int ask(const char *target)
{
	int fd = connect_to(LISTENER_UNIX);

	ck_assert_int_gt(dprintf(fd, "GET %s HTTP/1.0\r\n\r\n", target), 0);
	return fd;
}

const char *receive(int fd, const char *awaited)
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

const char *get(const char *target)
{
	auto_close int fd = ask(target);

	return receive(fd, NULL);
}
