/* SPDX-License-Identifier: MIT */
/* The interval in progress. */
#include "requests.h"

struct partial_request {
	struct command command;
	struct manager *manager;
	partial_done done;
	void *request;
};

/* The interval came just before, and is missing only if there was no memory for it. */
static void on_done(struct command *command)
{
	auto_free struct partial_request *asked = (struct partial_request *)command;
	struct snapshot *snapshot = asked->manager->partial;
	int r = command->result ?: snapshot ? 0 : error_no_memory(&command->error);

	asked->done(asked->request, r, snapshot, &command->error);
}

void request_partial(void *manager, partial_done done, void *request)
{
	struct partial_request *asked = malloc(sizeof(*asked));

	if (!asked) {
		done(request, -ENOMEM, NULL, &(struct error){ "out of memory" });
		return;
	}
	*asked = (struct partial_request){
		{ .kind = COMMAND_PARTIAL, .done = on_done }, manager, done, request
	};
	counting_send(asked->manager->counting, &asked->command);
}
