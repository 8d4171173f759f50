/* SPDX-License-Identifier: MIT */
#include "why/findings.h"

#include "output/column.h"

void replies_clear(struct replies *replies)
{
	query_list_clear(&replies->time);
	cgperf_snapshot_free(replies->subject);
	cgperf_snapshot_free(replies->before);
	cgperf_snapshot_free(replies->host);
	cgperf_snapshot_free(replies->labelled);
	cgperf_waits_free(replies->waits);
	*replies = (struct replies){ 0 };
}

/* A window is rounded to whole intervals, so it is short only if another would have fitted. */
bool replies_fall_short(const struct replies *replies)
{
	const struct cgperf_snapshot *subject = replies->subject;
	double kept_ns = (double)cgperf_snapshot_interval_ns(subject);
	double intervals =
		(double)(cgperf_snapshot_seq(subject) - cgperf_snapshot_first_seq(subject)) + 1;

	return cgperf_snapshot_missed(subject) || cgperf_snapshot_missing_ns(subject) ||
	       kept_ns + kept_ns / intervals <= (double)replies->window_ns;
}

void findings_clear(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		culprits_clear(&findings->items[i].facts.culprits);
		cgperf_processes_free(findings->items[i].reply);
	}
	name_index_clear(&findings->names);
	free(findings->items);
	*findings = (struct findings){ 0 };
}

static struct finding *add_finding(struct findings *findings, struct facts facts)
{
	if (!GROW(findings->items, findings->capacity, findings->count + 1))
		return NULL;
	findings->items[findings->count] = (struct finding){ .facts = facts };
	return &findings->items[findings->count++];
}

/* A path has a row for each of its lives. */
static struct usage usage_of_subtree(const struct cgperf_snapshot *snapshot, const char *cgroup)
{
	struct usage usage = usage_start(snapshot);
	const struct cgperf_row *row;

	for (size_t i = 0; snapshot && (row = cgperf_snapshot_row(snapshot, i)); i++)
		if (streq(cgperf_row_cgroup(row), cgroup))
			usage_add(&usage, row, CGPERF_DELTA);
	return usage;
}

static int add_subtree(struct findings *findings, const struct replies *replies)
{
	struct facts facts = {
		.cgroup = replies->cgroup,
		.subtree = true,
		.now = usage_of_subtree(replies->subject, replies->cgroup),
		.before = usage_of_subtree(replies->before, replies->cgroup),
	};

	return add_finding(findings, facts) ? 0 : -ENOMEM;
}

static int compare_rows(const void *left, const void *right)
{
	return strcmp(cgperf_row_cgroup(*(const struct cgperf_row *const *)left),
		      cgperf_row_cgroup(*(const struct cgperf_row *const *)right));
}

/* One finding for each path, in the order of strcmp(). */
static int add_each_cgroup(struct findings *findings, const struct cgperf_snapshot *host)
{
	size_t count = cgperf_snapshot_row_count(host), size = sizeof(struct cgperf_row *);
	auto_free const struct cgperf_row **rows = calloc(count + 1, size);
	struct facts facts = { .now = usage_start(host), .before = usage_start(NULL) };
	struct finding *finding = NULL;

	if (!rows)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		rows[i] = cgperf_snapshot_row(host, i);
	qsort(rows, count, size, compare_rows);
	for (size_t i = 0; i < count; i++) {
		facts.cgroup = cgperf_row_cgroup(rows[i]);
		if (!finding || !streq(finding->facts.cgroup, facts.cgroup))
			finding = add_finding(findings, facts);
		if (!finding)
			return -ENOMEM;
		usage_add(&finding->facts.now, rows[i], CGPERF_SELF);
	}
	return 0;
}

static int compare_with_path(const void *path, const void *finding)
{
	return strcmp(path, ((const struct finding *)finding)->facts.cgroup);
}

static int add_waits(struct findings *findings, const struct cgperf_waits *waits)
{
	const struct cgperf_wait *wait;

	for (size_t i = 0; findings->count && (wait = cgperf_waits_at(waits, i)); i++) {
		struct finding *finding = findings->items;

		if (!finding->facts.subtree)
			finding = bsearch(cgperf_wait_cgroup(wait), findings->items,
					  findings->count, sizeof(*finding), compare_with_path);
		if (finding && facts_add_wait(&finding->facts, wait) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* A cgroup that is in its own way is nobody's victim, so it comes after those that are. */
static int rank_of(const struct verdict *verdict)
{
	return !verdict_is_held_up(verdict) ? 2 : verdict->cause == CAUSE_ITSELF;
}

static int compare_harm(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	if (rank_of(&a->verdict) != rank_of(&b->verdict))
		return rank_of(&a->verdict) - rank_of(&b->verdict);
	return compare_values(a->verdict.delay_ns, b->verdict.delay_ns, false)
		       ?: strcmp(a->facts.cgroup, b->facts.cgroup);
}

static void keep_worst(struct findings *findings, size_t most)
{
	if (findings->count > 1)
		qsort(findings->items, findings->count, sizeof(*findings->items), compare_harm);
	for (; findings->count > 0; findings->count--) {
		struct finding *last = &findings->items[findings->count - 1];

		if (verdict_is_held_up(&last->verdict) && findings->count <= most)
			break;
		findings->left_out += verdict_is_held_up(&last->verdict);
		culprits_clear(&last->facts.culprits);
	}
}

int findings_make(struct findings *findings, const struct replies *replies, size_t most)
{
	int r = replies->cgroup ? add_subtree(findings, replies)
				: add_each_cgroup(findings, replies->labelled ?: replies->host);

	if (r == 0 && replies->waits)
		r = add_waits(findings, replies->waits);
	if (r < 0)
		return r;
	findings->replies = replies;
	for (size_t i = 0; i < findings->count; i++) {
		findings->items[i].facts.long_wait_ns = (double)replies->long_wait_ns;
		facts_finish(&findings->items[i].facts);
		findings->items[i].verdict = verdict_judge(&findings->items[i].facts);
	}
	if (!replies->cgroup)
		keep_worst(findings, most);
	name_index_add_all(&findings->names, replies->host);
	name_index_add_all(&findings->names, replies->subject);
	return name_index_finish(&findings->names);
}
