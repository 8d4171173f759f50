/* SPDX-License-Identifier: MIT */
#include "archive/fetcher.h"

#include "base/log.h"
#include "base/timer.h"
#include "common/hash.h"

struct read {
	struct job job;
	struct fetcher *fetcher;
	struct walk *walk;
	fetcher_done done; /* NULL once it has been given up */
	void *request;
	struct walk *stand_in; /* made beforehand, so that giving up cannot fail */
	struct read *prev, *next;

	int result;
	bool opened;
	uint64_t damaged_blocks;
	struct error error;
};

/* The file is opened each time, so it is always the one that is being written. */
static void run_read(struct job *job)
{
	struct read *read = (struct read *)job;
	CLEANUP(store_close) struct store store = { 0 };

	read->result = directory_read(read->fetcher->directory, &store.database);
	read->opened = read->result == 0;
	if (read->opened)
		read->result = walk_next(read->walk, &store);
	read->walk->failed = read->result < 0;
	read->damaged_blocks = store.damaged_blocks;
	read->error = store.database.error;
}

void fetcher_note_damage(struct fetcher *fetcher, uint64_t blocks)
{
	if (blocks)
		log_warning("the archive %s has a damaged block, whose time is left out",
			    fetcher->directory->path);
	fetcher->damaged_blocks += blocks;
}

static void watch_first(struct fetcher *fetcher)
{
	if (fetcher->reads)
		timer_set(fetcher->patience, now_ns(CLOCK_MONOTONIC) + DISK_PATIENCE_NS);
	else
		sd_event_source_set_enabled(fetcher->patience, SD_EVENT_OFF);
}

static void on_read(struct message *message)
{
	auto_free struct read *read = (struct read *)message;
	CLEANUP(walk_free) struct walk *walk = read->walk, *stand_in = read->stand_in;
	struct fetcher *fetcher = read->fetcher;

	DL_DELETE(fetcher->reads, read);
	fetcher->hangs &= fetcher->reads != NULL;
	watch_first(fetcher);

	/* A file that does not open is the writer's to tell of. */
	if (read->opened && read->result < 0)
		log_warning("cannot read the archive %s: %s", fetcher->directory->path,
			    read->error.text);
	fetcher->suspect |= read->result == -EUCLEAN;
	fetcher_note_damage(fetcher, read->damaged_blocks);
	if (read->done)
		read->done(read->request, TAKE(walk));
}

static int give_up(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *userdata)
{
	struct fetcher *fetcher = userdata;
	struct read *read;

	fetcher->hangs = true;
	DL_FOREACH(fetcher->reads, read)
		if (read->done)
			TAKE(read->done)(read->request, TAKE(read->stand_in));
	return 0;
}

int fetcher_start(struct fetcher *fetcher, const struct directory *directory, sd_event *loop,
		  struct mailbox *mailbox)
{
	fetcher->directory = directory;
	return timer_new(loop, &fetcher->patience, give_up, fetcher)
		       ?: worker_start(&fetcher->worker, "cgperfd-read", mailbox);
}

void fetcher_post(struct fetcher *fetcher, struct walk *walk, fetcher_done done, void *request)
{
	auto_free struct read *read = fetcher->hangs ? NULL : malloc(sizeof(*read));
	struct walk *stand_in = read ? malloc(sizeof(*stand_in)) : NULL;

	if (!stand_in) {
		walk->failed = true;
		done(request, walk);
		return;
	}
	*stand_in = (struct walk){ .failed = true, .resolved = true, .hopeless = true };
	*read = (struct read){ { .run = run_read, .done = on_read },
			       fetcher,
			       walk,
			       done,
			       request,
			       .stand_in = stand_in };
	DL_APPEND(fetcher->reads, read);
	if (fetcher->reads == read)
		watch_first(fetcher);
	worker_post(&fetcher->worker, &TAKE(read)->job);
}

void fetcher_end(struct fetcher *fetcher)
{
	worker_end(&fetcher->worker);
	sd_event_source_disable_unref(fetcher->patience);
}
