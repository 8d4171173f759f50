/* SPDX-License-Identifier: MIT */
#include "helper/serve.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/listener-kind.h"
#include "base/shed.h"
#include "base/thread.h"
#include "config/resolve.h"
#include "helper/archive-directory.h"
#include "helper/child.h"
#include "helper/sockets.h"
#include "helper/specs-file.h"

/* The events that reloads have brought. The serving channel locks them only to swap a pointer. */
struct reloads {
	pthread_mutex_t lock;
	struct event_specs *taken, *offered; /* NULL while there are none */
};

/* One channel. */
struct session {
	const struct helper_grants *grants;
	struct reloads *reloads;
	enum channel channel;
	int socket, socket_file, plain_file;
	ino_t in_tree; /* the cgroup checked last, so that a descent takes one step at each level */
	struct succession readers;
};

/* Any process can open a cgroup that is not in the tree being reported. That gives -EXDEV. */
static int check_in_tree(struct session *session, int directory)
{
	const struct cgroup_root *root = session->grants->root;
	bool whole_hierarchy = root->global_path && !root->global_path[0];
	auto_close int above = -1;
	struct stat top, given, at;

	if (fstat(root->fd, &top) < 0 || fstat(directory, &given) < 0)
		return -errno;
	for (at = given; at.st_dev == top.st_dev;) {
		ino_t below = at.st_ino;
		int parent;

		if (whole_hierarchy || at.st_ino == top.st_ino || at.st_ino == session->in_tree) {
			session->in_tree = given.st_ino;
			return 0;
		}
		parent = openat(above < 0 ? directory : above, "..", O_PATH | O_CLOEXEC);
		if (parent < 0)
			return -errno;
		close_at(&above);
		above = parent;
		if (fstat(above, &at) < 0 || at.st_ino == below)
			break;
	}
	return -EXDEV;
}

static bool may_run(const struct config *config, const char *engine)
{
	return streq(config->engine, "auto") || streq(config->engine, engine);
}

static int open_counter(struct session *session, const struct helper_request *request,
			const struct helper_fds *fds)
{
	const struct helper_grants *grants = session->grants;
	struct counter_request counter;
	int r = -EINVAL;

	if (session->reloads->offered)
		r = helper_request_counter(request, fds, session->reloads->offered, grants->cpus,
					   &counter);
	if (r < 0)
		r = helper_request_counter(request, fds, session->reloads->taken ?: grants->specs,
					   grants->cpus, &counter);
	if (r < 0)
		return r;
	if ((counter.role >= COUNTER_RING_LEADER && !may_run(grants->config, "ring")) ||
	    (counter.cgroup_fd >= 0 && !may_run(grants->config, "native")))
		return -EINVAL;
	if (counter.cgroup_fd >= 0)
		r = check_in_tree(session, counter.cgroup_fd);
	return r < 0 ? r : counter_open(&counter);
}

static bool is_task_list(const char *name)
{
	return streq(name, "cgroup.procs") || streq(name, "cgroup.threads") || streq(name, "tasks");
}

/* Only directories and lists of tasks, and only in the tree being reported. */
static int open_cgroup(struct session *session, int directory, const char *name)
{
	struct stat root, from, to;
	auto_close int fd = -1;
	int r = check_in_tree(session, directory);

	if (r < 0)
		return r;
	if (fstat(session->grants->root->fd, &root) < 0 || fstat(directory, &from) < 0)
		return -errno;
	if (streq(name, "..") && from.st_ino == root.st_ino)
		return -EXDEV;
	fd = openat(directory, name,
		    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC |
			    (is_task_list(name) ? 0 : O_DIRECTORY));
	if (fd < 0 || fstat(fd, &to) < 0)
		return -errno;
	return to.st_dev == root.st_dev ? take_fd(&fd) : -EXDEV;
}

static int open_socket(struct session *session, uint32_t kind, struct error *error)
{
	const struct config *config = session->grants->config;

	if (kind == LISTENER_UNIX)
		return socket_listen_unix(config->socket, config->socket_group,
					  &session->socket_file, error);
	if (kind == LISTENER_PLAIN && config->plain_socket)
		return socket_listen_unix(config->plain_socket, config->socket_group,
					  &session->plain_file, error);
	if (kind == LISTENER_TCP && config->listen)
		return socket_listen_tcp(config->listen, error);
	return -EINVAL;
}

/* Offers `specs`, or none. The last offer is taken if `take`, and otherwise withdrawn. */
static void offer(struct reloads *reloads, struct event_specs *specs, bool take)
{
	pthread_mutex_lock(&reloads->lock);
	SWAP(reloads->offered, specs);
	if (take && specs)
		SWAP(reloads->taken, specs);
	pthread_mutex_unlock(&reloads->lock);
	event_specs_free(specs);
}

/* Returns a file with the config's text, a NUL, and the events. */
static int write_config(const struct config *config, const struct event_specs *specs)
{
	auto_free char *text = config_serialize(config);
	auto_close int file = memfd_create("config", MFD_CLOEXEC);
	auto_fclose FILE *out = text && file >= 0 ? fdopen(file, "w") : NULL;

	if (!out)
		return -ENOMEM;
	take_fd(&file);
	fwrite(text, strlen(text) + 1, 1, out);
	specs_file_write(out, specs);
	if (fflush(out) != 0 || ferror(out))
		return -ENOMEM;
	return fcntl(fileno(out), F_DUPFD_CLOEXEC, 0);
}

static int read_config(struct session *session, struct error *error)
{
	CLEANUP(config_free) struct config *config = NULL;
	struct event_specs *specs = NULL;
	int r = config_load(session->grants->argc, session->grants->argv, &config, error);

	if (r >= 0)
		r = config_resolve_events(config, &specs, error);
	if (r >= 0 && (r = write_config(config, specs)) < 0)
		r = error_no_memory(error);
	offer(session->reloads, specs, false);
	return r;
}

static void run_reader(int socket, void *userdata)
{
	const struct session *session = userdata;

	session->grants->read_names(socket, session->grants->config, session->readers.notes);
}

static int start_reader(struct session *session)
{
	if (!session->grants->config->names_root)
		return -EINVAL;
	return succession_next(&session->readers, "cgperfd-names", run_reader, session);
}

/* Returns a descriptor or an error; -ENODATA is success with nothing to pass. */
static int carry_out(struct session *session, const struct helper_request *request,
		     const struct helper_fds *fds, struct error *error)
{
	int r;

	if (request->op == HELPER_OPEN_CGROUP)
		return open_cgroup(session, fds->fds[0], request->name);
	if ((request->op == HELPER_OPEN_COUNTER) != (session->channel == CHANNEL_COUNTING) ||
	    (request->op == HELPER_OPEN_ARCHIVE) != (session->channel == CHANNEL_ARCHIVE))
		return -EINVAL;

	switch (request->op) {
	case HELPER_OPEN_COUNTER:
		pthread_mutex_lock(&session->reloads->lock);
		r = open_counter(session, request, fds);
		pthread_mutex_unlock(&session->reloads->lock);
		return r;
	case HELPER_OPEN_SOCKET:
		return open_socket(session, request->argument, error);
	case HELPER_READ_CONFIG:
		return read_config(session, error);
	case HELPER_SETTLE_CONFIG:
		offer(session->reloads, NULL, request->argument == 1);
		return -ENODATA;
	case HELPER_START_READER:
		return start_reader(session);
	case HELPER_OPEN_ARCHIVE:
		return archive_directory_open(config_archive(session->grants->config),
					      session->grants->config->user, error);
	default:
		socket_remove_unix(session->grants->config->socket, session->socket_file);
		socket_remove_unix(session->grants->config->plain_socket, session->plain_file);
		return -ENODATA;
	}
}

static int answer_one(struct session *session)
{
	struct helper_request request;
	struct helper_reply reply = { .result = -EINVAL };
	struct helper_fds fds;
	ssize_t size = helper_receive(session->socket, &request, sizeof(request), &fds);
	int r;

	if (size < 0)
		return (int)size;
	if (helper_request_is_sound(&request, (size_t)size, fds.count))
		reply.result = carry_out(session, &request, &fds, &reply.error);
	helper_fds_close(&fds);
	if (reply.result >= 0)
		fds.fds[fds.count++] = reply.result;
	r = helper_send(session->socket, &reply,
			offsetof(struct helper_reply, error.text) + strlen(reply.error.text) + 1,
			&fds);
	helper_fds_close(&fds);
	/* These two look up a group or a user, which loads libraries. */
	if (reply.result >= 0 &&
	    (request.op == HELPER_OPEN_SOCKET || request.op == HELPER_OPEN_ARCHIVE))
		shed_start();
	return r;
}

static void *answer_all(void *userdata)
{
	struct session *session = userdata;

	while (answer_one(session) == 0)
		;
	succession_end(&session->readers);
	close_at(&session->socket);
	close_at(&session->socket_file);
	close_at(&session->plain_file);
	return NULL;
}

void helper_serve(const int sockets[CHANNELS], const struct helper_grants *grants)
{
	struct reloads reloads = { .lock = PTHREAD_MUTEX_INITIALIZER };
	struct session sessions[CHANNELS];
	bool archives = config_archive(grants->config);
	pthread_t counting, archive;

	for (enum channel channel = 0; channel < CHANNELS; channel++)
		sessions[channel] =
			(struct session){ grants,	    &reloads,	       channel,
					  sockets[channel], .socket_file = -1, .plain_file = -1 };
	if (thread_start(&counting, "cgperfd-open", answer_all, &sessions[CHANNEL_COUNTING]) < 0 ||
	    (archives &&
	     thread_start(&archive, "cgperfd-mkdir", answer_all, &sessions[CHANNEL_ARCHIVE]) < 0))
		return;
	answer_all(&sessions[CHANNEL_SERVING]);
	pthread_join(counting, NULL);
	if (archives)
		pthread_join(archive, NULL);
	event_specs_free(reloads.offered);
	event_specs_free(reloads.taken);
}
