/* SPDX-License-Identifier: MIT */
/*
 * Reads the input as each kind of reply and as a recording, and prints what it can. Nothing that is
 * printed may control a terminal.
 */
#include <assert.h>
#include <locale.h>
#include <sys/mman.h>

#include "../fixtures/fuzz.h"
#include "common/escape.h"
#include "diff/print.h"
#include "output/outline.h"
#include "top/source/earlier.h"
#include "views/past-processes.h"
#include "views/printer.h"
#include "views/process-list.h"
#include "views/wait-list.h"
#include "why/print.h"

static void check_printable(const char *text)
{
	auto_free char *escaped = malloc(ESCAPED_SIZE(strlen(text)));

	escape_text(text, escaped);
	assert(streq(text, escaped));
}

static void check_lines(char *text, size_t length)
{
	assert(strlen(text) == length);
	for (char *line; (line = strsep(&text, "\n"));)
		check_printable(line);
}

static void print_with(const struct cgperf_snapshot *snapshot, enum flag_id form,
		       enum flag_id detail)
{
	struct options options = { 0 };
	auto_free char *text = NULL;
	size_t length;
	auto_printer struct printer printer = { .options = &options,
						.out = open_memstream(&text, &length) };

	options.value[FLAG_FROM] = options.value[form] = options.value[detail] = "1";
	assert(printer_print(&printer, snapshot) == 0);
	fclose(printer.out);
	check_lines(text, length);
}

static void check_outline(const struct cgperf_snapshot *snapshot, bool flat)
{
	auto_outline struct outline outline = { 0 };

	assert(outline_build(&outline, snapshot) == 0);
	assert(outline.count == snapshot_subject_count(snapshot));
	for (size_t i = 0; i < outline.count; i++) {
		auto_free char *name = entry_short_name(&outline.entries[i], flat);

		check_printable(name);
	}
}

static void check_diff(const struct cgperf_snapshot *snapshot)
{
	const char *json = cgperf_snapshot_json(snapshot);
	auto_changes struct changes changes = { 0 };
	auto_spans struct spans spans = { 0 };
	auto_free char *text = NULL;
	size_t length;
	FILE *out;

	for (enum side side = 0; side < SIDES; side++)
		if (cgperf_snapshot_parse(json, strlen(json), &spans.of[side], NULL) < 0 ||
		    cgperf_snapshot_parse(json, strlen(json), &spans.headings[side], NULL) < 0)
			return;
	if (changes_make(&changes, &spans, &(struct change_options){ .top = 9 }, NULL) < 0)
		return;
	out = open_memstream(&text, &length);
	assert(print_changes_table(&changes, out) == 0 && print_changes_csv(&changes, out) == 0);
	assert(print_changes_json(&changes, out) == 0);
	fclose(out);
	check_lines(text, length);
}

static void check_snapshot(const struct cgperf_snapshot *snapshot)
{
	print_with(snapshot, FLAG_JSON, FLAG_JSON);
	print_with(snapshot, FLAG_CSV, FLAG_PER_CPU);
	print_with(snapshot, FLAG_CSV, FLAG_RAW);
	print_with(snapshot, FLAG_SELF, FLAG_RAW);
	print_with(snapshot, FLAG_FLAT, FLAG_TOTAL);
	print_with(snapshot, FLAG_TOP, FLAG_TOP);
	check_diff(snapshot);
	check_outline(snapshot, false);
	check_outline(snapshot, true);
}

static void check_frame(const struct cgperf_snapshot *snapshot, bool laid_out)
{
	const struct choices choices = { .sort = { { "cpu_clock" }, 1 },
					 .layout = {
						 .tree = true, .skip = 1, .lines = 4, .fit = 3 } };
	struct marks marks = marks_of(snapshot, NS_PER_MS);
	CLEANUP(frame_clear) struct frame frame = { 0 };
	int r = frame_make(&frame, snapshot, laid_out, &choices, NULL);
	char branch[BRANCH_SIZE];

	assert((r == 0 || laid_out) && marks.first <= marks.last);
	for (size_t i = 0; i < frame.count; i++)
		entry_branch(frame_line(&frame, frame.first + i)->entry, 8, branch);
}

static void read_as_recording(const uint8_t *data, size_t size)
{
	CLEANUP(recording_free) struct recording *recording = NULL;
	int fd = memfd_create("recording", 0);

	assert(write(fd, data, size) == (ssize_t)size);
	assert(recording_open(fd, &recording) == 0);
	for (size_t line = 1; line <= recording_lines(recording); line++) {
		CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
		struct error error;

		if (recording_read(recording, line, &snapshot, &error) < 0) {
			check_printable(error.text);
			continue;
		}
		check_snapshot(snapshot);
		check_frame(snapshot, false);
		check_frame(snapshot, true);
	}
}

static void check_past(const struct cgperf_processes *processes)
{
	auto_free char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	assert(print_past_processes_table(processes, out) == 0);
	assert(print_past_processes_csv(processes, out) == 0);
	fclose(out);
	check_lines(text, length);
}

static void read_as_processes(const char *text, size_t size)
{
	CLEANUP(cgperf_processes_free) struct cgperf_processes *processes = NULL;
	auto_free const struct cgperf_process **sorted = NULL;
	auto_columns struct output_columns columns = { 0 };
	size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	if (cgperf_processes_parse(text, size, &processes, NULL) < 0)
		return;
	assert(output_columns_add_process_events(&columns, processes) == 0);
	sorted = sort_processes(processes, output_columns_default_sort(&columns), false);
	assert(sorted[cgperf_processes_count(processes)] == NULL);
	assert(strlen(cgperf_processes_json(processes)) == size - mark);
	if (cgperf_processes_heading(processes))
		check_past(processes);
}

static void read_as_status(const char *text, size_t size)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	const char *field;

	if (cgperf_status_parse(text, size, &status, NULL) < 0)
		return;
	assert(cgperf_status_text(status, "instance"));
	for (size_t i = 0; (field = cgperf_status_field(status, i)); i++)
		assert(cgperf_status_text(status, field));
}

static void print_why(const struct replies *replies, FILE *out)
{
	auto_findings struct findings findings = { 0 };

	assert(findings_make(&findings, replies, 3) == 0);
	assert(print_findings_text(&findings, out) == 0);
	assert(print_findings_json(&findings, out) == 0);
}

/* A document can be both waits and a snapshot, and then it is all that `why` needs. */
static void read_as_waits(const char *json, size_t size)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	CLEANUP(cgperf_waits_free) struct cgperf_waits *waits = NULL;
	auto_free char *text = NULL;
	size_t length;
	FILE *out;

	if (cgperf_waits_parse(json, size, &waits, NULL) < 0)
		return;
	out = open_memstream(&text, &length);
	assert(print_waits_table(waits, out) == 0 && print_waits_csv(waits, out) == 0);
	if (cgperf_snapshot_parse(json, size, &snapshot, NULL) == 0) {
		struct replies replies = { .subject = snapshot,
					   .before = snapshot,
					   .host = snapshot,
					   .waits = waits,
					   .window_ns = 1,
					   .long_wait_ns = 1 };

		print_why(&replies, out);
		if (cgperf_snapshot_row(snapshot, 0))
			replies.cgroup = cgperf_row_cgroup(cgperf_snapshot_row(snapshot, 0));
		print_why(&replies, out);
	}
	fclose(out);
	check_lines(text, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	setlocale(LC_CTYPE, size % 2 ? "C" : "C.UTF-8");
	read_as_recording(data, size);
	read_as_processes((const char *)data, size);
	read_as_status((const char *)data, size);
	read_as_waits((const char *)data, size);
	return 0;
}
