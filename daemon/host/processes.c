/* SPDX-License-Identifier: MIT */
#include "host/processes.h"

#include <fcntl.h>

#include "common/escape.h"
#include "common/number.h"
#include "host/cgroup-walk.h"
#include "host/pid-namespace.h"
#include "host/process-status.h"

struct listing {
	const struct cgroup_root *root;
	int proc_fd;
	bool in_pid_namespace;
	struct process_table *table;
	struct error *error;
	/*
	 * The top is threaded, and so is all below it. A threaded cgroup lists no processes: they
	 * are in its domain's list, which in this case the walk does not come to.
	 */
	bool by_thread;

	char *path;	 /* of the cgroup being read, as printed; "" for the root */
	size_t *lengths; /* of that path at each depth */
	size_t path_capacity, lengths_capacity;
};

static const char *current_path(const struct listing *listing)
{
	return listing->path[0] ? listing->path : "/";
}

static bool is_gone(int failure)
{
	return failure == -ENOENT || failure == -ESRCH || failure == -ENODEV;
}

/* With hidepid, a process that lives is as absent as one that has exited, and so is init. */
static bool is_hidden(const struct listing *listing, int failure)
{
	return failure == -EPERM || failure == -EACCES ||
	       (failure == -ENOENT && faccessat(listing->proc_fd, "1", F_OK, 0) < 0);
}

static int add_process(struct listing *listing, pid_t pid)
{
	struct process_table *table = listing->table;
	struct process process = { 0 };
	int r = process_status_read(listing->proc_fd, pid, &process);

	if (is_hidden(listing, r))
		return error_set(
			listing->error, -EACCES,
			"/proc hides process %d from the daemon (put its user in the group "
			"of the gid= mount option, and do not set ProtectProc=)",
			pid);
	if (r < 0 && !is_gone(r))
		return error_set(listing->error, r, "cannot read the status of process %d: %s", pid,
				 strerror(-r));
	/* Another thread group means that the number has passed to a thread meanwhile. */
	if (r < 0 || (process.pid != pid && !listing->by_thread))
		return 0;
	if (!GROW(table->processes, table->capacity, table->count + 1))
		return error_no_memory(listing->error);
	process.cgroup = strdup(current_path(listing));
	if (!process.cgroup)
		return error_no_memory(listing->error);
	table->processes[table->count++] = process;
	return 0;
}

static int refuse_namespace(struct error *error, const char *path)
{
	return error_set(
		error, -EOPNOTSUPP,
		"a pid namespace hides processes of %s from the daemon; " PID_NAMESPACE_CURE, path);
}

/* Returns a failure of the cgroup's file in `failure`, and any other as the result. */
static int add_members(struct listing *listing, int cgroup_fd, int *failure)
{
	const char *name = listing->by_thread ? "cgroup.threads" : "cgroup.procs";
	auto_close int fd = cgroup_openat(listing->root, cgroup_fd, name, 0);
	auto_fclose FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char line[32];

	if (!file) {
		*failure = fd < 0 ? fd : -errno;
		return 0;
	}
	take_fd(&fd);
	while (fgets(line, sizeof(line), file)) {
		pid_t pid = number_leading(line);
		int r = pid > 0 ? add_process(listing, pid) : 0;

		/* One outside our namespace is listed as 0. In the host's, that one has just gone.
		 */
		if (pid == 0 && listing->in_pid_namespace)
			return refuse_namespace(listing->error, current_path(listing));
		if (r < 0)
			return r;
	}
	*failure = ferror(file) ? -errno : 0;
	return 0;
}

static int read_cgroup(struct listing *listing, int fd, unsigned depth)
{
	int failure = fd, r = fd < 0 ? 0 : add_members(listing, fd, &failure);

	if (failure == -EOPNOTSUPP && depth == 0) {
		listing->by_thread = true;
		r = add_members(listing, fd, &failure);
	}
	if (r < 0 || failure == 0 || failure == -EOPNOTSUPP || is_gone(failure))
		return r;
	return error_set(listing->error, failure, "cannot list the processes of %s: %s",
			 current_path(listing), strerror(-failure));
}

/* Makes `name` the end of the path at that depth. At depth 0 it is a whole path. */
static int enter(struct listing *listing, const char *name, unsigned depth)
{
	size_t length = depth > 0 ? listing->lengths[depth - 1] : 0;

	if (!GROW(listing->lengths, listing->lengths_capacity, depth + 1) ||
	    !GROW(listing->path, listing->path_capacity, length + 1 + ESCAPED_SIZE(strlen(name))))
		return error_no_memory(listing->error);
	if (depth > 0)
		listing->path[length++] = '/';
	length += escape_name(name, listing->path + length);
	listing->lengths[depth] = length;
	return 0;
}

static int visit(void *userdata, int fd, UNUSED uint64_t id, UNUSED uint64_t parent_id,
		 const char *name, unsigned depth)
{
	int r = enter(userdata, name, depth);

	return r < 0 ? r : read_cgroup(userdata, fd, depth);
}

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return a->pid != b->pid ? a->pid - b->pid : strcmp(a->cgroup, b->cgroup);
}

/* A process is met twice if it moves, or its threads are spread. The first path in order wins. */
static void sort_and_merge(struct process_table *table)
{
	size_t kept = 0;

	if (table->count > 1)
		qsort(table->processes, table->count, sizeof(*table->processes), compare_processes);
	for (size_t i = 0; i < table->count; i++) {
		if (kept > 0 && table->processes[kept - 1].pid == table->processes[i].pid)
			free(table->processes[i].cgroup);
		else
			table->processes[kept++] = table->processes[i];
	}
	table->count = kept;
}

/* Drops doubled and final slashes, so that the root is "". */
static void tidy(char *path)
{
	size_t length = 0;

	for (const char *c = path; *c; c++)
		if (c[0] != '/' || (c[1] && c[1] != '/'))
			path[length++] = *c;
	path[length] = '\0';
}

/* Opens a cgroup by its printed path, and gives that path unescaped, for the caller to free. */
static int open_printed(const struct cgroup_root *root, const char *path, char **unescaped,
			struct error *error)
{
	int fd;

	*unescaped = strdup(path);
	if (!*unescaped)
		return error_no_memory(error);
	fd = unescape_name(*unescaped) < 0 ? -EINVAL : cgroup_open_path(root, *unescaped);
	if (fd == -ENOENT || fd == -ENOTDIR || fd == -ENAMETOOLONG)
		return error_set(error, -ENOENT, "there is no cgroup %s", path);
	if (fd == -EINVAL)
		return error_set(error, fd, "\"%s\" is not a cgroup's path as printed", path);
	return fd < 0 ? error_set(error, fd, "cannot open the cgroup %s: %s", path, strerror(-fd))
		      : fd;
}

int processes_check_cgroup(const struct cgroup_root *root, const char *path, struct error *error)
{
	auto_free char *unescaped = NULL;
	auto_close int fd = open_printed(root, path, &unescaped, error);

	return MIN(fd, 0);
}

static int list_subtree(struct listing *listing, const char *proc, const char *path)
{
	auto_free char *top = NULL;
	auto_close int fd = open_printed(listing->root, path, &top, listing->error);
	int r;

	if (fd < 0)
		return fd;
	/* Version 1 leaves out what it hides, without a trace. */
	if (listing->in_pid_namespace && (listing->root->version == 1 || proc_is_foreign(proc)))
		return refuse_namespace(listing->error, path);
	tidy(top);
	r = visit(listing, fd, 0, 0, top, 0);
	if (r < 0)
		return r;
	/* This stands unless a visit fails, and says more. */
	error_format(listing->error, "cannot walk the cgroups below %s", path);
	r = cgroup_walk(listing->root, fd, visit, listing);
	return is_gone(r) ? 0 : r;
}

int processes_list(const struct cgroup_root *root, const char *proc, const char *path,
		   struct process_table **table, struct error *error)
{
	CLEANUP(process_table_free) struct process_table *found = calloc(1, sizeof(*found));
	auto_close int proc_fd = open(proc, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct listing listing = {
		.root = root,
		.proc_fd = proc_fd,
		.in_pid_namespace = in_pid_namespace(proc),
		.table = found,
		.error = error,
	};
	int r;

	if (proc_fd < 0)
		return error_set(error, -EIO, "cannot open %s: %m", proc);
	if (!found)
		return error_no_memory(error);
	r = list_subtree(&listing, proc, path);
	free(listing.path);
	free(listing.lengths);
	if (r < 0)
		return r;
	sort_and_merge(found);
	*table = TAKE(found);
	return 0;
}
