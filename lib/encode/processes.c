/* SPDX-License-Identifier: MIT */
/* The reply of /v1/processes. */
#include "common/escape.h"
#include "encode/document.h"
#include "encode/encode.h"

struct counting {
	const struct event_set *events;
	const struct event_choice *choice;
	struct event_state states[EVENTS_MAX];
};

/* `amounts` is NULL for a process that did not run. */
static json_t *describe_counts(const struct counting *counting, const struct amount *amounts)
{
	json_t *object = json_object();

	for (size_t i = 0; i < counting->choice->count; i++) {
		size_t index = counting->choice->indices[i];
		const struct event *event = &counting->events->events[index];
		struct amount amount = amounts ? amounts[index] : (struct amount){ 0 };
		bool measured = counting->states[index].status <= EVENT_SCALED &&
				!event->system_only && amount_is_measured(&amount);

		object = document_with(object, event->key,
				       measured ? json_integer((json_int_t)amount.value)
						: json_null());
	}
	return object;
}

static json_t *describe_process(const struct process *process, const struct counting *counting)
{
	char comm[ESCAPED_SIZE(PROCESS_NAME_SIZE)];
	json_t *object;

	escape_name(process->comm, comm);
	object = json_pack("{s:i, s:i, s:s, s:i, s:s}", "pid", process->pid, "ppid", process->ppid,
			   "comm", comm, "threads", (int)process->threads, "cgroup",
			   process->cgroup);
	if (process->exited)
		object = document_with(object, "exited", json_true());
	if (counting->events)
		object = document_with(object, "delta", describe_counts(counting, process->delta));
	return object;
}

static void write_subtree(struct text *text, const struct process_table *table,
			  const struct counting *counting)
{
	text_string(text, "\"duration_ns\":");
	text_integer(text, table->duration_ns);
	text_string(text, ",\"events\":");
	document_write(text, document_events(table->events, counting->states, counting->choice));
	text_string(text, ",\"delta\":");
	document_write(text, describe_counts(counting, table->subtree));
	text_string(text, ",");
}

/* Rows are built and written one by one, as a tree of all of them would be many times as large. */
void encode_processes(struct text *text, const struct process_table *table,
		      const struct event_choice *events)
{
	struct counting counting = { .events = table->events, .choice = events };

	text_string(text, "{");
	if (table->events) {
		for (size_t i = 0; i < table->events->count; i++)
			counting.states[i] =
				event_state_from(&table->events->events[i], &table->system[i]);
		write_subtree(text, table, &counting);
	}
	text_string(text, "\"processes\":[");
	for (size_t i = 0; i < table->count && !text->failure; i++) {
		document_write(text, describe_process(&table->processes[i], &counting));
		text_string(text, ",");
	}
	text_close(text, "]}\n");
}
