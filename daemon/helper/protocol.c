/* SPDX-License-Identifier: MIT */
#include "helper/protocol.h"

#include <stddef.h>
#include <sys/socket.h>

#include "counters/masks.h"

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(HELPER_FDS_MAX * sizeof(int))];
};

void helper_fds_close(struct helper_fds *fds)
{
	while (fds->count > 0)
		close(fds->fds[--fds->count]);
}

int helper_send(int socket, const void *message, size_t size, const struct helper_fds *fds)
{
	union control control = { .space = { 0 } };
	struct iovec data = { (void *)message, size };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };

	if (fds->count > 0) {
		header.msg_control = &control;
		header.msg_controllen = CMSG_SPACE(fds->count * sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(fds->count * sizeof(int));
		memcpy(CMSG_DATA(&control.header), fds->fds, fds->count * sizeof(int));
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) < 0 ? -errno : 0;
}

ssize_t helper_receive(int socket, void *message, size_t size, struct helper_fds *fds)
{
	union control control;
	struct iovec data = { message, size };
	struct msghdr header = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC));
	const struct cmsghdr *rights;

	fds->count = 0;
	if (received < 0)
		return -errno;
	rights = CMSG_FIRSTHDR(&header);
	if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
		fds->count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds->fds, CMSG_DATA(rights), fds->count * sizeof(int));
	}
	if (received == 0 || (header.msg_flags & (MSG_TRUNC | MSG_CTRUNC)))
		helper_fds_close(fds);
	if (header.msg_flags & MSG_TRUNC)
		return -EMSGSIZE;
	return received ?: -EPIPE;
}

bool helper_request_is_sound(const struct helper_request *request, size_t size, size_t fd_count)
{
	size_t name_at = offsetof(struct helper_request, name);

	if (size <= name_at || size > sizeof(*request) ||
	    strnlen(request->name, size - name_at) != size - name_at - 1)
		return false;
	if (request->op > HELPER_QUIT || request->flags > (HELPER_WITH_GROUP | HELPER_WITH_CGROUP))
		return false;
	if (request->op == HELPER_OPEN_CGROUP &&
	    (request->flags != HELPER_WITH_CGROUP || strchr(request->name, '/')))
		return false;
	return fd_count == (size_t)__builtin_popcount(request->flags);
}

static const struct event_spec *find_spec(const struct event_specs *specs, const char *name)
{
	for (size_t i = 0; i < specs->count; i++)
		if (streq(specs->specs[i].event.name, name))
			return &specs->specs[i];
	return NULL;
}

/* Hotplug changes the mask of an uncore PMU, so it is read again for a CPU that it lacked. */
static bool may_open_on(const struct event_spec *spec, const struct event_part *part, unsigned cpu)
{
	CLEANUP(masks_clear) struct masks masks = { 0 };
	struct cpu_list mask;

	if (cpu_list_has(&part->cpus, cpu))
		return true;
	return spec->event.system_only && masks_read(&masks, part, &mask) == 0 &&
	       cpu_list_has(&mask, cpu);
}

int helper_request_counter(const struct helper_request *request, const struct helper_fds *fds,
			   const struct event_specs *specs, const struct cpu_list *cpus,
			   struct counter_request *counter)
{
	bool of_event = request->role == COUNTER_EVENT || request->role == COUNTER_RING_EVENT;
	const struct event_spec *spec = find_spec(specs, request->name);

	if (request->role >= COUNTER_ROLES || !cpu_list_has(cpus, request->cpu))
		return -EINVAL;
	if (of_event && (!spec || request->part >= spec->part_count ||
			 !may_open_on(spec, &spec->parts[request->part], request->cpu)))
		return -EINVAL;
	*counter = (struct counter_request){
		.role = request->role,
		.spec = of_event ? spec : NULL,
		.part = of_event ? request->part : 0,
		.cpu = request->cpu,
		.group_fd = request->flags & HELPER_WITH_GROUP ? fds->fds[0] : -1,
		.cgroup_fd = request->flags & HELPER_WITH_CGROUP ? fds->fds[fds->count - 1] : -1,
		.argument = request->argument,
	};
	return 0;
}
