/* SPDX-License-Identifier: MIT */
#include "archive/archiving.h"

#include <inttypes.h>

#include "archive/feed.h"
#include "archive/fetcher.h"
#include "archive/recorder.h"
#include "base/log.h"
#include "common/duration.h"

#define RETRY_NS NS_PER_S
#define STOP_PATIENCE_NS (5 * NS_PER_S)

/* The recorder is the writing thread's while this is under way, and otherwise ours. */
struct write {
	struct job job;
	struct block *block;
	int result;
	uint64_t began_ns; /* 0 unless it is under way */
};

struct archiving {
	struct write write;
	struct recorder recorder;
	struct worker writer;
	struct fetcher fetcher;
	struct mailbox *mailbox;
	bool abandoned;

	const struct history *history;
	struct feed feed;
	uint64_t retry_ns;

	struct archive_limits limits;
	uint64_t interval_ns;
	char *new_settings; /* that the recorder is yet to get */

	/* For the status. */
	struct reach reach;
	uint64_t bytes, bytes_aside, failures, lost_told_ns;
	struct error trouble, incident; /* why it does not record now; what it last got over */
	struct error warnings[5];
};

static const char *path_of(const struct archiving *archiving)
{
	return archiving->recorder.directory.path;
}

static const char *roughly(uint64_t ns, char text[DURATION_TEXT_SIZE])
{
	return duration_format(ns - ns % (ns >= NS_PER_S ? NS_PER_S : NS_PER_MS), text);
}

static const char *utc(uint64_t time_ns, char text[DURATION_TEXT_SIZE])
{
	struct tm parts;

	strftime(text, DURATION_TEXT_SIZE, "%FT%TZ",
		 gmtime_r(&(time_t){ (time_t)(time_ns / NS_PER_S) }, &parts));
	return text;
}

/* Each of these gives a warning, or NULL if there is no cause for it. */

static const char *tell_trouble(const struct archiving *archiving, struct error *text)
{
	char waiting[DURATION_TEXT_SIZE];

	if (!archiving->trouble.text[0])
		return NULL;
	error_format(text,
		     "cannot record in the archive %s: %s; %s of intervals are not recorded, and "
		     "wait in memory",
		     path_of(archiving), archiving->trouble.text,
		     roughly(archiving->feed.waiting_ns, waiting));
	return text->text;
}

static const char *tell_hang(const struct archiving *archiving, struct error *text)
{
	if (!archiving->fetcher.hangs)
		return NULL;
	error_format(text,
		     "cannot read the archive %s: the disk is too slow; answers have only what is "
		     "in memory",
		     path_of(archiving));
	return text->text;
}

static const char *tell_loss(const struct archiving *archiving, struct error *text)
{
	char lost[DURATION_TEXT_SIZE], from[DURATION_TEXT_SIZE], to[DURATION_TEXT_SIZE];
	const struct feed *feed = &archiving->feed;

	if (!feed->lost_ns)
		return NULL;
	error_format(text,
		     "%s of intervals were not recorded in the archive, most lately from %s to %s",
		     roughly(feed->lost_ns, lost), utc(feed->lost_from_ns, from),
		     utc(feed->lost_to_ns, to));
	return text->text;
}

static const char *tell_incident(const struct archiving *archiving, struct error *text)
{
	if (!archiving->incident.text[0])
		return NULL;
	error_format(text, "the archive %s: %s", path_of(archiving), archiving->incident.text);
	return text->text;
}

static const char *tell_aside(const struct archiving *archiving, struct error *text)
{
	if (!archiving->bytes_aside)
		return NULL;
	error_format(text,
		     "damaged databases that were set aside take %" PRIu64
		     " KiB in %s; move or delete them",
		     howmany(archiving->bytes_aside, 1024), path_of(archiving));
	return text->text;
}

static void set_trouble(struct archiving *archiving, const char *trouble)
{
	struct error text;

	if (streq(archiving->trouble.text, trouble))
		return;
	snprintf(archiving->trouble.text, sizeof(archiving->trouble.text), "%s", trouble);
	if (*trouble)
		log_warning("%s", tell_trouble(archiving, &text));
	else
		log_info("recording in the archive %s has resumed", path_of(archiving));
	if (!*trouble && archiving->lost_told_ns != archiving->feed.lost_ns) {
		archiving->lost_told_ns = archiving->feed.lost_ns;
		log_warning("%s", tell_loss(archiving, &text));
	}
}

static void run_write(struct job *job)
{
	struct archiving *archiving = (struct archiving *)job;

	archiving->write.result = recorder_write(&archiving->recorder, archiving->write.block);
}

static void take_report(struct archiving *archiving)
{
	struct recorder *recorder = &archiving->recorder;
	struct error text;

	archiving->reach = recorder->reach;
	archiving->bytes = recorder->bytes;
	archiving->bytes_aside = recorder->bytes_aside;
	fetcher_note_damage(&archiving->fetcher, recorder->damaged_blocks);
	recorder->damaged_blocks = 0;
	if (!recorder->incident.text[0])
		return;
	archiving->incident = recorder->incident;
	recorder->incident.text[0] = '\0';
	log_warning("%s", tell_incident(archiving, &text));
}

static void on_written(struct message *message);

static void post_write(struct archiving *archiving, struct block *block)
{
	struct recorder *recorder = &archiving->recorder;

	if (archiving->new_settings) {
		free(recorder->settings);
		recorder->settings = TAKE(archiving->new_settings);
		recorder->limits = archiving->limits;
		recorder->reopens = true;
	}
	recorder->suspect |= archiving->fetcher.suspect;
	archiving->fetcher.suspect = false;
	archiving->write = (struct write){
		{ .run = run_write, .done = on_written }, block, 0, now_ns(CLOCK_MONOTONIC)
	};
	worker_post(&archiving->writer, &archiving->write.job);
}

static void write_next(struct archiving *archiving)
{
	struct block *block;

	if (archiving->write.began_ns || now_ns(CLOCK_MONOTONIC) < archiving->retry_ns)
		return;
	block = feed_next(&archiving->feed, archiving->history);
	if (block)
		post_write(archiving, block);
}

static void on_written(struct message *message)
{
	struct archiving *archiving = (struct archiving *)message;
	CLEANUP(block_unref) struct block *block = TAKE(archiving->write.block);
	uint64_t now = now_ns(CLOCK_MONOTONIC), took_ns = now - archiving->write.began_ns;
	int r = archiving->write.result;

	archiving->write.began_ns = 0;
	take_report(archiving);
	if (block)
		feed_settle(&archiving->feed, block_last(block)->seq, r);
	if (r < 0 && r != -ESTALE) {
		archiving->failures++;
		archiving->retry_ns = now + RETRY_NS;
		set_trouble(archiving, archiving->recorder.error.text);
	} else if (r == 0 && took_ns < DISK_PATIENCE_NS) {
		set_trouble(archiving, "");
	}
	write_next(archiving);
}

static void check_pace(struct archiving *archiving)
{
	if (archiving->write.began_ns &&
	    now_ns(CLOCK_MONOTONIC) - archiving->write.began_ns >= DISK_PATIENCE_NS)
		set_trouble(archiving, "the disk is too slow");
}

void archiving_tick(struct archiving *archiving, const struct author *author)
{
	feed_note(&archiving->feed, archiving->history, author);
	check_pace(archiving);
	write_next(archiving);
}

void archiving_read(struct archiving *archiving, struct walk *walk,
		    void (*done)(void *request, struct walk *walk), void *request)
{
	fetcher_post(&archiving->fetcher, walk, done, request);
}

const struct reach *archiving_reach(const struct archiving *archiving)
{
	return &archiving->reach;
}

void archiving_describe(struct archiving *archiving, struct status *status)
{
	static typeof(tell_loss) *const tellers[] = { tell_trouble, tell_hang, tell_loss,
						      tell_incident, tell_aside };
	const struct feed *feed = &archiving->feed;
	struct stats *stats = &status->stats;

	check_pace(archiving);
	status->archive_directory = path_of(archiving);
	for (size_t i = 0; i < ARRAY_SIZE(tellers); i++)
		status_warn(status, tellers[i](archiving, &archiving->warnings[i]));
	stats_gauge(stats, "archive", "bytes", archiving->bytes, "What its directory takes.");
	stats_gauge(stats, "archive", "size_bytes", archiving->limits.bytes,
		    "The archive_size setting.");
	stats_gauge(stats, "archive", "seq", feed->taken_seq,
		    "The last interval that it has dealt with.");
	stats_gauge(stats, "archive", "waiting_ns", feed->waiting_ns,
		    "Intervals that are yet to be written.");
	stats_counter(stats, "archive", "unrecorded_ns", feed->lost_ns,
		      "Intervals that were given up, after waiting too long for the disk.");
	stats_counter(stats, "archive", "failures", archiving->failures,
		      "Attempts to write that failed.");
	stats_counter(stats, "archive", "damaged_blocks", archiving->fetcher.damaged_blocks,
		      "Times that a damaged block was passed over.");
	reach_stats(&archiving->reach, &archiving->limits, archiving->interval_ns, stats);
}

int archiving_new(const char *path, struct helper *helper, struct archiving **result,
		  struct error *error)
{
	CLEANUP(archiving_free) struct archiving *archiving = calloc(1, sizeof(*archiving));
	struct directory *directory;

	if (!archiving)
		return error_no_memory(error);
	directory = &archiving->recorder.directory;
	*directory = (struct directory){ strdup(path), helper_channel(helper, CHANNEL_ARCHIVE),
					 .fd = -1 };
	if (!directory->path)
		return error_no_memory(error);
	if (directory_lock(directory, error) == -EWOULDBLOCK) {
		error_prepend(error, "cannot use the archive %s: ", path);
		return -EBUSY;
	}
	archiving->reach.start_ns = 1; /* it may have anything, until the recorder has looked */
	*result = TAKE(archiving);
	return 0;
}

int archiving_configure(struct archiving *archiving, const struct archive_limits *limits,
			uint64_t interval_ns, const char *json)
{
	archiving->limits = *limits;
	archiving->interval_ns = interval_ns;
	free(archiving->new_settings);
	archiving->new_settings = strdup(json);
	return archiving->new_settings ? 0 : -ENOMEM;
}

int archiving_start(struct archiving *archiving, sd_event *loop, const struct history *history)
{
	int r = mailbox_new(loop, SD_EVENT_PRIORITY_NORMAL, &archiving->mailbox);

	archiving->history = history;
	r = r ?: worker_start(&archiving->writer, "cgperfd-write", archiving->mailbox)
		    ?: fetcher_start(&archiving->fetcher, &archiving->recorder.directory, loop,
 archiving->mailbox);
	if (r == 0)
		post_write(archiving, NULL);
	return r;
}

static void run_finish(struct job *job)
{
	recorder_finish(&((struct archiving *)job)->recorder);
}

static void on_finished(UNUSED struct message *message)
{
}

static bool drain(struct archiving *archiving, uint64_t until_ns)
{
	archiving->retry_ns = 0;
	for (write_next(archiving); archiving->write.began_ns; mailbox_open_all(archiving->mailbox))
		if (!worker_wait(&archiving->writer, until_ns))
			return false;
	archiving->write.job = (struct job){ .run = run_finish, .done = on_finished };
	archiving->retry_ns = UINT64_MAX;
	worker_post(&archiving->writer, &archiving->write.job);
	return worker_wait(&archiving->writer, until_ns);
}

void archiving_stop(struct archiving *archiving)
{
	uint64_t until_ns = now_ns(CLOCK_MONOTONIC) + STOP_PATIENCE_NS;
	char waiting[DURATION_TEXT_SIZE];

	if (!archiving->fetcher.worker.outbox)
		return;
	archiving->abandoned =
		!drain(archiving, until_ns) || !worker_wait(&archiving->fetcher.worker, until_ns);
	if (!archiving->abandoned)
		mailbox_open_all(archiving->mailbox);
	if (archiving->feed.waiting_ns)
		log_warning("the last %s of intervals were not recorded in the archive %s: %s",
			    roughly(archiving->feed.waiting_ns, waiting), path_of(archiving),
			    archiving->trouble.text[0] ? archiving->trouble.text
						       : "the disk is too slow");
}

void archiving_free(struct archiving *archiving)
{
	/* A thread that hangs on the disk still uses it, until the process ends. */
	if (!archiving || archiving->abandoned)
		return;
	worker_end(&archiving->writer);
	fetcher_end(&archiving->fetcher);
	mailbox_free(archiving->mailbox);
	feed_clear_at(&archiving->feed);
	close_at(&(int){ archiving->recorder.directory.fd });
	free(archiving->recorder.directory.path);
	free(archiving->recorder.settings);
	free(archiving->new_settings);
	free(archiving);
}
