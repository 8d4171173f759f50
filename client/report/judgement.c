/* SPDX-License-Identifier: MIT */
#include "report/judgement.h"

#include "util/span.h"
#include "why/suspects.h"

#define PROCESSES_READ 500

void source_clear_at(struct source *source)
{
	cgperf_status_free(source->status);
	cgperf_client_free(source->second);
}

bool source_is_filtered(const struct source *source)
{
	return source->options->value[FLAG_CGROUP] || source->options->value[FLAG_LABEL];
}

void source_add_filters(const struct source *source, struct query_list *query)
{
	query_list_copy(query, &source->options->query, "cgroup=");
	query_list_copy(query, &source->options->query, "label=");
}

int ask_processes(const struct source *source, const struct query_list *time, bool filtered,
		  struct cgperf_processes **processes, struct error *error)
{
	auto_query_list struct query_list query = { 0 };

	query_list_copy(&query, time, "");
	if (filtered)
		source_add_filters(source, &query);
	query_list_add(&query, "top=%d", PROCESSES_READ);
	return query_list_get_processes(&query, source->client, processes, error);
}

static void *get_waits(void *userdata)
{
	struct judgement *judgement = userdata;
	struct waits_request *request = &judgement->request;

	request->result = query_list_get_waits(&request->query, request->client,
					       &judgement->replies.waits, &request->error);
	return NULL;
}

static int request_waits(struct judgement *judgement, const struct source *source,
			 struct error *error)
{
	struct waits_request *request = &judgement->request;
	int r;

	if (measure_lack(judgement->replies.subject, MEASURE_WAITED))
		return 0;
	request->client = source->second;
	query_list_copy(&request->query, &judgement->replies.time, "");
	source_add_filters(source, &request->query);
	query_list_add(&request->query, "top=%d", WAITS_READ);
	r = pthread_create(&request->thread, NULL, get_waits, judgement);
	request->is_running = r == 0;
	return r ? error_set(error, -r, "cannot start a thread: %s", strerror(r)) : 0;
}

static void await(struct waits_request *request)
{
	if (request->is_running)
		pthread_join(request->thread, NULL);
	request->is_running = false;
}

static int get_chosen_rows(struct judgement *judgement, const struct source *source,
			   struct error *error)
{
	auto_query_list struct query_list query = { 0 };
	struct replies *replies = &judgement->replies;

	query_list_copy(&query, &replies->time, "");
	source_add_filters(source, &query);
	return query_list_get_snapshot(&query, source->client, &replies->labelled, error)
		       ?: span_check_same(replies->subject, replies->labelled, error);
}

int judgement_begin(struct judgement *judgement, const struct source *source,
		    const struct query_list *time, struct error *error)
{
	struct replies *replies = &judgement->replies;
	int r = span_get(source->client, time, &(struct query_list){ 0 }, &replies->subject,
			 &replies->time, error);

	if (r < 0)
		return r;
	replies->host = replies->subject;
	cgperf_status_number(source->status, "limits.long_wait_ns", &replies->long_wait_ns);
	r = request_waits(judgement, source, error);
	if (r == 0 && source_is_filtered(source))
		r = get_chosen_rows(judgement, source, error);
	if (r == 0)
		ask_processes(source, &replies->time, false, &judgement->processes,
			      &judgement->no_processes);
	return r;
}

int judgement_finish(struct judgement *judgement, struct error *error)
{
	struct findings *findings = &judgement->findings;

	await(&judgement->request);
	if (judgement->request.result < 0)
		return error_set(error, judgement->request.result, "%s",
				 judgement->request.error.text);
	if (findings_make(findings, &judgement->replies, SIZE_MAX) < 0)
		return error_no_memory(error);
	for (size_t i = 0; judgement->processes && i < findings->count; i++)
		finding_choose_processes(&findings->items[i], judgement->processes);
	return 0;
}

void judgement_clear(struct judgement *judgement)
{
	await(&judgement->request);
	query_list_clear(&judgement->request.query);
	findings_clear(&judgement->findings);
	judgement->replies.host = NULL;
	replies_clear(&judgement->replies);
	cgperf_processes_free(judgement->processes);
	*judgement = (struct judgement){ 0 };
}

void judgement_list(struct judgement *judgement, const struct finding *finding)
{
	if (judgement->listed_count < VERDICTS_LISTED)
		judgement->listed[judgement->listed_count++] = finding;
	else
		judgement->left_out++;
}
