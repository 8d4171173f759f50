/* SPDX-License-Identifier: MIT */
/* Queries with `layout`, and the search that they share with top. */
#include "../../fixtures/sample.h"
#include "../../fixtures/unit.h"
#include "query/select.h"

#define POD "kubepods-pod11111111_2222_3333_4444_555555555555.slice"

/* Gives the lines of a reply, or its error. Each step does the least that it can. */
static const char *lay_out(struct sample *sample, const char *parameters, struct selector *selector)
{
	static struct error result;
	CLEANUP(snapshot_unref) struct snapshot *snapshot = sample_latest(sample);
	CLEANUP(query_free) struct query *query = NULL;
	auto_free char *target = NULL;
	int r;

	ck_assert_int_gt(asprintf(&target, "/v1/snapshot?%s", parameters), 0);
	r = query_parse(target, &query, &result) ?: -EAGAIN;
	while (r == -EAGAIN)
		r = select_step(selector, query, snapshot, sample->metrics, &(int64_t){ 1 },
				&result);
	if (r < 0 || !selector->selection)
		return result.text;
	result.text[0] = '\0';
	for (size_t i = selector->selection->row_count; i-- > 0;) {
		const struct cgroup_path *path = selector->selection->rows[i]->path;
		uint32_t hidden = selector->screen.layout.window[i]->place.hidden;

		error_prepend(&result, hidden ? "+%u " : " ", hidden);
		error_prepend(&result, "%.3s",
			      !path	    ? "G"
			      : path->depth ? cgroup_path_name(path)
					    : "/");
	}
	return result.text;
}

/* The ids go from 4 for a, in the order below, to 13 for p2. */
static struct sample *host_new(void)
{
	struct sample *sample = sample_new(2);
	uint32_t a = sample_add(sample, SLOT_ROOT, "a"), a1 = sample_add(sample, a, "a1");
	uint32_t a2 = sample_add(sample, a, "a2"), a3 = sample_add(sample, a, "a3");
	uint32_t b = sample_add(sample, SLOT_ROOT, "b"), b1 = sample_add(sample, b, "b1");
	uint32_t c = sample_add(sample, SLOT_ROOT, "c"), pod = sample_add(sample, SLOT_ROOT, POD);

	ck_assert(a == 4 && a3 == 7 && c == 10);
	sample_run(sample, a1, 0, 100, 0);
	sample_run(sample, a2, 0, 500, 0);
	sample_run(sample, b, 0, 50, 0);
	sample_run(sample, b1, 0, 10, 7);
	sample_run(sample, sample_add(sample, pod, "p1"), 0, 200, 0);
	sample_run(sample, sample_add(sample, pod, "p2"), 0, 250, 0);
	sample_tick(sample);
	return sample;
}

#define TREE "layout=tree&sort=cpu_clock"
#define LIST "layout=list&sort=cpu_clock"

static const struct {
	const char *parameters, *lines;
} cases[] = {
	{ TREE, "/ a a2 a1 a3 kub p2 p1 b b1 c " },
	{ TREE "&fit=11", "/ a a2 a1 a3 kub p2 p1 b b1 c " },
	{ TREE "&fit=10", "/+1 a+1 a2 a1 kub+2 b b1 " },
	{ TREE "&fit=4", "/+3 a+2 a2 kub+2 " },
	{ TREE "&fit=1", "/+6 a+2 a2 " },
	{ TREE "&fit=5&also=page_faults", "/+4 a+2 a2 b b1 " },
	{ TREE "&fit=4&self=1", "/+6 a+2 a2 " },
	{ TREE "&fit=4&unfold=11", "/+3 a+2 a2 kub p2 p1 " },
	{ TREE "&fit=4&unfold=8", "/+1 a+2 a2 kub+2 b b1 " },
	{ TREE "&fit=4&fold=4", "/+1 a+3 kub+2 b+1 " },
	{ TREE "&fit=4&selected=10", "/+2 a+2 a2 kub+2 c " },
	{ TREE "&fold=3&selected=10&unfold=4", "/+10 " },
	{ TREE "&rising=1&active=1", "/ b b1 kub p1 p2 a a1 a2 " },
	{ TREE "&skip=3&lines=3", "/ a a1 a3 kub " },
	{ TREE "&search=P1", "/ kub p1 " },
	{ TREE "&search=guaranteed/p2", "/ kub p2 " },
	{ TREE "&search=nothing", "" },
	{ LIST "&depth=1&self=1&lines=3", "a kub b " },
	{ LIST "&self=1&lines=3", "a2 p2 p1 " },
	{ LIST "&self=1&active=1&skip=99&lines=2", "b b1 " },
	{ LIST "&lines=3&selected=9", "b b1 a3 " },
	{ LIST "&lines=0", "" },
	{ LIST "&id=9,6", "a2 b1 " },
	{ LIST "&top=2&rising=1", "p2 a2 " },
	{ LIST "&group_by=qos&search=guar", "G " },
	{ "layout=list&sort=cpus&self=1&lines=2", "a2 p2 " },
	{ "layout=list&sort=page_faults&self=1&lines=3", "b1 a1 a2 " },
	{ "layout=list&sort=cpus,cpu_clock", "sort: no event cpus is counted; there are cpu_clock, "
					     "page_faults, cycles, energy" },
	{ "lines=3", "lines needs layout=tree or layout=list" },
	{ "layout=grid", "layout=grid: expected tree or list" },
};

START_TEST(a_query_gets_the_lines_of_its_screen)
{
	CLEANUP(sample_free) struct sample *sample = host_new();
	CLEANUP(selector_clear) struct selector selector = { 0 };

	ck_assert_str_eq(lay_out(sample, cases[_i].parameters, &selector), cases[_i].lines);
}

START_TEST(every_row_has_a_line_or_is_counted_as_hidden)
{
	CLEANUP(sample_free) struct sample *sample = sample_new(2);
	char parameters[256];
	const uint32_t rows = 300;

	for (uint32_t i = 1; i < rows; i++) {
		snprintf(parameters, sizeof(parameters), "%u", i);
		sample_run(sample,
			   sample_add(sample, SLOT_ROOT + (uint32_t)random_below(i), parameters), 0,
			   random_below(3) * random_below(1000), random_below(9));
	}
	sample_tick(sample);
	for (int round = 0; round < 200; round++) {
		CLEANUP(selector_clear) struct selector selector = { 0 };
		const struct layout *layout = &selector.screen.layout;
		size_t seen = 0;

		snprintf(parameters, sizeof(parameters),
			 TREE "&also=page_faults&fit=%u&fold=%u&unfold=%u&selected=%u",
			 (unsigned)random_below(rows), (unsigned)random_below(20),
			 (unsigned)random_below(rows), (unsigned)random_below(rows));
		lay_out(sample, parameters, &selector);
		for (size_t i = 0; i < layout->window_count; i++) {
			const struct layout_row *row = layout->window[i];

			ck_assert(row->place.line == i &&
				  (!row->parent || row->parent->place.line < i));
			seen += 1 + row->place.hidden;
		}
		ck_assert_uint_eq(seen, rows);
	}
}

static const struct {
	const char *text;
	bool finds;
} searches[] = {
	{ "", true },	     { "SLURM", true },	    { "job:42", true }, { "job 42", false },
	{ "42/step", true }, { "42/other", false }, { " /: ", true },
};

START_TEST(a_search_finds_each_word_anywhere)
{
	struct search search;
	unsigned found;

	search_init(&search, searches[_i].text);
	found = search_label(&search, search_text(&search, 0, "/slurm/step"), "job_id", "4242");
	ck_assert_int_eq(search_is_met(&search, found), searches[_i].finds);
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_query_gets_the_lines_of_its_screen, 0, ARRAY_SIZE(cases));
	tcase_add_test(tests, every_row_has_a_line_or_is_counted_as_hidden);
	tcase_add_loop_test(tests, a_search_finds_each_word_anywhere, 0, ARRAY_SIZE(searches));
}
