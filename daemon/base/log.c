/* SPDX-License-Identifier: MIT */
#include "base/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/stat.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "common/escape.h"

#define MESSAGE_SIZE 1280
#define QUEUE_LENGTH 64

struct message {
	const struct log_site *site;
	int priority;
	char text[MESSAGE_SIZE];
};

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_t writer;
	bool started, stopping;
	struct message queue[QUEUE_LENGTH];
	uint64_t queued, written, dropped;
} logger = { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };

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
	int length;

	escape_text(message->text, text);
	if (stderr_is_journal() &&
	    sd_journal_send("MESSAGE=%s", text, "PRIORITY=%d", message->priority,
			    "SYSLOG_IDENTIFIER=cgperfd", "CODE_FILE=%s", message->site->file,
			    "CODE_LINE=%d", message->site->line, "CODE_FUNC=%s",
			    message->site->function, NULL) >= 0)
		return;
	/* Not stdio: exit() would wait for its lock while a full pipe blocks the writer. */
	length = snprintf(line, sizeof(line), "cgperfd: %s%s\n",
			  message->priority == LOG_WARNING ? "warning: " : "", text);
	while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
		;
}

static void *write_queue(UNUSED void *argument)
{
	pthread_mutex_lock(&logger.lock);
	while (logger.written < logger.queued || !logger.stopping) {
		if (logger.written == logger.queued) {
			pthread_cond_wait(&logger.changed, &logger.lock);
			continue;
		}
		pthread_mutex_unlock(&logger.lock);
		deliver(&logger.queue[logger.written % QUEUE_LENGTH]);
		pthread_mutex_lock(&logger.lock);
		logger.written++;
	}
	pthread_mutex_unlock(&logger.lock);
	return NULL;
}

/* Whether the site may log now, and how many of its messages were held back before this one. */
static bool admit(struct log_site *site, unsigned *held_back)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);

	*held_back = 0;
	if (site->messages == 0 || now - site->window_start_ns >= LOG_WINDOW_NS) {
		*held_back = site->messages > LOG_BURST ? site->messages - LOG_BURST : 0;
		site->window_start_ns = now;
		site->messages = 0;
	}
	return ++site->messages <= LOG_BURST;
}

void log_write(struct log_site *site, int priority, const char *format, ...)
{
	struct message *message;
	unsigned held_back;
	va_list arguments;
	size_t length;

	pthread_mutex_lock(&logger.lock);
	if (!admit(site, &held_back) || logger.queued - logger.written == QUEUE_LENGTH) {
		logger.dropped++;
		pthread_mutex_unlock(&logger.lock);
		return;
	}
	message = &logger.queue[logger.queued % QUEUE_LENGTH];
	message->site = site;
	message->priority = priority;
	va_start(arguments, format);
	length = (size_t)vsnprintf(message->text, MESSAGE_SIZE, format, arguments);
	va_end(arguments);
	if (held_back && length < MESSAGE_SIZE)
		snprintf(message->text + length, MESSAGE_SIZE - length,
			 " (and %u like it, not shown)", held_back);

	if (logger.started) {
		logger.queued++;
		pthread_cond_signal(&logger.changed);
	} else {
		deliver(message);
	}
	pthread_mutex_unlock(&logger.lock);
}

int log_start(void)
{
	int r = pthread_create(&logger.writer, NULL, write_queue, NULL);

	logger.started = r == 0;
	return -r;
}

void log_stop(void)
{
	struct timespec deadline;

	if (!logger.started)
		return;
	pthread_mutex_lock(&logger.lock);
	logger.stopping = true;
	pthread_cond_signal(&logger.changed);
	pthread_mutex_unlock(&logger.lock);

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	if (pthread_timedjoin_np(logger.writer, NULL, &deadline) == 0)
		logger.started = false;
}

uint64_t log_dropped(void)
{
	uint64_t dropped;

	pthread_mutex_lock(&logger.lock);
	dropped = logger.dropped;
	pthread_mutex_unlock(&logger.lock);
	return dropped;
}
