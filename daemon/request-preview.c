/* SPDX-License-Identifier: MIT */
/* The interval in progress. All who ask at about the same time share one flush of the CPUs. */
#include "base/timer.h"
#include "requests.h"

/* However many ask, flushes take at most a fifth of the counting thread's time. */
#define PAUSE_MIN_NS (2 * NS_PER_MS)
#define PAUSE_FACTOR 4

struct waiter {
	preview_done done;
	void *request;
	struct waiter *prev, *next;
};

struct previews {
	struct command command;
	struct manager *manager;
	bool sent;
	struct waiter *current, *later; /* those who asked after it was sent need another */
	sd_event_source *timer;
	uint64_t pause_ends_ns;
};

static void answer(struct waiter **waiters, struct snapshot *snapshot, int failure,
		   const struct error *error)
{
	struct waiter *waiter, *next, *all = TAKE(*waiters);

	DL_FOREACH_SAFE(all, waiter, next) {
		waiter->done(waiter->request, snapshot ? 0 : failure,
			     snapshot ? snapshot_ref(snapshot) : NULL, error);
		free(waiter);
	}
}

static const struct error no_memory = { "out of memory" };

void previews_answer(struct previews *previews, struct interval *partial)
{
	CLEANUP(snapshot_unref)
	struct snapshot *snapshot = history_preview(previews->manager->history, partial);

	answer(&previews->current, snapshot, -ENOMEM, &no_memory);
}

/* Its report came first, so any who still wait get none. */
static void on_done(struct command *command)
{
	struct previews *previews = (struct previews *)command;
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	answer(&previews->current, NULL, command->result ?: -ENOMEM,
	       command->result ? &command->error : &no_memory);
	previews->sent = false;
	previews->pause_ends_ns = now + MAX(PAUSE_MIN_NS, PAUSE_FACTOR * command->cost_ns);
	if (previews->later)
		timer_set(previews->timer, previews->pause_ends_ns);
}

static int on_pause_over(UNUSED sd_event_source *source, UNUSED uint64_t time, void *userdata)
{
	struct previews *previews = userdata;

	previews->current = TAKE(previews->later);
	previews->sent = true;
	counting_send(previews->manager->counting, &previews->command);
	return 0;
}

void request_preview(void *manager, preview_done done, void *request)
{
	struct previews *previews = ((struct manager *)manager)->previews;
	struct waiter *waiter = malloc(sizeof(*waiter));

	if (!waiter) {
		done(request, -ENOMEM, NULL, &no_memory);
		return;
	}
	*waiter = (struct waiter){ .done = done, .request = request };
	DL_APPEND(previews->later, waiter);
	if (!previews->sent)
		timer_set(previews->timer, previews->pause_ends_ns);
}

struct previews *previews_new(struct manager *manager)
{
	auto_free struct previews *previews = calloc(1, sizeof(*previews));

	if (!previews || timer_new(manager->loop, &previews->timer, on_pause_over, previews) < 0)
		return NULL;
	previews->command.kind = COMMAND_PARTIAL;
	previews->command.done = on_done;
	previews->manager = manager;
	return TAKE(previews);
}

void previews_free(struct previews *previews)
{
	static const struct error stopping = { "the daemon is stopping" };

	if (!previews)
		return;
	answer(&previews->later, NULL, -ESHUTDOWN, &stopping);
	sd_event_source_disable_unref(previews->timer);
	free(previews);
}
