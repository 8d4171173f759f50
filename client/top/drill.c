/* SPDX-License-Identifier: MIT */
#include "top/drill.h"

#define PARAMETER "cgroup="
#define REFRESH_NS NS_PER_S

int drill_open(struct drill *drill, struct cgperf_client *client, const char *cgroup)
{
	char *parameter;

	if (asprintf(&parameter, PARAMETER "%s", cgroup) < 0)
		return -ENOMEM;
	*drill = (struct drill){ .parameter = parameter, .client = client };
	return 0;
}

void drill_close(struct drill *drill)
{
	cgperf_request_free(drill->request);
	cgperf_processes_free(drill->processes);
	free(drill->parameter);
	*drill = (struct drill){ 0 };
}

const char *drill_cgroup(const struct drill *drill)
{
	return drill->parameter + strlen(PARAMETER);
}

/* A plain list comes first, because it comes at once. */
static int ask(struct drill *drill, struct error *error)
{
	drill->counting = drill->processes && !drill->cannot_count;
	drill->next_request_ns = now_ns(CLOCK_MONOTONIC) + REFRESH_NS;
	return cgperf_request_processes(
		drill->client,
		(const char *[]){ drill->parameter, drill->counting ? "duration=1s" : NULL, NULL },
		&drill->request, error);
}

static void take_reply(struct drill *drill, struct cgperf_processes *processes)
{
	if (!drill->processes)
		drill->next_request_ns = 0;
	if (!drill->cannot_count)
		drill->trouble.text[0] = '\0';
	cgperf_processes_free(drill->processes);
	drill->processes = processes;
}

static void take_failure(struct drill *drill, int r, const struct error *error)
{
	error_format(&drill->trouble, "%s", error->text);
	drill->cannot_count = drill->counting && r == -EOPNOTSUPP;
	if (!drill->cannot_count && r != -EBUSY)
		cgperf_processes_free(TAKE(drill->processes));
}

bool drill_advance(struct drill *drill)
{
	struct cgperf_processes *processes = NULL;
	struct error error;
	int r = 0;

	if (!drill->parameter ||
	    (!drill->request && now_ns(CLOCK_MONOTONIC) < drill->next_request_ns))
		return false;
	if (!drill->request)
		r = ask(drill, &error);
	if (r == 0)
		r = cgperf_request_wait(drill->request, 1, &processes, &error);
	if (r == -EAGAIN)
		return false;
	cgperf_request_free(TAKE(drill->request));
	if (r < 0)
		take_failure(drill, r, &error);
	else
		take_reply(drill, processes);
	return true;
}
