/* SPDX-License-Identifier: MIT */
#include "helper/helper.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "helper/specs-file.h"

#define PATIENCE_S 20

struct helper_channel {
	struct helper *helper;
	int socket;
};

struct helper {
	pid_t pid;
	atomic_bool broken;
	struct helper_channel channels[CHANNELS];
};

struct helper *helper_new(pid_t pid, const int sockets[CHANNELS])
{
	const struct timeval patience = { .tv_sec = PATIENCE_S };
	struct helper *helper = calloc(1, sizeof(*helper));

	for (size_t i = 0; i < CHANNELS; i++) {
		if (i != CHANNEL_ARCHIVE)
			setsockopt(sockets[i], SOL_SOCKET, SO_RCVTIMEO, &patience,
				   sizeof(patience));
		if (helper)
			helper->channels[i] = (struct helper_channel){ helper, sockets[i] };
		else
			close(sockets[i]);
	}
	if (helper)
		helper->pid = pid;
	return helper;
}

int helper_socket(const struct helper *helper)
{
	return helper->channels[CHANNEL_SERVING].socket;
}

struct helper_channel *helper_channel(struct helper *helper, enum channel channel)
{
	return &helper->channels[channel];
}

static int exchange(const struct helper_channel *channel, const struct helper_request *request,
		    struct helper_fds *fds, struct helper_reply *reply)
{
	ssize_t r =
		helper_send(channel->socket, request,
			    offsetof(struct helper_request, name) + strlen(request->name) + 1, fds);

	if (r < 0)
		return (int)r;
	r = helper_receive(channel->socket, reply, sizeof(*reply), fds);
	if (r >= 0)
		return 0;
	/* A late reply would be taken for that of the next request. */
	channel->helper->broken = true;
	for (size_t i = 0; i < CHANNELS; i++)
		shutdown(channel->helper->channels[i].socket, SHUT_RDWR);
	return (int)r;
}

static int ask(const struct helper_channel *channel, const struct helper_request *request,
	       struct helper_fds fds, struct error *error)
{
	struct helper_reply reply = { 0 };
	int r = exchange(channel, request, &fds, &reply);

	if (r < 0)
		return error_set(error, r, "the privileged helper does not answer: %s",
				 strerror(-r));
	if (reply.result < 0)
		return error_set(error, reply.result, "%s",
				 reply.error.text[0] ? reply.error.text : strerror(-reply.result));
	return fds.count ? fds.fds[0] : error_set(error, -EMFILE, "too many open files");
}

static int tell(struct helper *helper, enum helper_op op, uint32_t argument, struct error *error)
{
	return ask(&helper->channels[CHANNEL_SERVING],
		   &(struct helper_request){ .op = op, .argument = argument },
		   (struct helper_fds){ 0 }, error);
}

int helper_open_counter(void *channel, const struct counter_request *counter)
{
	struct helper_request request = {
		.op = HELPER_OPEN_COUNTER,
		.role = counter->role,
		.part = (uint32_t)counter->part,
		.cpu = counter->cpu,
		.argument = counter->argument,
	};
	struct helper_fds fds = { 0 };

	if (counter->spec)
		memcpy(request.name, counter->spec->event.name, sizeof(counter->spec->event.name));
	if (counter->group_fd >= 0) {
		request.flags |= HELPER_WITH_GROUP;
		fds.fds[fds.count++] = counter->group_fd;
	}
	if (counter->cgroup_fd >= 0) {
		request.flags |= HELPER_WITH_CGROUP;
		fds.fds[fds.count++] = counter->cgroup_fd;
	}
	return ask(channel, &request, fds, NULL);
}

int helper_open_cgroup(void *channel, int directory, const char *name)
{
	struct helper_request request = { .op = HELPER_OPEN_CGROUP, .flags = HELPER_WITH_CGROUP };

	if (strlen(name) >= sizeof(request.name))
		return -ENAMETOOLONG;
	memcpy(request.name, name, strlen(name) + 1);
	return ask(channel, &request, (struct helper_fds){ { directory }, 1 }, NULL);
}

int helper_open_archive(struct helper_channel *channel, struct error *error)
{
	return ask(channel, &(struct helper_request){ .op = HELPER_OPEN_ARCHIVE },
		   (struct helper_fds){ 0 }, error);
}

int helper_open_socket(struct helper *helper, enum listener_kind kind, struct error *error)
{
	return tell(helper, HELPER_OPEN_SOCKET, kind, error);
}

int helper_start_reader(struct helper *helper)
{
	return tell(helper, HELPER_START_READER, 0, NULL);
}

int helper_read_config(struct helper *helper, struct config **config, struct event_specs **specs,
		       struct error *error)
{
	auto_close int file = tell(helper, HELPER_READ_CONFIG, 0, error);
	auto_fclose FILE *in = NULL;
	auto_free char *text = NULL;
	size_t size = 0;

	if (file < 0)
		return file;
	in = lseek(file, 0, SEEK_SET) == 0 ? fdopen(file, "r") : NULL;
	if (!in)
		return error_no_memory(error);
	take_fd(&file);
	*specs = getdelim(&text, &size, '\0', in) > 0 ? specs_file_read(in) : NULL;
	return *specs ? config_deserialize(text, config, error) : error_no_memory(error);
}

void helper_settle_config(struct helper *helper, bool taken)
{
	tell(helper, HELPER_SETTLE_CONFIG, taken, NULL);
}

void helper_free(struct helper *helper)
{
	if (!helper)
		return;
	tell(helper, HELPER_QUIT, 0, NULL);
	for (size_t i = 0; i < CHANNELS; i++)
		close(helper->channels[i].socket);
	waitpid(helper->pid, NULL, helper->broken ? WNOHANG : 0);
	free(helper);
}
