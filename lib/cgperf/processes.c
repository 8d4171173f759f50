/* SPDX-License-Identifier: MIT */
/* A reply of /v1/processes. */
#include "cgperf/snapshot.h"

struct cgperf_process {
	struct cgperf_row row;
	const char *comm;
	int pid, ppid;
	unsigned threads;
	uint64_t exits;
	bool exited, gathered;
};

struct cgperf_processes {
	struct cgperf_snapshot heading;
	bool of_intervals;
	uint64_t duration_ns;
	struct cgperf_row subtree, rest;
	struct cgperf_process *items;
	size_t count;
};

static int read_process(struct cgperf_process *process, struct reply *reply,
			const struct node *object, struct error *error)
{
	process->comm = reply_string(reply, object, "comm");
	process->pid = (int)object_u64(object, "pid");
	process->ppid = (int)object_u64(object, "ppid");
	process->threads = (unsigned)object_u64(object, "threads");
	process->exited = node_is(node_get(object, "exited"), NODE_TRUE);
	process->gathered = node_is(node_get(object, "pid"), NODE_NULL);
	process->exits = process->gathered ? object_u64(object, "exits") : process->exited;
	return row_read(&process->row, reply, object, error);
}

/* The history has one count of a process, so a reply from it need not list its events. */
static int read_intervals(struct cgperf_processes *processes, const struct node *root,
			  struct error *error)
{
	static const char events[] =
		"{\"cpu_clock\":{\"name\":\"cpu-clock\",\"unit\":\"ns\",\"status\":\"exact\"}}";
	struct reply *reply = &processes->heading.reply;
	auto_nodes struct nodes nodes;
	int r = nodes_parse(&nodes, events, strlen(events), false, error)
			?: reply_check_schema(root, error);

	if (r >= 0 && reply->event_count == 0)
		r = events_read(reply, nodes.root, error);
	if (r >= 0)
		r = reply_read_heading(&processes->heading, root, error);
	processes->duration_ns = processes->heading.interval_ns;
	return r;
}

static int read_processes(struct reply *reply, const struct node *root, struct error *error)
{
	struct cgperf_processes *processes = (struct cgperf_processes *)reply;
	const struct node *list = node_get(root, "processes");
	int r;

	if (!node_is(list, NODE_ARRAY))
		return error_set(error, -EBADMSG, "the reply has no list of processes");
	processes->duration_ns = object_u64(root, "duration_ns");
	processes->items = reply_alloc(reply, list->count, sizeof(*processes->items));
	if (!processes->items)
		return -ENOMEM;
	processes->of_intervals = node_get(root, "seq");
	r = processes->of_intervals ? read_intervals(processes, root, error) : 0;
	if (r >= 0)
		r = row_read(&processes->subtree, reply, root, error);
	if (r >= 0)
		r = row_read(&processes->rest, reply, node_get(root, "rest"), error);
	for_each_item(object, list)
		if (r >= 0)
			r = read_process(&processes->items[processes->count++], reply, object,
					 error);
	return r;
}

int cgperf_processes_parse(const char *json, size_t length, struct cgperf_processes **processes,
			   struct error *error)
{
	struct reply *reply;
	int r = reply_parse(json, length, false, sizeof(**processes), read_processes, &reply,
			    error);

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
	return reply_event(&processes->heading.reply, index);
}

const char *cgperf_processes_json(const struct cgperf_processes *processes)
{
	return processes->heading.reply.json;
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

const struct cgperf_snapshot *cgperf_processes_heading(const struct cgperf_processes *processes)
{
	return processes->of_intervals ? &processes->heading : NULL;
}

const struct cgperf_row *cgperf_processes_rest(const struct cgperf_processes *processes)
{
	return &processes->rest;
}

bool cgperf_process_gathered(const struct cgperf_process *process)
{
	return process->gathered;
}

uint64_t cgperf_process_exits(const struct cgperf_process *process)
{
	return process->exits;
}
