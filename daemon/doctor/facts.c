/* SPDX-License-Identifier: MIT */
#include "doctor/facts.h"

#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <sys/capability.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "config/resolve.h"
#include "counters/countable.h"
#include "counters/probe.h"
#include "events/tracepoint.h"
#include "host/cgroup-root.h"
#include "host/text-file.h"
#include "names/sources.h"

#ifdef HAVE_BPF
#include "engine/bpf/program.h"
#endif

static long read_sysctl(const char *proc, const char *name)
{
	long value = FACT_ABSENT;

	text_file_read_number(&value, "%s/sys/kernel/%s", proc, name);
	return value;
}

static void read_core_pmus(const char *sysfs, struct doctor_facts *facts)
{
	CLEANUP(pmu_list_free) struct pmu_list *pmus = NULL;

	if (pmu_list_load(sysfs, &pmus, NULL) < 0)
		return;
	pmu_list_for_each(pmu, pmus) {
		size_t length = strlen(facts->core_pmus);

		if (pmu->kind == PMU_CORE)
			snprintf(facts->core_pmus + length, sizeof(facts->core_pmus) - length,
				 "%s%s", length ? " and " : "", pmu->name);
	}
}

/* The file reads "none [integrity] confidentiality". */
static void read_lockdown(const char *sysfs, struct doctor_facts *facts)
{
	char text[128] = "";
	const char *level;

	text_file_read(text, sizeof(text), "%s/kernel/security/lockdown", sysfs);
	level = strchr(text, '[');
	if (level)
		snprintf(facts->lockdown, sizeof(facts->lockdown), "%.*s",
			 (int)strcspn(level + 1, "]"), level + 1);
}

/* Of several mounts on /proc, the last is the one in sight. */
static void read_hidepid(const char *proc, struct doctor_facts *facts)
{
	auto_fclose FILE *file = NULL;
	auto_free char *line = NULL;
	char path[PATH_MAX];
	size_t size = 0;

	snprintf(path, sizeof(path), "%s/self/mounts", proc);
	file = fopen(path, "re");
	while (file && getline(&line, &size, file) > 0)
		if (strstr(line, " /proc proc "))
			facts->hides_processes = strstr(line, "hidepid=");
}

void doctor_read_files(const char *sysfs, const char *proc, struct doctor_facts *facts)
{
	char tracefs[PATH_MAX];

	text_file_read(facts->release, sizeof(facts->release), "%s/sys/kernel/osrelease", proc);
	facts->paranoid = read_sysctl(proc, "perf_event_paranoid");
	facts->nmi_watchdog = read_sysctl(proc, "nmi_watchdog");
	facts->has_btf = text_file_find("%s/kernel/btf/vmlinux", sysfs) == 0;
	read_core_pmus(sysfs, facts);
	read_lockdown(sysfs, facts);
	read_hidepid(proc, facts);
	tracefs_find(sysfs, tracefs, &facts->tracefs_error);
}

static bool has_capability(cap_value_t capability)
{
	cap_flag_value_t value = CAP_CLEAR;
	cap_t own = cap_get_proc();

	cap_get_flag(own, capability, CAP_EFFECTIVE, &value);
	cap_free(own);
	return value == CAP_SET;
}

#ifdef HAVE_BPF
/* Nothing short of the verifier can say whether this kernel takes the programs. */
static void try_bpf(const struct config *config, const struct cgroup_root *root,
		    const struct cpu_list *cpus, struct doctor_facts *facts)
{
	struct engine_context context = { .root = root,
					  .cpus = *cpus,
					  .max_cgroups = config->max_cgroups };
	struct program program = { 0 };

	facts->bpf_failure = program_load(&program, &context, &facts->bpf_error);
	facts->measures_waits = program.measures_waits && !streq(config->engine, "ring") &&
				!streq(config->engine, "native");
	program_unload(&program);
}
#endif

static void try_kernel(unsigned cpu, struct doctor_facts *facts)
{
	facts->cap_sys_admin = has_capability(CAP_SYS_ADMIN);
	facts->cap_perfmon = has_capability(CAP_PERFMON);
	facts->cap_bpf = has_capability(CAP_BPF);
	facts->cap_dac_read_search = has_capability(CAP_DAC_READ_SEARCH);
	facts->perf_failure = probe_software_event(PERF_COUNT_SW_CPU_CLOCK, cpu);
	facts->cgroup_switches_failure = probe_software_event(PERF_COUNT_SW_CGROUP_SWITCHES, cpu);
	probe_counters(cpu, &facts->counters, &facts->free_counters);
#ifdef HAVE_BPF
	facts->bpf_built = true;
#endif
}

static void try_cgroups(const struct config *config, UNUSED const struct cpu_list *cpus,
			struct doctor_facts *facts)
{
	CLEANUP(cgroup_root_free) struct cgroup_root *root = NULL;
	struct error error;

	if (cgroup_root_open(config->cgroup_root, &root, &error) < 0) {
		facts->cgroup_error = error;
		return;
	}
	snprintf(facts->cgroup_path, sizeof(facts->cgroup_path), "%s", root->path);
	facts->cgroup_version = root->version;
	if (root->no_perf_event)
		error_format(&facts->perf_event_error, "%s", root->no_perf_event);
#ifdef HAVE_BPF
	try_bpf(config, root, cpus, facts);
#endif
}

static int open_here(UNUSED void *userdata, const struct counter_request *request)
{
	return counter_open(request);
}

/* As the daemon does at start. Only that shows a group to be larger than the PMU. */
static void try_together(struct event_specs *specs, const struct cpu_list *cpus)
{
	CLEANUP(trials_close) struct trials trials = { 0 };

	find_countable(specs, NULL, cpus, &(struct opener){ open_here, NULL }, &trials, NULL);
}

static void try_events(const char *text, const struct cpu_list *cpus, struct doctor_facts *facts)
{
	static const struct event_sources sources = { .sysfs = "/sys" };
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	char reason[EVENT_REASON_SIZE], previous[EVENT_REASON_SIZE] = "";
	struct error error;

	if (event_specs_parse(text, &sources, &specs, &error) < 0) {
		facts->events_error = error;
		return;
	}
	facts->events = (unsigned)specs->count;
	try_together(specs, cpus);
	if (!facts->measures_waits)
		event_specs_set_wait_lack(
			specs, "waits need the bpf engine, and a kernel with CONFIG_SCHED_INFO");
	/* Backwards, so that neighbours with one reason read "a, b: reason". */
	for (size_t i = specs->count; i-- > 0;) {
		const struct event_spec *spec = &specs->specs[i];
		int r = spec->event.unsupported[0] ? -ENOENT
			: spec->is_wait		   ? 0
						   : probe_event(spec, cpus);

		facts->countable_events += r == 0;
		facts->hardware_events += r == 0 && !spec->software && !spec->event.system_only;
		if (r == 0)
			continue;
		if (spec->event.unsupported[0])
			memcpy(reason, spec->event.unsupported, sizeof(reason));
		else
			event_explain_failure(spec, &sources, r, reason);
		if (streq(reason, previous))
			error_prepend(&facts->uncountable, "%s, ", spec->event.name);
		else
			error_prepend(&facts->uncountable, "%s: %s%s", spec->event.name, reason,
				      previous[0] ? "; " : "");
		memcpy(previous, reason, sizeof(previous));
	}
}

static int try_connect(const char *path)
{
	auto_close int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (strlen(path) >= sizeof(address.sun_path))
		return -ENAMETOOLONG;
	memcpy(address.sun_path, path, strlen(path));
	return fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ? -errno : 0;
}

/* The daemon makes the socket's own directory if that is missing, but none above it. */
static int try_directory(const char *path)
{
	char copy[PATH_MAX], *directory = copy;

	snprintf(copy, sizeof(copy), "%s", path);
	for (int level = 0; level < 2; level++) {
		directory = dirname(directory);
		if (faccessat(AT_FDCWD, directory, W_OK | X_OK, AT_EACCESS) == 0)
			return 0;
		if (errno != ENOENT)
			break;
	}
	return -errno;
}

void doctor_try_socket(const char *path, struct doctor_facts *facts)
{
	struct stat status;
	int r = try_connect(path);

	if (lstat(path, &status) == 0 && !S_ISSOCK(status.st_mode)) {
		facts->socket = SOCKET_OCCUPIED;
	} else if (r == 0 || r == -EAGAIN) {
		facts->socket = SOCKET_SERVED;
	} else if (r == -EACCES) {
		facts->socket = SOCKET_FORBIDDEN;
	} else {
		facts->socket_failure =
			r == -ENOENT || r == -ECONNREFUSED ? try_directory(path) : r;
		facts->socket = facts->socket_failure ? SOCKET_UNMAKEABLE : SOCKET_FREE;
	}
}

static void try_accounts(const struct config *config, struct doctor_facts *facts)
{
	if (config->user && !getpwnam(config->user))
		error_format(&facts->account_error, "there is no user %s", config->user);
	else if (config->socket_group && !getgrnam(config->socket_group))
		error_format(&facts->account_error, "there is no group %s", config->socket_group);
}

struct names_survey {
	struct doctor_facts *facts;
	const char *runtimes[NAME_SOURCES];
	size_t count;
};

static void note_place(void *userdata, const struct place *place)
{
	struct names_survey *survey = userdata;

	if (place->fd < 0) {
		error_format(&survey->facts->names_error, "cannot read %s: %s", place->path,
			     strerror(-place->fd));
		return;
	}
	if (!place_is_in_use(place))
		return;
	for (size_t i = 0; i < survey->count; i++)
		if (streq(survey->runtimes[i], place->source->runtime))
			return;
	survey->runtimes[survey->count++] = place->source->runtime;
}

static void try_names(const struct config *config, struct doctor_facts *facts)
{
	struct names_survey survey = { .facts = facts };

	if (!config->names_root || config_resolve_names_root(config, &facts->names_root_error) < 0)
		return;
	places_visit(config->names_root, &(struct place_visitor){ NULL, note_place, &survey });
	for (size_t i = survey.count; i-- > 0;)
		error_prepend(&facts->name_sources, "%s%s", survey.runtimes[i],
			      i + 1 < survey.count ? ", " : "");
}

void doctor_examine(const struct config *config, struct doctor_facts *facts)
{
	struct cpu_list cpus;

	*facts = (struct doctor_facts){ 0 };
	doctor_read_files("/sys", "/proc", facts);
	if (probe_cpus(config->cpus, &cpus, &facts->cpus_error) < 0)
		cpus = (struct cpu_list){ .bits[0] = 1 };
	try_kernel(cpu_list_next(&cpus, 0), facts);
	try_cgroups(config, &cpus, facts);
	try_events(config->events, &cpus, facts);
	doctor_try_socket(config->socket, facts);
	try_accounts(config, facts);
	try_names(config, facts);
}
