/* SPDX-License-Identifier: MIT */
/* The reply of /v1/processes for a choice of intervals. */
#include "common/escape.h"
#include "encode/members.h"

static void write_delta(struct text *text, uint64_t ns)
{
	write_integer(text, "\"delta\":{\"cpu_clock\":", ns);
	text_close(text, "},");
}

static void write_process(struct text *text, const struct process_sum *sum, uint64_t ns)
{
	char comm[ESCAPED_SIZE(COMM_SIZE)];

	if (sum->key.pid) {
		write_integer(text, "{\"pid\":", sum->key.pid);
		write_integer(text, "\"ppid\":", sum->ppid);
	} else {
		text_string(text, "{\"pid\":null,\"ppid\":null,");
	}
	escape_name(sum->key.comm, comm);
	write_printable(text, "\"comm\":", comm);
	write_printable(text, "\"cgroup\":", sum->key.path->text);
	write_labels(text, "\"labels\":", sum->key.path);
	if (!sum->key.pid)
		write_integer(text, "\"exits\":", sum->exits);
	else if (sum->exits)
		text_string(text, "\"exited\":true,");
	write_delta(text, ns);
	text_close(text, "},");
}

int encode_process_history(struct text *text, const struct view *view, size_t *done,
			   int64_t *budget)
{
	const struct process_selection *selection = view->processes;

	if (*done == 0) {
		write_heading(text, view);
		write_delta(text, selection->ns);
		text_string(text, "\"rest\":{");
		write_delta(text, selection->rest_ns);
		text_close(text, "},\"processes\":[");
	}
	while (*done < selection->count && !text->failure) {
		const struct process_sum *sum = selection->sums[(*done)++];
		size_t length = text->length;

		write_process(text, sum, *done == selection->count ? selection->last_ns : sum->ns);
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	text_close(text, "]}\n");
	return 0;
}
