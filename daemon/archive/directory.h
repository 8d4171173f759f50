/* SPDX-License-Identifier: MIT */
/* The archive's directory and the files in it. One daemon at a time has it locked. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "archive/database.h"
#include "helper/helper.h"

#define DIRECTORY_PATH_SIZE 64

struct directory {
	char *path;
	struct helper_channel *helper;
	atomic_int fd;	   /* negative until it has been opened; then the number stays */
	ino_t file_ids[3]; /* of the database, the log and its index, when they were opened */
};

/* Opens it, or the one that has its path now. Fails with -EWOULDBLOCK if another daemon has it. */
int directory_lock(struct directory *directory, struct error *error);

/* By which SQLite reaches the database. Any thread may ask. */
const char *directory_database(const struct directory *directory, char path[DIRECTORY_PATH_SIZE]);

/* Opens the database for reading, beside the writer or without one. Any thread may. */
int directory_read(const struct directory *directory, struct database *database);

/* Makes an empty database if there is none. SQLite gives its other files the same mode. */
int directory_create_database(const struct directory *directory, struct error *error);

/* The other two tell whether the files are still those that the first saw. */
void directory_note_files(struct directory *directory);
bool directory_has_database(const struct directory *directory);
bool directory_has_log(const struct directory *directory);

/* Gives the database's files another name, which it leaves in `name`. */
int directory_set_aside(const struct directory *directory, char name[NAME_MAX + 1],
			struct error *error);

/* What the database's files take, and what those take that were set aside. */
uint64_t directory_bytes(const struct directory *directory);
uint64_t directory_bytes_aside(const struct directory *directory);
