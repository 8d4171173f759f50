/* SPDX-License-Identifier: MIT */
#include "host/process-status.h"

#include <errno.h>
#include <fcntl.h>

#include "common/number.h"

/* The kernel escapes a newline and a backslash, and leaves every other byte as it is. */
static void copy_name(char name[PROCESS_NAME_SIZE], const char *escaped)
{
	size_t length = 0;

	for (; *escaped && length < PROCESS_NAME_SIZE - 1; escaped++) {
		if (escaped[0] == '\\' && (escaped[1] == 'n' || escaped[1] == '\\'))
			name[length++] = *++escaped == 'n' ? '\n' : '\\';
		else
			name[length++] = *escaped;
	}
	name[length] = '\0';
}

static void take_line(struct status_parser *parser)
{
	const char *line = parser->line, *value;

	if ((value = skip_prefix(line, "Name:\t"))) {
		copy_name(parser->process.comm, value);
	} else if (skip_prefix(line, "State:\tZ")) {
		parser->zombie = true;
	} else if ((value = skip_prefix(line, "Tgid:"))) {
		parser->process.pid = number_leading(value);
	} else if ((value = skip_prefix(line, "PPid:"))) {
		parser->process.ppid = number_leading(value);
	} else if ((value = skip_prefix(line, "Threads:"))) {
		parser->process.threads = (unsigned)number_leading(value);
		parser->done = true;
	}
}

void status_parser_feed(struct status_parser *parser, const char *bytes, size_t size)
{
	while (size > 0 && !parser->done) {
		const char *newline = memchr(bytes, '\n', size);
		size_t length = newline ? (size_t)(newline - bytes) : size;
		size_t kept = MIN(length, sizeof(parser->line) - 1 - parser->length);

		memcpy(parser->line + parser->length, bytes, kept);
		parser->length += kept;
		if (!newline)
			return;
		parser->line[parser->length] = '\0';
		parser->length = 0;
		take_line(parser);
		bytes += length + 1;
		size -= length + 1;
	}
}

/* Not /proc/PID/stat, for which the kernel adds up the times of every thread. */
int process_status_read(int proc_fd, pid_t pid, struct process *process)
{
	struct status_parser parser = { 0 };
	char path[32], bytes[4096];
	auto_close int fd = -1;

	snprintf(path, sizeof(path), "%d/status", pid);
	fd = openat(proc_fd, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	while (!parser.done) {
		ssize_t size = read(fd, bytes, sizeof(bytes));

		if (size <= 0)
			return size < 0 ? -errno : -EBADMSG;
		status_parser_feed(&parser, bytes, (size_t)size);
	}
	/* One that is being reaped has lost its number or its threads already. */
	if (parser.process.pid == 0 || parser.process.threads == 0)
		return -ESRCH;
	/* A leader that has ended before its threads is a zombie too, but the process lives. */
	if (parser.zombie && parser.process.threads == 1)
		return -ESRCH;
	*process = parser.process;
	return 0;
}

int thread_stat_parse(const char *text, struct thread_stat *stat)
{
	enum {
		STATE = 3,
		CPU = 39,
		POLICY = 41
	};					/* as proc(5) numbers them */
	const char *field = strrchr(text, ')'); /* the name can hold anything */

	*stat = (struct thread_stat){ .tid = number_leading(text) };
	for (int i = STATE; field && (field = strchr(field, ' ')); i++) {
		field++;
		if (i == STATE)
			stat->is_runnable = *field == 'R';
		if (i == CPU)
			stat->cpu = (unsigned)number_leading(field);
		if (i == POLICY) {
			stat->policy = number_leading(field);
			return 0;
		}
	}
	return -EBADMSG;
}
