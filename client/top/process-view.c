/* SPDX-License-Identifier: MIT */
#include "top/process-view.h"

#include "util/path.h"
#include "util/span.h"

#define PARAMETER "cgroup="
#define REFRESH_NS NS_PER_S
#define PAST_PROCESSES_MAX 1000

int process_view_open(struct process_view *view, struct cgperf_client *client, const char *cgroup)
{
	char *parameter;

	if (asprintf(&parameter, PARAMETER "%s", cgroup) < 0)
		return -ENOMEM;
	*view = (struct process_view){ .parameter = parameter, .client = client };
	return 0;
}

void process_view_close(struct process_view *view)
{
	cgperf_request_free(view->request);
	cgperf_processes_free(view->processes);
	query_list_clear(&view->past);
	free(view->parameter);
	*view = (struct process_view){ 0 };
}

const char *process_view_cgroup(const struct process_view *view)
{
	return view->parameter + strlen(PARAMETER);
}

void process_view_follow(struct process_view *view, const struct cgperf_snapshot *interval)
{
	uint64_t seq = interval ? cgperf_snapshot_seq(interval) : 0;
	double time = interval ? cgperf_snapshot_time(interval) : 0;
	struct process_view fresh = {
		.parameter = view->parameter, .client = view->client, .seq = seq, .time = time
	};
	auto_free char *glob = NULL;

	if (!view->parameter || (seq == view->seq && time == view->time))
		return;
	view->parameter = NULL;
	process_view_close(view);
	*view = fresh;
	if (!interval)
		return;
	glob = path_quote(process_view_cgroup(view));
	view->past.out_of_memory = !glob;
	query_list_add(&view->past, PARAMETER "%s", glob ?: "");
	query_list_add(&view->past, "top=%d", PAST_PROCESSES_MAX);
	span_choose_same(&view->past, interval);
}

/* The past does not change, so it is asked for once. */
static int ask_past(struct process_view *view, struct error *error)
{
	view->next_request_ns = UINT64_MAX;
	if (view->past.out_of_memory)
		return error_no_memory(error);
	return cgperf_request_processes(view->client, query_list_items(&view->past), &view->request,
					error);
}

/* A plain list comes first, because it comes at once. */
static int ask_present(struct process_view *view, struct error *error)
{
	view->counting = view->processes && !view->cannot_count;
	view->next_request_ns = now_ns(CLOCK_MONOTONIC) + REFRESH_NS;
	return cgperf_request_processes(
		view->client,
		(const char *[]){ view->parameter, view->counting ? "duration=1s" : NULL, NULL },
		&view->request, error);
}

static void take_reply(struct process_view *view, struct cgperf_processes *processes)
{
	if (!view->processes && !view->seq)
		view->next_request_ns = 0;
	if (!view->cannot_count)
		view->trouble.text[0] = '\0';
	cgperf_processes_free(view->processes);
	view->processes = processes;
}

static void take_failure(struct process_view *view, int r, const struct error *error)
{
	view->trouble = *error;
	view->cannot_count = view->counting && r == -EOPNOTSUPP;
	if (!view->cannot_count && r != -EBUSY)
		cgperf_processes_free(TAKE(view->processes));
}

bool process_view_advance(struct process_view *view)
{
	struct cgperf_processes *processes = NULL;
	struct error error;
	int r = 0;

	if (!view->parameter || (!view->request && now_ns(CLOCK_MONOTONIC) < view->next_request_ns))
		return false;
	if (!view->request)
		r = view->seq ? ask_past(view, &error) : ask_present(view, &error);
	if (r == 0)
		r = cgperf_request_wait(view->request, 1, &processes, &error);
	if (r == -EAGAIN)
		return false;
	cgperf_request_free(TAKE(view->request));
	if (r < 0)
		take_failure(view, r, &error);
	else
		take_reply(view, processes);
	return true;
}
