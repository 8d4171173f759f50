/* SPDX-License-Identifier: MIT */
/* The keys that were pressed. Those that come while top waits for a daemon are kept in order. */
#pragma once

#include "common/util.h"

#define KEYS_AHEAD_MAX 1024 /* more are dropped */

/* Start from zeros. */
struct keyboard {
	int keys[KEYS_AHEAD_MAX];
	size_t count;
};

/* Reads what has been typed. Neither this nor the next two wait. */
void keyboard_read(struct keyboard *keyboard);
/* ERR if there is none. */
int keyboard_next(struct keyboard *keyboard);
/* Takes the next keys for as long as they are `key`, as when it is held down, and counts them. */
size_t keyboard_repeats(struct keyboard *keyboard, int key);

/* Whether a `q` is waiting that is not a part of some text. */
bool keyboard_has_quit(const struct keyboard *keyboard);
