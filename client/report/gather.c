/* SPDX-License-Identifier: MIT */
#include "report/gather.h"

#include <errno.h>
#include <math.h>

#include "common/duration.h"
#include "output/format.h"
#include "report/spells.h"
#include "util/span.h"
#include "util/zone.h"

#define STEPS_MAX 500
/* Each takes several passes over its time, so only the worst spells are put to `why`. */
#define SPELLS_TRIED 6
/* Of the harm of the first episode. A lesser spell would only distract from it. */
#define HARM_SHARE_MIN 0.05
/* Whoever waits for its own threads is nobody's victim. */
#define OWN_HARM_WEIGHT 0.1
/* Summaries have no shorter steps, and the story of a long span needs none. */
#define CLOSEST_STEP_NS (60 * NS_PER_S)

void report_clear_at(struct report *report)
{
	for (size_t i = 0; i < EPISODES_MAX; i++)
		judgement_clear(&report->episodes[i]);
	judgement_clear(&report->whole);
	matrix_clear(&report->matrix);
	series_clear(&report->series);
	workloads_clear(&report->workloads);
	cgperf_processes_free(report->chosen_processes);
}

/* It keeps replies short. */
static void add_events(struct query_list *query, const struct report *report)
{
	for (enum measure measure = 0; measure < MEASURES; measure++)
		if (cgperf_snapshot_find_event(report->span, measure_infos[measure].key))
			query_list_add(query, "events=%s", measure_infos[measure].key);
}

/* The daemon knows what each label makes of a cgroup, so it is asked for both side by side. */
static int ask_workloads(struct report *report, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *groups = NULL;
	const char *labels = report->source->options->value[FLAG_GROUP_BY];
	auto_query_list struct query_list query = { 0 };
	bool has_cgroup = false;
	size_t count = 0;
	int r;

	if (!labels)
		return workloads_from_rows(&report->workloads, report->span) < 0
			       ? error_no_memory(error)
			       : 0;
	for (const char *at = labels, *end = at; *end; at = end + 1, count++) {
		end = strchrnul(at, ',');
		has_cgroup |= end == at + strlen("cgroup") && skip_prefix(at, "cgroup");
	}
	query_list_copy(&query, &report->whole.replies.time, "");
	add_events(&query, report);
	query_list_add(&query, "group_by=%s%s", labels, has_cgroup ? "" : ",cgroup");
	r = query_list_get_snapshot(&query, report->source->client, &groups, error);
	if (r == 0 && workloads_from_groups(&report->workloads, groups, count) < 0)
		return error_no_memory(error);
	return r;
}

static int read_series(const struct report *report, const struct query_list *choice,
		       struct series *series, struct error *error)
{
	CLEANUP(cgperf_stream_free) struct cgperf_stream *stream = NULL;
	auto_query_list struct query_list query = { 0 };
	char step[DURATION_TEXT_SIZE];
	int r;

	query_list_copy(&query, choice, "");
	source_add_filters(report->source, &query);
	query_list_add(&query, "group_by=cgroup");
	query_list_add(&query, "active=1");
	query_list_add(&query, "step=%s", duration_format(series->step_ns, step));
	if (query.out_of_memory)
		return error_no_memory(error);
	r = cgperf_open_history(report->source->client, query_list_items(&query), &stream, error);
	while (r >= 0) {
		CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *line = NULL;

		r = cgperf_stream_next(stream, -1, &line, error);
		if (r <= 0)
			break;
		if (series_add(series, &report->workloads, line) < 0)
			return error_no_memory(error);
	}
	return r;
}

/* A history refuses to name an event that is counted neither now nor at its start. */
static int ask_series(const struct report *report, const struct query_list *time,
		      struct series *series, struct error *error)
{
	auto_query_list struct query_list narrow = { 0 };
	int r;

	query_list_copy(&narrow, time, "");
	add_events(&narrow, report);
	r = read_series(report, &narrow, series, error);
	return r == -EINVAL && series->step_count == 0 ? read_series(report, time, series, error)
						       : r;
}

/* Inside its first and last interval, whatever was lost in rounding. */
static void choose_spell(struct query_list *time, const struct spell *spell)
{
	query_list_add(time, "from=%.3f", ceil(spell->start * 1000) / 1000);
	query_list_add(time, "to=%.3f", spell->end);
}

static int narrow(const struct report *report, struct spell *spell, struct error *error)
{
	for (uint64_t step_ns = report->series.step_ns;;) {
		uint64_t extent_ns = (uint64_t)(MAX(spell->end - spell->start, 0) * NS_PER_S);
		uint64_t closer_ns = MAX(series_choose_step(3 * extent_ns), CLOSEST_STEP_NS);
		auto_query_list struct query_list time = { 0 };
		auto_series struct series closer = { 0 };
		int r;

		if (closer_ns >= step_ns)
			return 0;
		step_ns = closer_ns;
		choose_spell(&time, spell);
		if (series_init(&closer, &report->workloads, step_ns) < 0)
			return error_no_memory(error);
		r = ask_series(report, &time, &closer, error);
		if (r < 0)
			return r;
		if (spell_narrow(spell, &closer) < 0)
			return error_no_memory(error);
	}
}

static int workload_of(const struct report *report, const struct finding *finding)
{
	return workloads_find(&report->workloads, finding->facts.cgroup);
}

/* Lists the findings of those who had a spell then. Whoever is always held up is no news. */
static void list_fellows(const struct report *report, struct judgement *episode,
			 const struct spells *spells, const struct spell *spell, bool surging)
{
	for (size_t i = 0; i < episode->findings.count; i++) {
		int workload = workload_of(report, &episode->findings.items[i]);
		const struct spell *other = spells->items, *end = other + spells->count;

		while (other < end &&
		       (other->workload != workload || !spells_coincide(other, spell)))
			other++;
		if (other < end && other->is_surge == surging)
			judgement_list(episode, &episode->findings.items[i]);
	}
}

static int try_spell(struct report *report, const struct spells *spells, const struct spell *spell,
		     struct error *error)
{
	struct judgement *episode = &report->episodes[report->episode_count];
	auto_query_list struct query_list time = { 0 };
	struct spell narrowed = *spell;
	int r = narrow(report, &narrowed, error);

	choose_spell(&time, &narrowed);
	r = r ?: judgement_begin(episode, report->source, &time, error) ?: judgement_finish(episode, error);
	if (r == 0) {
		/* An intruder waits too, and often longest, but it is not who the story is about.
		 */
		list_fellows(report, episode, spells, spell, false);
		list_fellows(report, episode, spells, spell, true);
	}
	if (episode->listed_count > 0)
		report->episode_count++;
	else
		judgement_clear(episode);
	return r == -ENOENT ? 0 : r; /* it has been forgotten meanwhile */
}

static bool is_in_own_way(const struct report *report, int workload)
{
	const double *ns = report->series.tracks[workload].usage.of;

	return 2 * report->matrix.waiters[workload].behind_ns[HOLDER_ITSELF] >
	       ns[MEASURE_WAITED] + ns[MEASURE_THROTTLED] + ns[MEASURE_BLOCKED];
}

static bool is_new(const struct spell *spell, const struct spell *const *tried, size_t tries)
{
	for (size_t i = 0; i < tries; i++)
		if (spells_coincide(tried[i], spell))
			return false;
	return true;
}

static int find_episodes(struct report *report, struct error *error)
{
	auto_spells struct spells spells = { 0 };
	const struct spell *tried[SPELLS_TRIED];
	double least_ns = 0;
	size_t tries = 0;
	int r = 0;

	if (spells_find(&spells, &report->series) < 0)
		return error_no_memory(error);
	for (size_t i = 0; i < spells.count; i++)
		if (is_in_own_way(report, spells.items[i].workload))
			spells.items[i].harm_ns *= OWN_HARM_WEIGHT;
	spells_sort(&spells);
	for (size_t i = 0; r == 0 && i < spells.count && spells.items[i].harm_ns >= least_ns; i++) {
		if (!is_new(&spells.items[i], tried, tries))
			continue;
		report->has_more_spells =
			tries == SPELLS_TRIED || report->episode_count == EPISODES_MAX;
		if (report->has_more_spells)
			break;
		tried[tries++] = &spells.items[i];
		r = try_spell(report, &spells, &spells.items[i], error);
		if (report->episode_count > 0)
			least_ns = MAX(least_ns, HARM_SHARE_MIN * spells.items[i].harm_ns);
	}
	return r;
}

static int choose_step(const struct report *report, uint64_t *step_ns, struct error *error)
{
	uint64_t extent_ns = span_extent_ns(report->span);
	char length[NUMBER_SIZE];

	/* A little less, so that the jitter of ticks does not tip a round span over. */
	*step_ns = report->source->options->step_ns
			   ?: series_choose_step(extent_ns - extent_ns / 1000);
	if (extent_ns / *step_ns > STEPS_MAX)
		return error_set(error, -EINVAL, "--step %s cuts %s into more than %d steps",
				 report->source->options->value[FLAG_STEP],
				 format_length(extent_ns, length), STEPS_MAX);
	return 0;
}

static int gather_series(struct report *report, struct error *error)
{
	uint64_t step_ns;
	int r = choose_step(report, &step_ns, error) ?: ask_workloads(report, error);

	if (r < 0)
		return r;
	if (series_init(&report->series, &report->workloads, step_ns) < 0)
		return error_no_memory(error);
	return ask_series(report, &report->whole.replies.time, &report->series, error);
}

static int gather_rest(struct report *report, struct error *error)
{
	struct judgement *whole = &report->whole;
	int r;

	/* The page would say that all was well. */
	if (whole->replies.labelled && cgperf_snapshot_row_count(whole->replies.labelled) == 0)
		return error_set(error, -ENOENT,
				 "no cgroup of that time fits --cgroup and --label");
	r = gather_series(report, error);
	if (r == 0 && whole->processes && source_is_filtered(report->source))
		r = ask_processes(report->source, &report->whole.replies.time, true,
				  &report->chosen_processes, error);
	r = r ?: judgement_finish(whole, error);
	if (r < 0)
		return r;
	for (size_t i = 0; i < whole->findings.count; i++)
		judgement_list(whole, &whole->findings.items[i]);
	if (matrix_make(&report->matrix, &report->workloads, whole->replies.waits) < 0)
		return error_no_memory(error);
	return find_episodes(report, error);
}

int report_gather(struct report *report, struct error *error)
{
	auto_query_list struct query_list time = { 0 };
	int r;

	options_add_time(report->source->options, &time);
	r = judgement_begin(&report->whole, report->source, &time, error);
	report->span = report->whole.replies.subject;
	if (r != -ENOENT || report->span)
		return r ?: gather_rest(report, error);
	report->emptiness = *error;
	zone_rewrite_times(&report->emptiness);
	return 0;
}
