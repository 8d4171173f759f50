/* SPDX-License-Identifier: MIT */
#include "server/gzip.h"

#include <errno.h>

#define ZLIB_CONST
#include <zlib.h>

/* A row is much like the one before it, so a small window loses little. */
#define WINDOW_BITS 13
#define MEMORY_LEVEL 5
#define AS_GZIP 16

/* More than the header, the trailer and a flush take. */
#define FRAMING_BYTES 64

struct gzip {
	z_stream stream;
};

bool gzip_is_accepted(const char *codings)
{
	auto_free char *copy = codings ? strdup(codings) : NULL;

	for (char *rest = copy; rest;) {
		char name[8] = "", weight[8] = "1";

		sscanf(strsep(&rest, ","), " %7[^ \t;] ; %*1[qQ]=%7[0-9.]", name, weight);
		if (strcasecmp(name, "gzip") == 0 || strcasecmp(name, "x-gzip") == 0)
			return strtod(weight, NULL) > 0;
	}
	return false;
}

struct gzip *gzip_new(void)
{
	auto_free struct gzip *gzip = calloc(1, sizeof(*gzip));

	if (!gzip || deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, AS_GZIP + WINDOW_BITS,
				  MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return NULL;
	return TAKE(gzip);
}

void gzip_free(struct gzip *gzip)
{
	if (gzip)
		deflateEnd(&gzip->stream);
	free(gzip);
}

ssize_t gzip_write(struct gzip *gzip, const char *data, size_t *length, char *buffer, size_t size)
{
	z_stream *stream = &gzip->stream;
	int r;

	/* No input grows by a third, so nothing is left over for the next call. */
	*length = MIN(*length, (size - FRAMING_BYTES) / 4 * 3);
	stream->next_in = (const Bytef *)data;
	stream->avail_in = (uInt)*length;
	stream->next_out = (Bytef *)buffer;
	stream->avail_out = (uInt)size;
	r = deflate(stream, *length ? Z_SYNC_FLUSH : Z_FINISH);
	if (r != (*length ? Z_OK : Z_STREAM_END) || stream->avail_out == 0)
		return -EIO;
	return (ssize_t)(size - stream->avail_out);
}
