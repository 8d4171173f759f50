/* SPDX-License-Identifier: MIT */
/* A file of snapshots, one to a line. Only where each line is, is kept in memory. */
#pragma once

#include "util/handles.h"

struct recording;

/* Takes the descriptor, which must allow pread(). */
int recording_open(int fd, struct recording **recording);
void recording_free(struct recording *recording);
DEFINE_CLEANUP(struct recording *, recording_free)

/* Blank lines are not among them, and nor is a last line that was cut short. */
size_t recording_lines(const struct recording *recording);
bool recording_is_cut_short(const struct recording *recording);

/* Lines count from 1. */
int recording_read(const struct recording *recording, size_t line,
		   struct cgperf_snapshot **snapshot, struct error *error);
size_t recording_line_bytes(const struct recording *recording, size_t line);
/* Its number as an editor shows it. */
size_t recording_line_in_file(const struct recording *recording, size_t line);
