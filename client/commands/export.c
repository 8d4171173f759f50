/* SPDX-License-Identifier: MIT */
/* cgperfctl export. The frames of /v1/export go through the writer that the daemon uses. */
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <resolv.h>
#include <sys/mman.h>

#include "archive/writer.h"
#include "cgperf/transfer.h"
#include "commands/commands.h"
#include "commands/output-file.h"
#include "output/format.h"
#include "util/terminal.h"
#include "views/coverage.h"

struct export
{
	struct writer writer;
	int draft; /* the file is made here, where a failure leaves nothing behind */

	struct block *block; /* it has had parts so far */
	enum level level;
	uint64_t length_ns;
};

static void export_clear_at(struct export *export)
{
	writer_close_at(&export->writer);
	close_at(&export->draft);
	block_unref(export->block);
}

static int of_writer(const struct export *export, int r, struct error *error)
{
	return r < 0 ? error_set(error, -EIO, "cannot make the file: %s",
				 export->writer.store.database.error.text)
		     : 0;
}

static uint64_t number_of(json_t *line, const char *key)
{
	return (uint64_t)json_integer_value(json_object_get(line, key));
}

static int begin(struct export *export, json_t *line, struct error *error)
{
	auto_free char *settings = json_dumps(json_object_get(line, "settings"), JSON_COMPACT),
		       *path = NULL;
	const char *directory = secure_getenv("TMPDIR") ?: P_tmpdir;
	int r;

	if (number_of(line, "format") != ARCHIVE_FORMAT || !settings)
		return error_set(error, -EPROTO,
				 "the daemon has archive format %" PRIu64
				 ", and this cgperfctl has %d",
				 number_of(line, "format"), ARCHIVE_FORMAT);
	if (asprintf(&path, "%s/cgperf-export-XXXXXX", directory) < 0)
		return error_no_memory(error);
	export->draft = mkostemp(path, O_CLOEXEC);
	if (export->draft < 0)
		return error_set(error, -errno, "cannot make a file in %s: %m (set TMPDIR)",
				 directory);
	r = writer_open(&export->writer, path, NULL, settings);
	unlink(path);
	return of_writer(export, r, error);
}

static int write_block(struct export *export, struct error *error)
{
	CLEANUP(block_unref) struct block *block = TAKE(export->block);

	if (!block)
		return 0;
	for (size_t i = 0; i < block->record_count; i++)
		export->length_ns = count_add(export->length_ns, block->records[i].length_ns);
	return of_writer(export, writer_append(&export->writer, export->level, block), error);
}

static int take_frame(struct export *export, json_t *line, struct error *error)
{
	const char *text = json_string_value(json_object_get(line, "frame")) ?: "";
	auto_free uint8_t *frame = malloc(strlen(text) + 1);
	CLEANUP(block_unref) struct block *block = export->block ? block_ref(export->block) : NULL;
	int size = frame ? b64_pton(text, frame, strlen(text) + 1) : 0;
	int r = frame ? codec_decode(&export->writer.store.codec, frame, (size_t)MAX(size, 0),
				     &block)
		      : -ENOMEM;

	if (r == -ENOMEM)
		return error_no_memory(error);
	if (r < 0 || number_of(line, "level") >= LEVELS)
		return error_set(error, -EBADMSG, "a line of the reply is no frame of an archive");
	if (block == export->block)
		return 0;
	r = write_block(export, error);
	export->block = TAKE(block);
	export->level = (enum level)number_of(line, "level");
	return r;
}

static int take_line(struct export *export, struct line line, struct error *error)
{
	json_error_t fault;
	json_auto_t *root = json_loadb(line.text, line.length, 0, &fault);
	const char *why = json_string_value(json_object_get(root, "error"));

	if (!root)
		return error_set(error, -EBADMSG, "not JSON: %s", fault.text);
	if (why)
		return error_set(error, -EIO, "%s", why);
	return export->draft < 0 ? begin(export, root, error) : take_frame(export, root, error);
}

static int make_draft(struct export *export, struct cgperf_client *client,
		      const struct options *options, struct error *error)
{
	CLEANUP(transfer_free) struct transfer *transfer = NULL;
	struct line line;
	int r = transfer_start(client, "/v1/export", options_query(options), 0, &transfer, error);

	while (r == 0 && (r = transfer_next(transfer, NEVER, &line, error)) > 0)
		r = take_line(export, line, error);
	if (r == 0 && !export->block)
		return error_set(error, -ENOENT, "no interval is kept of that time");
	return r ?: write_block(export, error) ?: of_writer(export, writer_finish(&export->writer), error);
}

static int copy_out(int draft, const char *path, size_t *size, struct error *error)
{
	off_t end = lseek(draft, 0, SEEK_END);
	void *data = mmap(NULL, (size_t)end, PROT_READ, MAP_PRIVATE, draft, 0);
	int r;

	if (data == MAP_FAILED)
		return error_set(error, -EIO, "cannot make the file: %m");
	*size = (size_t)end;
	r = output_file_write(path, data, *size, error);
	munmap(data, *size);
	return r;
}

/* The frames do not say what they lack of the span, but a snapshot of it does. */
static void tell_gaps(struct cgperf_client *client, const struct options *options)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	auto_query_list struct query_list query = { 0 };

	options_add_time(options, &query);
	query_list_add(&query, "depth=0");
	if (options_have_time(options) &&
	    query_list_get_snapshot(&query, client, &snapshot, NULL) == 0)
		notice_coverage(snapshot);
}

int command_export(const struct options *options, struct cgperf_client *client)
{
	CLEANUP(export_clear) struct export export = { .draft = -1 };
	const char *path = options->value[FLAG_OUTPUT];
	char length[NUMBER_SIZE], bytes[NUMBER_SIZE];
	struct error error;
	size_t size = 0;
	int r = output_file_check(path, "an export", options->value[FLAG_ARCHIVE], &error)
		    ?: make_draft(&export, client, options, &error)
		    ?: copy_out(export.draft, path, &size, &error);

	if (r < 0)
		return complain_of_request(r, &error);
	tell_gaps(client, options);
	if (!output_file_is_stdout(path))
		print_line(stdout, "%s: %s of intervals in %s", path,
			   format_ns((double)export.length_ns, length),
			   format_bytes((double)size, bytes));
	return 0;
}
