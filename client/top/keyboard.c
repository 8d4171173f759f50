/* SPDX-License-Identifier: MIT */
#include "top/keyboard.h"

#include "top/screen.h"

void keyboard_read(struct keyboard *keyboard)
{
	for (int key; (key = getch()) != ERR;)
		if (keyboard->count < KEYS_AHEAD_MAX)
			keyboard->keys[keyboard->count++] = key;
}

int keyboard_next(struct keyboard *keyboard)
{
	int key = keyboard->keys[0];

	if (keyboard->count == 0)
		return ERR;
	memmove(keyboard->keys, keyboard->keys + 1, --keyboard->count * sizeof(key));
	return key;
}

size_t keyboard_repeats(struct keyboard *keyboard, int key)
{
	size_t count = 0;

	for (; keyboard->count > 0 && keyboard->keys[0] == key; count++)
		keyboard_next(keyboard);
	return count;
}

bool keyboard_has_quit(const struct keyboard *keyboard)
{
	for (size_t i = 0; i < keyboard->count; i++) {
		int key = keyboard->keys[i];

		if (key == 'q' || key == 'Q' || key == '/' || key == '@')
			return key == 'q' || key == 'Q';
	}
	return false;
}
