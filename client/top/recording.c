/* SPDX-License-Identifier: MIT */
#include "top/recording.h"

#define READ_SIZE 65536

struct recording {
	int fd;
	off_t *ends; /* of each line, past its newline */
	size_t lines, capacity;
	bool cut_short;
};

void recording_free(struct recording *recording)
{
	if (!recording)
		return;
	close(recording->fd);
	free(recording->ends);
	free(recording);
}

static int add_line(struct recording *recording, off_t end)
{
	if (!GROW(recording->ends, recording->capacity, recording->lines + 1))
		return -ENOMEM;
	recording->ends[recording->lines++] = end;
	return 0;
}

static off_t end_of(const struct recording *recording, size_t line)
{
	return line > 0 ? recording->ends[line - 1] : 0;
}

/* What follows the last newline is whole if only that newline is missing. */
static int add_remainder(struct recording *recording, off_t size)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *last = NULL;

	if (size == end_of(recording, recording->lines))
		return 0;
	if (add_line(recording, size) < 0)
		return -ENOMEM;
	recording->cut_short = recording_read(recording, recording->lines, &last, NULL) < 0;
	recording->lines -= recording->cut_short;
	return 0;
}

static int find_lines(struct recording *recording)
{
	char bytes[READ_SIZE];
	off_t offset = 0;
	ssize_t size;

	for (; (size = pread(recording->fd, bytes, sizeof(bytes), offset)) > 0; offset += size)
		for (char *at = bytes; (at = memchr(at, '\n', (size_t)(bytes + size - at)));)
			if (add_line(recording, offset + (++at - bytes)) < 0)
				return -ENOMEM;
	return size < 0 ? -errno : add_remainder(recording, offset);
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
	return recording->lines;
}

bool recording_is_cut_short(const struct recording *recording)
{
	return recording->cut_short;
}

int recording_read(const struct recording *recording, size_t line,
		   struct cgperf_snapshot **snapshot, struct error *error)
{
	off_t start = end_of(recording, line - 1), length = end_of(recording, line) - start;
	auto_free char *text = NULL;
	ssize_t size;

	if (length > CGPERF_DOCUMENT_MAX)
		return error_set(error, -EMSGSIZE, "it is over the limit of %d MiB",
				 CGPERF_DOCUMENT_MAX >> 20);
	text = malloc((size_t)length);
	if (!text)
		return error_no_memory(error);
	size = pread(recording->fd, text, (size_t)length, start);
	if (size < 0)
		return error_set(error, -errno, "%m");
	return cgperf_snapshot_parse(text, (size_t)size, snapshot, error);
}
