/* SPDX-License-Identifier: MIT */
#include "top/source/recording.h"

#define READ_SIZE 65536

struct extent {
	off_t start, end;
	size_t number; /* in the file */
};

struct recording {
	int fd;
	struct extent *lines;
	size_t count, capacity;
	bool cut_short;
};

void recording_free(struct recording *recording)
{
	if (!recording)
		return;
	close(recording->fd);
	free(recording->lines);
	free(recording);
}

/* A byte order mark is no text either. */
static bool has_text(const char *from, const char *to)
{
	while (from < to && *from && strchr(" \t\r\xef\xbb\xbf", *from))
		from++;
	return from < to;
}

static int add_line(struct recording *recording, struct extent line)
{
	if (!GROW(recording->lines, recording->capacity, recording->count + 1))
		return -ENOMEM;
	recording->lines[recording->count++] = line;
	return 0;
}

/* What follows the last newline is whole if only that newline is missing. */
static int add_remainder(struct recording *recording, struct extent line)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *last = NULL;

	if (add_line(recording, line) < 0)
		return -ENOMEM;
	/* The only line stays, so that the reader hears what is wrong with it. */
	recording->cut_short = recording->count > 1 &&
			       recording_read(recording, recording->count, &last, NULL) < 0;
	recording->count -= recording->cut_short;
	return 0;
}

static int find_lines(struct recording *recording)
{
	struct extent line = { .number = 1 };
	char bytes[READ_SIZE];
	bool is_blank = true;
	ssize_t size;

	while ((size = pread(recording->fd, bytes, sizeof(bytes), line.end)) > 0) {
		for (const char *at = bytes, *end = bytes + size; at < end;) {
			const char *newline = memchr(at, '\n', (size_t)(end - at));
			const char *next = newline ? newline + 1 : end;

			is_blank = is_blank && !has_text(at, newline ?: end);
			line.end += next - at;
			at = next;
			if (!newline)
				break;
			if (!is_blank && add_line(recording, line) < 0)
				return -ENOMEM;
			line = (struct extent){ line.end, line.end, line.number + 1 };
			is_blank = true;
		}
	}
	return size < 0 ? -errno : is_blank ? 0 : add_remainder(recording, line);
}

int recording_open(int fd, struct recording **recording)
{
	CLEANUP(recording_free) struct recording *made = calloc(1, sizeof(*made));
	int r;

	if (!made) {
		close(fd);
		return -ENOMEM;
	}
	made->fd = fd;
	r = find_lines(made);
	if (r < 0)
		return r;
	*recording = TAKE(made);
	return 0;
}

size_t recording_lines(const struct recording *recording)
{
	return recording->count;
}

bool recording_is_cut_short(const struct recording *recording)
{
	return recording->cut_short;
}

size_t recording_line_bytes(const struct recording *recording, size_t line)
{
	return (size_t)(recording->lines[line - 1].end - recording->lines[line - 1].start);
}

size_t recording_line_in_file(const struct recording *recording, size_t line)
{
	return recording->lines[line - 1].number;
}

int recording_read(const struct recording *recording, size_t line,
		   struct cgperf_snapshot **snapshot, struct error *error)
{
	size_t length = recording_line_bytes(recording, line);
	auto_free char *text = NULL;
	ssize_t size;

	if (length > CGPERF_DOCUMENT_MAX)
		return error_set(error, -EMSGSIZE, "it is over the limit of %d MiB",
				 CGPERF_DOCUMENT_MAX >> 20);
	text = malloc(length);
	if (!text)
		return error_no_memory(error);
	size = pread(recording->fd, text, length, recording->lines[line - 1].start);
	if (size < 0)
		return error_set(error, -errno, "%m");
	return cgperf_snapshot_parse(text, (size_t)size, snapshot, error);
}
