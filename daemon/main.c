/* SPDX-License-Identifier: MIT */
/* cgperfd: reads the config, leaves its privilege with a helper, and hands over to the manager. */
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/log.h"
#include "config/resolve.h"
#include "doctor/doctor.h"
#include "doctor/list-events.h"
#include "doctor/self-test/self-test.h"
#include "helper/privilege.h"
#include "helper/serve.h"
#include "host/realtime.h"
#include "listeners.h"
#include "manager.h"
#include "names/reader.h"

#define EXIT_USAGE 2

/* Blocks of a few megabytes come and go with each scrape. Fresh pages would cost more than it. */
#define HEAP_KEEPS_BYTES (16 << 20)

/* Otherwise the helper's socket could become stderr, and be sent the log. */
static void fill_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close_at(&fd);
}

/* The main process takes these through its event loop. The helper ends when that process does. */
static void block_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
}

/* Like fork(), this returns twice: in the helper, with no `*helper`, when its work is over. */
static int fork_helper(const struct helper_grants *grants, struct listeners *listeners,
		       struct helper **helper, struct error *error)
{
	int ours[CHANNELS], theirs[CHANNELS], pair[2];
	size_t made = 0;
	pid_t pid;

	while (made < CHANNELS &&
	       socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) == 0) {
		ours[made] = pair[0];
		theirs[made++] = pair[1];
	}
	if (made < CHANNELS || (pid = fork()) < 0)
		return error_set(error, -EIO, "cannot start the privileged helper: %m");
	for (size_t i = 0; i < CHANNELS; i++)
		close(pid > 0 ? theirs[i] : ours[i]);
	if (pid > 0) {
		*helper = helper_new(pid, ours);
		return *helper ? 0 : error_no_memory(error);
	}
	prctl(PR_SET_NAME, "cgperfd-helper");
	listeners_close_at(listeners);
	helper_serve(theirs, grants);
	return 0;
}

static int open_root(const struct config *config, struct cgroup_root **root, struct error *error)
{
	int r = cgroup_root_open(config->cgroup_root, root, error);

	if (r == -EINVAL)
		error_prepend(error, "%s: ", config_origin(config, "cgroup_root"));
	if (r >= 0 && (*root)->is_confined)
		log_warning(CONFINED_ROOT_WARNING);
	return r;
}

/* Before the wait, since nothing can be said during it. */
static void warn_of_spinner(void)
{
	struct realtime realtime = realtime_examine("/sys", "/proc");
	struct error error;

	if (realtime_check(&realtime, &error) < 0)
		log_warning("%s", error.text);
}

static int run(int argc, char **argv, struct config **config, struct error *error)
{
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	CLEANUP(cgroup_root_free) struct cgroup_root *root = NULL;
	CLEANUP(helper_free) struct helper *helper = NULL;
	CLEANUP(listeners_close) struct listeners listeners;
	CLEANUP(archiving_free) struct archiving *archiving = NULL;
	struct cpu_list cpus;
	int r;

	listeners_inherit(&listeners, *config);
	r = config_resolve_events(*config, &specs, error);
	if (r >= 0)
		r = config_resolve_cpus(*config, &cpus, error);
	if (r >= 0)
		r = config_resolve_accounts(*config, error);
	if (r >= 0)
		r = config_resolve_names_root(*config, error);
	if (r >= 0)
		r = open_root(*config, &root, error);
	if (r < 0)
		return r;
	if ((*config)->action == ACTION_CHECK_CONFIG) {
		puts("# The config is OK.");
		config_print_settings(stdout, *config);
		return 0;
	}

	if ((*config)->is_private && isfdtype(STDIN_FILENO, S_IFSOCK) <= 0 &&
	    isfdtype(STDIN_FILENO, S_IFIFO) <= 0)
		return error_set(error, -EINVAL, "--private needs a pipe or a socket as its stdin");

	warn_of_spinner();
	block_signals();
	privilege_raise_limits();
	r = fork_helper(
		&(struct helper_grants){ argc, argv, *config, specs, &cpus, root, reader_serve },
		&listeners, &helper, error);
	if (!helper)
		return r;
	root->fallback = (struct cgroup_opener){ helper_open_cgroup,
						 helper_channel(helper, CHANNEL_SERVING) };
	r = privilege_drop_most((*config)->user, error);
	if (r >= 0 && config_archive(*config))
		r = archiving_new(config_archive(*config), helper, &archiving, error);
	if (r >= 0)
		r = listeners_open(&listeners, *config, helper, error);
	return r < 0 ? r
		     : manager_run(TAKE(*config), TAKE(specs), root, &cpus, helper, &listeners,
				   TAKE(archiving), error);
}

static int exit_status(int r, const struct error *error)
{
	if (r < 0)
		log_error("%s", error->text);
	log_stop();
	if (r >= 0)
		return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
	return r == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	CLEANUP(config_free) struct config *config = NULL;
	struct error error;
	int r;

	fill_standard_descriptors();
	r = config_load(argc, argv, &config, &error);
	if (r < 0)
		return exit_status(r, &error);
	mallopt(M_MMAP_THRESHOLD, HEAP_KEEPS_BYTES);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_KEEPS_BYTES); /* a reply, and the snapshot behind it */

	switch (config->action) {
	case ACTION_HELP:
		config_print_help(stdout);
		break;
	case ACTION_VERSION:
		puts("cgperfd " PACKAGE_VERSION);
		break;
	case ACTION_LIST_EVENTS:
		return list_events(config);
	case ACTION_DOCTOR:
		privilege_raise_limits();
		log_set_level(LOG_ERR); /* the findings say what a trial would warn of */
		return config->self_test ? self_test_run(config) : doctor_run(config);
	default:
		r = run(argc, argv, &config, &error);
	}
	return exit_status(r, &error);
}
