/* SPDX-License-Identifier: MIT */
/* The page that `w` opens. */
#include "top/grid.h"
#include "util/path.h"
#include "util/terminal.h"
#include "util/zone.h"
#include "why/explain.h"

void why_close(struct why_page *why)
{
	query_list_clear(&why->labels);
	free(why->cgroup);
	free(why->text);
	*why = (struct why_page){ 0 };
}

int why_open(struct why_page *why, const struct source *source, const struct cgperf_row *row)
{
	const char *path = cgperf_row_cgroup(row), *label;

	*why = (struct why_page){ .open = true, .stale = true, .was_live = !source->paused };
	for (size_t i = 0; (label = cgperf_snapshot_group_by(source->shown, i)); i++) {
		auto_free char *value = path_quote(cgperf_row_label(row, label) ?: "");

		why->labels.out_of_memory |= !value;
		query_list_add(&why->labels, "label=%s=%s", label, value ?: "");
	}
	if (!*path || streq(path, "/"))
		return 0;
	why->cgroup = strdup(path);
	if (!why->cgroup)
		why_close(why);
	return why->open ? 0 : -ENOMEM;
}

void why_ask(struct why_page *why, const struct source *source, const char *name)
{
	struct question question = { why->cgroup, &why->labels,
				     why->labels.count ? source->frame.choices.group_by : NULL,
				     name, source->shown };
	struct error error = { "cgperfd is out of reach" };
	size_t size;
	FILE *out;

	why->stale = false;
	free(TAKE(why->text));
	out = open_memstream(&why->text, &size);
	if (!out)
		return;
	if (*source->trouble.text || explain(source->client, &question, out, &error) < 0) {
		zone_rewrite_times(&error);
		print_line(out, "Cannot tell: %s", error.text);
	}
	fclose(out);
}

/* How much of `text` makes the next line of the screen. A long one breaks at a space. */
static size_t line_length(const char *text)
{
	auto_free char *line = strndup(text, strcspn(text, "\n"));
	size_t fitting = line ? terminal_fit(line, (size_t)MAX(COLS, 2)) : 0;
	const char *space = line && line[fitting] ? memrchr(line, ' ', fitting + 1) : NULL;

	return space && (size_t)(space - line) > fitting / 2 ? (size_t)(space - line) : fitting;
}

static const char *next_line(const char *text)
{
	size_t length = line_length(text);

	return text + length + (length == 0 || text[length] == '\n' || text[length] == ' ');
}

void draw_why(struct top *top)
{
	const char *text = top->why.text ?: "Asking...\n";
	struct cursor *cursor = &top->why.cursor;
	int y = header_height(top) + 1;
	size_t count = 0, page = (size_t)MAX(LINES - 1 - y, 1);

	for (const char *at = text; *at; at = next_line(at))
		count++;
	/* There is nothing to select, so the cursor is the first line on the screen. */
	cursor_place(cursor, count - MIN(count, page) + 1, y);
	for (size_t line = 0; *text && y < LINES - 1; line++, text = next_line(text)) {
		screen_style(line == 0 ? STYLE_STRONG : STYLE_PLAIN);
		if (line >= cursor->line)
			screen_left(y++, 0, COLS, "%.*s", (int)line_length(text), text);
	}
	screen_style(STYLE_HEADING);
	if (*text)
		screen_right(LINES - 2, COLS - 8, 8, "(more)");
}
