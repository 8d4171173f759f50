/* SPDX-License-Identifier: MIT */
#include "run/run-daemon.h"

#include <inttypes.h>
#include <sched.h>

#include "util/terminal.h"

#define NAMES_POLL_US 2000
#define NAMES_PATIENCE_NS NS_PER_S

static uint64_t number_of(const struct cgperf_status *status, const char *field)
{
	uint64_t number = 0;

	cgperf_status_number(status, field, &number);
	return number;
}

/* A daemon hears of the containers with its first snapshot, and then looks up their names. */
static int wait_for_names(struct run_daemon *daemon, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *first = NULL;
	int r = cgperf_get_snapshot(daemon->client, (const char *[]){ "now=1", "depth=0", NULL },
				    &first, error);
	uint64_t give_up_ns = now_ns(CLOCK_MONOTONIC) + NAMES_PATIENCE_NS;

	while (r == 0 && (r = cgperf_get_status(daemon->client, &daemon->status, error)) == 0 &&
	       number_of(daemon->status, "names.waiting") > 0 &&
	       number_of(daemon->status, "names.sweeps") == 0 &&
	       now_ns(CLOCK_MONOTONIC) < give_up_ns) {
		cgperf_status_free(TAKE(daemon->status));
		usleep(NAMES_POLL_US);
	}
	return r;
}

static int start_private(struct run_daemon *daemon, struct error *error)
{
	const struct options *options = daemon->options;
	auto_free char *events = NULL;
	int r;

	if (run_events_ask(options->value[FLAG_EVENTS], daemon->running, &events) < 0)
		return error_no_memory(error);
	r = private_daemon_start(events, options->timeout_ms, &daemon->own, error)
		    ?: cgperf_client_new(private_daemon_socket(daemon->own), &daemon->client,
					 error);
	if (r < 0)
		return r;
	cgperf_client_set_timeout(daemon->client, options->timeout_ms);
	return wait_for_names(daemon, error);
}

/* The library's own words would name a socket that means nothing to the user. */
static int explain(struct run_daemon *daemon, int code, struct error *error)
{
	if (daemon->own && code == -ETIMEDOUT)
		return error_set(error, code, "it does not answer (raise --timeout)");
	if (daemon->own && (code == -ECONNREFUSED || code == -ECONNRESET))
		return private_daemon_explain(daemon->own, error);
	return code;
}

int run_daemon_go_private(struct run_daemon *daemon, const struct error *why)
{
	struct error error;
	int r;

	daemon->why_private = *why;
	daemon->running = TAKE(daemon->status);
	cgperf_client_free(TAKE(daemon->client));
	r = explain(daemon, start_private(daemon, &error), &error);
	if (r == -EINVAL)
		return complain(r, "%s", error.text);
	if (r < 0) {
		notice("%s", why->text);
		return complain(r, "cannot start a private cgperfd: %s%s", error.text,
				geteuid() ? "; run this with sudo" : "");
	}
	if (daemon->events.count == 0)
		run_events_take(daemon->options->value[FLAG_EVENTS], daemon->status,
				&daemon->events);
	return 0;
}

/* The status does not say which CPUs it counts, so this finds only the clear cases. */
static int check_cpus(const struct cgperf_status *status, struct error *error)
{
	uint64_t counted = number_of(status, "cpus.counted");
	cpu_set_t allowed;

	if (counted == 0 || sched_getaffinity(0, sizeof(allowed), &allowed) < 0 ||
	    counted >= (uint64_t)CPU_COUNT(&allowed))
		return 0;
	return error_set(error, -ENOENT,
			 "the running cgperfd counts only %" PRIu64 " of the command's %d CPUs",
			 counted, CPU_COUNT(&allowed));
}

int run_daemon_choose(struct run_daemon *daemon, const struct options *options)
{
	struct error why;
	int r = options_client(options, &daemon->client);

	daemon->options = options;
	if (r < 0)
		return r;
	r = cgperf_get_status(daemon->client, &daemon->status, &why);
	if (r < 0 && (options->value[FLAG_SOCKET] || options->value[FLAG_URL]))
		return complain(r, "%s", why.text);
	if (r == -ECONNREFUSED)
		error_format(&why, "no cgperfd is running");
	if (r == 0)
		r = run_events_find(options->value[FLAG_EVENTS], daemon->status, &daemon->events,
				    &why)
			    ?: check_cpus(daemon->status, &why);
	return r < 0 ? run_daemon_go_private(daemon, &why) : 0;
}

int run_daemon_complain(struct run_daemon *daemon, const char *context, int code,
			struct error *error)
{
	explain(daemon, code, error);
	return complain(-EIO, "%s%s%s", context, daemon->own ? "the private cgperfd: " : "",
			error->text);
}

void run_daemon_clear(struct run_daemon *daemon)
{
	cgperf_client_free(daemon->client);
	cgperf_status_free(daemon->status);
	cgperf_status_free(daemon->running);
	private_daemon_free(daemon->own);
}
