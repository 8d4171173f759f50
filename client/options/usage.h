/* SPDX-License-Identifier: MIT */
/* The commands and flags. Parsing and --help both come from these two tables. */
#pragma once

#include "common/flags.h"
#include "options/options.h"

struct command_info {
	const char *name, *arguments, *help;
};

struct flag_info {
	struct flag flag;
	const char *parameter; /* the daemon's name for it, if it is passed on */
	unsigned commands;     /* a bit for each that takes it */
};

extern const struct command_info command_infos[COMMANDS];
extern const struct flag_info flag_infos[FLAGS];

/* COMMANDS, for none in particular, takes every flag. */
static inline bool command_takes(enum command command, size_t flag)
{
	return command == COMMANDS || flag_infos[flag].commands & 1U << command;
}

/* For one command, or with COMMANDS for all. */
void print_help(enum command command);
