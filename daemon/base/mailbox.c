/* SPDX-License-Identifier: MIT */
#include "base/mailbox.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

struct mailbox {
	_Atomic(struct message *) newest;
	int bell;
	sd_event_source *source;
};

void mailbox_post(struct mailbox *mailbox, struct message *message, void (*open)(struct message *))
{
	message->open = open;
	message->next = mailbox->newest;
	while (!atomic_compare_exchange_weak(&mailbox->newest, &message->next, message))
		;
	eventfd_write(mailbox->bell, 1);
}

void mailbox_open_all(struct mailbox *mailbox)
{
	struct message *message = atomic_exchange(&mailbox->newest, NULL), *oldest = NULL, *next;

	for (; message; message = next) {
		next = message->next;
		message->next = oldest;
		oldest = message;
	}
	for (message = oldest; message; message = next) {
		next = message->next;
		message->open(message);
	}
}

static int on_bell(UNUSED sd_event_source *source, int fd, UNUSED uint32_t events, void *userdata)
{
	eventfd_t rings;

	eventfd_read(fd, &rings);
	mailbox_open_all(userdata);
	return 0;
}

int mailbox_new(sd_event *loop, int64_t priority, struct mailbox **result)
{
	CLEANUP(mailbox_free) struct mailbox *mailbox = calloc(1, sizeof(*mailbox));
	int r;

	if (!mailbox)
		return -ENOMEM;
	mailbox->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (mailbox->bell < 0)
		return -errno;
	r = sd_event_add_io(loop, &mailbox->source, mailbox->bell, EPOLLIN, on_bell, mailbox);
	if (r >= 0)
		r = sd_event_source_set_priority(mailbox->source, priority);
	if (r < 0)
		return r;
	*result = TAKE(mailbox);
	return 0;
}

void mailbox_free(struct mailbox *mailbox)
{
	if (!mailbox)
		return;
	sd_event_source_disable_unref(mailbox->source);
	close_at(&mailbox->bell);
	free(mailbox);
}
