/* SPDX-License-Identifier: MIT */
/* A reply of /v1/processes. */
#include "cgperf/row.h"

struct cgperf_process {
	struct cgperf_row row;
	const char *comm;
	int pid, ppid;
	unsigned threads;
	bool exited;
};

struct cgperf_processes {
	struct reply reply;
	uint64_t duration_ns;
	struct cgperf_row subtree;
	struct cgperf_process *items;
	size_t count;
};

static int read_process(struct cgperf_process *process, struct reply *reply, json_t *object,
			struct error *error)
{
	process->comm = reply_string(reply, object, "comm");
	process->pid = (int)object_u64(object, "pid");
	process->ppid = (int)object_u64(object, "ppid");
	process->threads = (unsigned)object_u64(object, "threads");
	process->exited = json_is_true(json_object_get(object, "exited"));
	return row_read(&process->row, reply, object, error);
}

static int read_processes(struct reply *reply, json_t *root, struct error *error)
{
	struct cgperf_processes *processes = (struct cgperf_processes *)reply;
	json_t *list = json_object_get(root, "processes");
	int r;

	if (!json_is_array(list))
		return error_set(error, -EBADMSG, "the reply has no list of processes");
	processes->duration_ns = object_u64(root, "duration_ns");
	processes->count = json_array_size(list);
	processes->items = reply_alloc(reply, processes->count, sizeof(*processes->items));
	if (!processes->items)
		return -ENOMEM;
	r = row_read(&processes->subtree, reply, root, error);
	for (size_t i = 0; r >= 0 && i < processes->count; i++)
		r = read_process(&processes->items[i], reply, json_array_get(list, i), error);
	return r;
}

int cgperf_processes_parse(const char *json, size_t length, struct cgperf_processes **processes,
			   struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, sizeof(**processes), read_processes, &reply, error);

	if (r >= 0)
		*processes = (struct cgperf_processes *)reply;
	return r;
}

void cgperf_processes_free(struct cgperf_processes *processes)
{
	reply_free((struct reply *)processes);
}

const struct cgperf_process *cgperf_processes_at(const struct cgperf_processes *processes,
						 size_t index)
{
	return index < processes->count ? &processes->items[index] : NULL;
}

const struct cgperf_event *cgperf_processes_event(const struct cgperf_processes *processes,
						  size_t index)
{
	return reply_event(&processes->reply, index);
}

const char *cgperf_processes_json(const struct cgperf_processes *processes)
{
	return processes->reply.json;
}

size_t cgperf_processes_count(const struct cgperf_processes *processes)
{
	return processes->count;
}

uint64_t cgperf_processes_duration_ns(const struct cgperf_processes *processes)
{
	return processes->duration_ns;
}

const struct cgperf_row *cgperf_processes_subtree(const struct cgperf_processes *processes)
{
	return &processes->subtree;
}

int cgperf_process_pid(const struct cgperf_process *process)
{
	return process->pid;
}

int cgperf_process_ppid(const struct cgperf_process *process)
{
	return process->ppid;
}

const char *cgperf_process_comm(const struct cgperf_process *process)
{
	return process->comm;
}

unsigned cgperf_process_threads(const struct cgperf_process *process)
{
	return process->threads;
}

bool cgperf_process_exited(const struct cgperf_process *process)
{
	return process->exited;
}

const struct cgperf_row *cgperf_process_row(const struct cgperf_process *process)
{
	return &process->row;
}
