/* SPDX-License-Identifier: MIT */
/* Passes work to the thread that runs an event loop. Posting never blocks and cannot fail. */
#pragma once

#include <systemd/sd-event.h>

#include "common/util.h"

/* The first member of whatever is sent. */
struct message {
	void (*open)(struct message *message);
	struct message *next;
};

struct mailbox;

int mailbox_new(sd_event *loop, int64_t priority, struct mailbox **mailbox);

/* It must be empty. */
void mailbox_free(struct mailbox *mailbox);
DEFINE_CLEANUP(struct mailbox *, mailbox_free)

/* From any thread. Messages are opened in the order in which they were posted. */
void mailbox_post(struct mailbox *mailbox, struct message *message, void (*open)(struct message *));

/* Opens what is there. The loop does this by itself; it is for after the loop has ended. */
void mailbox_open_all(struct mailbox *mailbox);
