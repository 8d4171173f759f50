/* SPDX-License-Identifier: MIT */
#include "run/outcome.h"

#include <errno.h>
#include <math.h>

const char *const run_time_names[RUN_TIMES] = {
	[TIME_ELAPSED] = "elapsed_ns",	     [TIME_USER] = "user_ns",
	[TIME_SYSTEM] = "system_ns",	     [TIME_WAITED] = "waited_ns",
	[TIME_THROTTLED] = "throttled_ns",   [TIME_BLOCKED] = "blocked_ns",
	[TIME_UNRECORDED] = "unrecorded_ns",
};

static bool is_cgroup_path(const char *behind)
{
	return *behind == '/';
}

static void holder_clear(struct run_holder *holder)
{
	free(holder->behind);
	free(holder->name);
}

static struct run_holder *find_holder(const struct run_holders *holders, const char *behind)
{
	for (size_t i = 0; i < holders->count; i++)
		if (streq(holders->items[i].behind, behind))
			return &holders->items[i];
	return NULL;
}

int run_holders_add(struct run_holders *holders, const char *behind, const char *name, double ns)
{
	struct run_holder *holder = find_holder(holders, behind);
	auto_free char *behind_copy = NULL, *name_copy = NULL;

	if (!holder && holders->count >= HOLDERS_GATHERED_MAX && is_cgroup_path(behind)) {
		behind = name = "other";
		holder = find_holder(holders, behind);
	}
	behind_copy = strdup(behind);
	name_copy = strdup(name);
	if (!behind_copy || !name_copy ||
	    (!holder && !GROW(holders->items, holders->capacity, holders->count + 1)))
		return -ENOMEM;
	if (!holder) {
		holder = &holders->items[holders->count++];
		*holder = (struct run_holder){ .behind = TAKE(behind_copy) };
	}
	SWAP(holder->name, name_copy);
	holder->ns += ns;
	return 0;
}

static int largest_first(const void *left, const void *right)
{
	const struct run_holder *a = left, *b = right;

	return COMPARE(b->ns, a->ns) ?: strcmp(a->behind, b->behind);
}

static void sort_holders(struct run_holders *holders)
{
	if (holders->count > 1)
		qsort(holders->items, holders->count, sizeof(*holders->items), largest_first);
}

int run_holders_finish(struct run_holders *holders)
{
	size_t kept = 0, cgroups = 0;
	double rest_ns = 0;

	sort_holders(holders);
	for (size_t i = 0; i < holders->count; i++) {
		if (!is_cgroup_path(holders->items[i].behind) || ++cgroups <= HOLDERS_KEPT_MAX) {
			holders->items[kept++] = holders->items[i];
		} else {
			rest_ns += holders->items[i].ns;
			holder_clear(&holders->items[i]);
		}
	}
	holders->count = kept;
	if (rest_ns > 0 && run_holders_add(holders, "other", "other", rest_ns) < 0)
		return -ENOMEM;
	sort_holders(holders);
	SHRINK(holders->items, holders->capacity, holders->count);
	return 0;
}

double run_holders_sum(const struct run_holders *holders)
{
	double ns = 0;

	for (size_t i = 0; i < holders->count; i++)
		ns += holders->items[i].ns;
	return ns;
}

void run_holders_clear(struct run_holders *holders)
{
	for (size_t i = 0; i < holders->count; i++)
		holder_clear(&holders->items[i]);
	free(holders->items);
	*holders = (struct run_holders){ 0 };
}

void outcome_clear_at(struct outcome *outcome)
{
	for (size_t i = 0; i < outcome->total_count; i++)
		free(outcome->totals[i].missing);
	free(outcome->totals);
	free(outcome->cgroup);
	free(outcome->why_no_waits);
	run_holders_clear(&outcome->holders);
	*outcome = (struct outcome){ 0 };
}

/* Waiting for its own tasks, or for an idle CPU to wake, is part of what a command costs. */
double outcome_lost_ns(const struct outcome *outcome)
{
	double ns = fmax(outcome->ns[TIME_THROTTLED], 0);

	for (size_t i = 0; i < outcome->holders.count; i++) {
		const struct run_holder *holder = &outcome->holders.items[i];

		if (!streq(holder->behind, "itself") && !streq(holder->behind, "idle"))
			ns += holder->ns;
	}
	return ns;
}

const struct run_holder *outcome_worst_neighbour(const struct outcome *outcome)
{
	for (size_t i = 0; i < outcome->holders.count; i++)
		if (is_cgroup_path(outcome->holders.items[i].behind))
			return &outcome->holders.items[i];
	return NULL;
}

enum disturbance outcome_disturbance(const struct outcome *outcome)
{
	const double *ns = outcome->ns;
	double length_ns = fmax(ns[TIME_ELAPSED], ns[TIME_USER] + ns[TIME_SYSTEM]);
	double limit_ns = fmax(DISTURBED_NS_MIN, DISTURBED_SHARE_MIN * length_ns);
	double lost_ns = outcome_lost_ns(outcome);

	if (lost_ns >= limit_ns)
		return DISTURBED;
	if (isnan(ns[TIME_WAITED] + ns[TIME_THROTTLED]) ||
	    lost_ns + ns[TIME_UNRECORDED] >= limit_ns)
		return MAYBE_DISTURBED;
	return UNDISTURBED;
}

static double time_of(const struct outcome *run, size_t time)
{
	return run->ns[time];
}

static double count_of(const struct outcome *run, size_t event)
{
	return run->totals[event].missing ? NAN : (double)run->totals[event].count;
}

/* One run that lacks the value makes both NAN. */
static struct run_figure figure_of(const struct run_series *series,
				   double (*value)(const struct outcome *, size_t), size_t index)
{
	double count = (double)series->averaged, sum = 0, squares = 0;

	for (size_t i = 0; i < series->averaged; i++)
		sum += value(&series->runs[i], index);
	for (size_t i = 0; i < series->averaged; i++)
		squares += pow(value(&series->runs[i], index) - sum / count, 2);
	return (struct run_figure){ sum / count, count > 1 ? sqrt(squares / (count - 1)) : NAN };
}

static int keep_first(char **kept, const char *text)
{
	if (*kept || !text)
		return 0;
	*kept = strdup(text);
	return *kept ? 0 : -ENOMEM;
}

/* All but the numbers that have a spread. */
static int add_to_mean(struct run_series *series, const struct outcome *run)
{
	struct outcome *mean = &series->mean;
	int r = keep_first(&mean->why_no_waits, run->why_no_waits);

	series->disturbance = MAX(series->disturbance, outcome_disturbance(run));
	for (size_t i = 0; r == 0 && i < mean->total_count; i++) {
		mean->totals[i].estimated |= run->totals[i].estimated;
		r = keep_first(&mean->totals[i].missing, run->totals[i].missing);
	}
	for (size_t i = 0; r == 0 && i < run->holders.count; i++) {
		const struct run_holder *holder = &run->holders.items[i];

		r = run_holders_add(&mean->holders, holder->behind, holder->name,
				    holder->ns / (double)series->averaged);
	}
	return r;
}

static void work_out_figures(struct run_series *series)
{
	struct outcome *mean = &series->mean;

	for (size_t i = 0; i < RUN_TIMES; i++) {
		series->times[i] = figure_of(series, time_of, i);
		mean->ns[i] = round(series->times[i].mean);
	}
	for (size_t i = 0; i < mean->total_count; i++) {
		series->events[i] = figure_of(series, count_of, i);
		if (mean->totals[i].missing)
			mean->totals[i].estimated = false;
		else
			mean->totals[i].count = (uint64_t)round(series->events[i].mean);
	}
}

int run_series_finish(struct run_series *series)
{
	const struct outcome *last = &series->runs[series->count - 1];
	struct outcome *mean = &series->mean;
	int r = 0;

	series->averaged = MAX(series->count - last->interrupted, 1);
	series->events = calloc(last->total_count + 1, sizeof(*series->events));
	mean->totals = calloc(last->total_count + 1, sizeof(*mean->totals));
	if (!series->events || !mean->totals || keep_first(&mean->cgroup, last->cgroup) < 0)
		return -ENOMEM;
	mean->total_count = last->total_count;
	mean->interrupted = last->interrupted;
	for (size_t i = 0; i < series->count; i++) {
		mean->exit_status = series->runs[i].exit_status ?: mean->exit_status;
		mean->left_running += series->runs[i].left_running;
	}
	for (size_t i = 0; r == 0 && i < series->averaged; i++)
		r = add_to_mean(series, &series->runs[i]);
	work_out_figures(series);
	return r ?: run_holders_finish(&mean->holders);
}

void run_series_clear(struct run_series *series)
{
	for (size_t i = 0; i < series->count; i++)
		outcome_clear_at(&series->runs[i]);
	free(series->runs);
	outcome_clear_at(&series->mean);
	free(series->events);
	*series = (struct run_series){ 0 };
}
