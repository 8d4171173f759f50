/* SPDX-License-Identifier: MIT */
#include "base/log.h"

#include <errno.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/stat.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-daemon.h>
#include <systemd/sd-journal.h>

#include "base/thread.h"
#include "common/escape.h"

#define MESSAGE_SIZE 1280
#define QUEUE_LENGTH 64

struct message {
	const struct log_site *site;
	int priority;
	char text[MESSAGE_SIZE];
	atomic_bool ready;
};

/* There is no lock, so that no thread waits for another that is logging. */
static struct {
	pthread_t writer;
	sem_t wakeups;
	atomic_bool started, stopping;
	struct message queue[QUEUE_LENGTH];
	_Atomic uint64_t queued, written, dropped;
} logger;

static int level = LOG_INFO;

void log_set_level(int priority)
{
	level = priority;
}

static bool stderr_is_journal(void)
{
	const char *stream = getenv("JOURNAL_STREAM");
	char ours[64];
	struct stat status;

	if (!stream || fstat(STDERR_FILENO, &status) < 0)
		return false;
	snprintf(ours, sizeof(ours), "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	return streq(stream, ours);
}

static void deliver(const struct message *message)
{
	char text[ESCAPED_SIZE(MESSAGE_SIZE)], line[sizeof(text) + 32];
	const char *prefix = message->priority == LOG_WARNING ? "cgperfd: warning: " : "cgperfd: ";
	int length;

	escape_text(message->text, text);
	/*
	 * An error may be the last thing that the process says. journald looks up the unit of an
	 * entry's sender in /proc, too late if that has exited; a stream it knows the unit of.
	 */
	if (stderr_is_journal() && message->priority == LOG_ERR)
		prefix = SD_ERR;
	else if (stderr_is_journal() &&
		 sd_journal_send("MESSAGE=%s", text, "PRIORITY=%d", message->priority,
				 "SYSLOG_IDENTIFIER=cgperfd", "CODE_FILE=%s", message->site->file,
				 "CODE_LINE=%d", message->site->line, "CODE_FUNC=%s",
				 message->site->function, NULL) >= 0)
		return;
	/* Not stdio: exit() would wait for its lock while a full pipe blocks the writer. */
	length = snprintf(line, sizeof(line), "%s%s\n", prefix, text);
	while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
		;
}

static void write_ready(void)
{
	struct message *message;

	for (; (message = &logger.queue[logger.written % QUEUE_LENGTH])->ready; logger.written++) {
		deliver(message);
		message->ready = false;
	}
}

static void *write_queue(UNUSED void *argument)
{
	while (!logger.stopping) {
		sem_wait(&logger.wakeups);
		write_ready();
	}
	write_ready();
	return NULL;
}

/* The next place in the queue, or NULL if that is full. */
static struct message *claim(void)
{
	uint64_t next = logger.queued;

	do {
		if (next >= logger.written + QUEUE_LENGTH)
			return NULL;
	} while (!atomic_compare_exchange_weak(&logger.queued, &next, next + 1));
	return &logger.queue[next % QUEUE_LENGTH];
}

/* Whether the site may log now, and how many of its messages were held back before this one. */
static bool admit(struct log_site *site, unsigned *held_back)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	*held_back = 0;
	if (site->messages == 0 || now - site->window_start_ns >= LOG_WINDOW_NS) {
		unsigned messages = atomic_exchange(&site->messages, 0);

		*held_back = messages > LOG_BURST ? messages - LOG_BURST : 0;
		site->window_start_ns = now;
	}
	return ++site->messages <= LOG_BURST;
}

void log_write(struct log_site *site, int priority, const char *format, ...)
{
	struct message *message;
	unsigned held_back;
	va_list arguments;
	size_t length;

	if (priority > level)
		return;
	message = admit(site, &held_back) ? claim() : NULL;
	if (!message) {
		logger.dropped++;
		return;
	}
	message->site = site;
	message->priority = priority;
	va_start(arguments, format);
	length = (size_t)vsnprintf(message->text, MESSAGE_SIZE, format, arguments);
	va_end(arguments);
	if (held_back && length < MESSAGE_SIZE)
		snprintf(message->text + length, MESSAGE_SIZE - length,
			 " (and %u like it, not shown)", held_back);

	message->ready = true;
	if (logger.started)
		sem_post(&logger.wakeups);
	else
		write_ready();
}

int log_start(void)
{
	int r;

	sem_init(&logger.wakeups, 0, 0);
	r = thread_start(&logger.writer, "cgperfd-log", write_queue, NULL);
	logger.started = r == 0;
	return r;
}

void log_stop(void)
{
	struct timespec deadline;

	if (!logger.started)
		return;
	logger.stopping = true;
	sem_post(&logger.wakeups);

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	if (pthread_timedjoin_np(logger.writer, NULL, &deadline) == 0)
		logger.started = false;
}

uint64_t log_dropped(void)
{
	return logger.dropped;
}
