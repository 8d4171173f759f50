/* SPDX-License-Identifier: MIT */
#include "top/process-view.h"

#define PARAMETER "cgroup="
#define REFRESH_NS NS_PER_S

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
	free(view->parameter);
	*view = (struct process_view){ 0 };
}

const char *process_view_cgroup(const struct process_view *view)
{
	return view->parameter + strlen(PARAMETER);
}

/* A plain list comes first, because it comes at once. */
static int ask(struct process_view *view, struct error *error)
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
	if (!view->processes)
		view->next_request_ns = 0;
	if (!view->cannot_count)
		view->trouble.text[0] = '\0';
	cgperf_processes_free(view->processes);
	view->processes = processes;
}

static void take_failure(struct process_view *view, int r, const struct error *error)
{
	error_format(&view->trouble, "%s", error->text);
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
		r = ask(view, &error);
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
