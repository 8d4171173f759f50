/* SPDX-License-Identifier: MIT */
/* The reply of /v1/waits. */
#include "encode/members.h"

static void write_paths(struct text *text, const struct pair *pair)
{
	write_printable(text, "\"cgroup\":", pair->waiter.path->text);
	write_printable(text, "\"behind\":", pair_holder_text(pair));
	write_labels(text, "\"labels\":", pair->waiter.path);
	if (pair->kind == HOLDER_CGROUP)
		write_labels(text, "\"behind_labels\":", pair->holder.path);
}

static void write_groups(struct text *text, const struct group_by *by, const struct pair *pair)
{
	write_group_labels(text, "\"labels\":", by, pair->waiter.group);
	if (pair->kind == HOLDER_CGROUP)
		write_group_labels(text, "\"behind_labels\":", by, pair->holder.group);
	else
		write_printable(text, "\"behind\":", pair_holder_text(pair));
}

int encode_waits(struct text *text, const struct view *view, size_t *done, int64_t *budget)
{
	if (*done == 0) {
		write_heading(text, view);
		text_string(text, "\"waits\":[");
	}
	while (*done < view->waits->count && !text->failure) {
		const struct pair *pair = view->waits->pairs[(*done)++];
		size_t length = text->length;

		text_string(text, "{");
		if (view->group_by)
			write_groups(text, view->group_by, pair);
		else
			write_paths(text, pair);
		write_integer(text, "\"ns\":", pair->ns);
		text_close(text, "},");
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	text_close(text, "]}\n");
	return 0;
}
