/* SPDX-License-Identifier: MIT */
/* The processes of a subtree: listed from /proc, and for a time counted by the engine. */
#include "host/pid-namespace.h"
#include "host/processes.h"
#include "requests.h"

struct process_request {
	struct command command;
	struct manager *manager;
	processes_done done;
	void *request;
	char path[];
};

/* The subtree may be gone by now, and then all of its processes have exited. */
static int add_the_living(const struct process_request *asked, struct process_table *counted,
			  struct error *error)
{
	CLEANUP(process_table_free) struct process_table *listed = NULL;
	int r = processes_list(asked->manager->root, "/proc", asked->path, &listed, error);

	if (r < 0)
		return r == -ENOENT ? 0 : r;
	return process_count_merge(counted, listed) < 0 ? error_no_memory(error) : 0;
}

static void on_counted(struct command *command)
{
	auto_free struct process_request *asked = (struct process_request *)command;
	CLEANUP(process_table_free) struct process_table *table = command->table;
	int r = command->result ?: add_the_living(asked, table, &command->error);

	asked->done(asked->request, r, r < 0 ? NULL : TAKE(table), &command->error);
}

static int count(struct manager *manager, const char *path, uint64_t duration_ns,
		 const atomic_bool *abandoned, processes_done done, void *request,
		 struct error *error)
{
	struct process_request *asked;
	int r;

	if (in_pid_namespace("/proc"))
		return error_set(
			error, -EOPNOTSUPP,
			"cannot count by process from inside a pid namespace; " PID_NAMESPACE_CURE);
	/* Before any CPU is interrupted. */
	r = processes_check_cgroup(manager->root, path, error);
	if (r < 0)
		return r;
	asked = malloc(sizeof(*asked) + strlen(path) + 1);
	if (!asked)
		return error_no_memory(error);
	*asked = (struct process_request){
		.command = { .kind = COMMAND_COUNT_PROCESSES,
			     .done = on_counted,
			     .path = asked->path,
			     .duration_ns = duration_ns,
			     .abandoned = abandoned },
		.manager = manager,
		.done = done,
		.request = request,
	};
	memcpy(asked->path, path, strlen(path) + 1);
	counting_send(manager->counting, &asked->command);
	return 0;
}

void request_processes(void *userdata, const char *path, uint64_t duration_ns,
		       const atomic_bool *abandoned, processes_done done, void *request)
{
	struct manager *manager = userdata;
	struct process_table *table = NULL;
	struct error error = { "" };
	int r = duration_ns ? count(manager, path, duration_ns, abandoned, done, request, &error)
			    : processes_list(manager->root, "/proc", path, &table, &error);

	if (r < 0 || table)
		done(request, r, table, &error);
}
