/* SPDX-License-Identifier: MIT */
/* The member of a snapshot that says where on a screen its rows are. */
#include "encode/members.h"

void write_layout(struct text *text, const struct layout *layout)
{
	if (!layout)
		return;
	write_integer(text, "\"layout\":{\"rows\":", layout->wanted_count);
	write_integer(text, "\"lines\":", layout->line_count);
	text_string(text, "\"places\":[");
	for (size_t i = 0; i < layout->window_count; i++) {
		const struct placement *place = &layout->window[i]->place;

		write_integer(text, "{\"line\":", place->line);
		if (place->hidden)
			write_integer(text, "\"hidden\":", place->hidden);
		if (place->last)
			text_string(text, "\"last\":true,");
		text_close(text, "},");
	}
	text_close(text, "]},");
}
