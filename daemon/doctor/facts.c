/* SPDX-License-Identifier: MIT */
#include "doctor/facts.h"

#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <mntent.h>
#include <pwd.h>
#include <sys/capability.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "config/resolve.h"
#include "events/tracepoint.h"
#include "host/affinity.h"
#include "host/pid-namespace.h"
#include "host/text-file.h"
#include "names/sources.h"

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
	auto_fclose FILE *file = text_file_open("%s/self/mounts", proc);

	for (const struct mntent *mount; file && (mount = getmntent(file));)
		if (streq(mount->mnt_dir, "/proc") && streq(mount->mnt_type, "proc"))
			facts->hides_processes = hasmntopt(mount, "hidepid");
}

static bool has_mediated_pmu(const char *sysfs, const char *module)
{
	char value[8] = "";

	text_file_read(value, sizeof(value), "%s/module/%s/parameters/enable_mediated_pmu", sysfs,
		       module);
	return streq(value, "Y");
}

void doctor_read_files(const char *sysfs, const char *proc, struct doctor_facts *facts)
{
	char tracefs[PATH_MAX];

	text_file_read(facts->release, sizeof(facts->release), "%s/sys/kernel/osrelease", proc);
	facts->paranoid = read_sysctl(proc, "perf_event_paranoid");
	facts->nmi_watchdog = read_sysctl(proc, "nmi_watchdog");
	facts->has_btf = text_file_find("%s/kernel/btf/vmlinux", sysfs) == 0;
	facts->in_pid_namespace = in_pid_namespace(proc);
	facts->mediated_pmu =
		has_mediated_pmu(sysfs, "kvm_intel") || has_mediated_pmu(sysfs, "kvm_amd");
	cpus_isolated(sysfs, &facts->isolated);
	facts->realtime = realtime_examine(sysfs, proc);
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

static void try_kernel(unsigned cpu, struct doctor_facts *facts)
{
	facts->cap_sys_admin = has_capability(CAP_SYS_ADMIN);
	facts->cap_perfmon = has_capability(CAP_PERFMON);
	facts->cap_bpf = has_capability(CAP_BPF);
	facts->cap_dac_read_search = has_capability(CAP_DAC_READ_SEARCH);
	facts->perf_failure = probe_software_event(PERF_COUNT_SW_CPU_CLOCK, cpu);
	facts->cgroup_switches_failure = probe_software_event(PERF_COUNT_SW_CGROUP_SWITCHES, cpu);
#ifdef HAVE_BPF
	facts->bpf_built = true;
#endif
}

/* NULL if there is none. */
static struct cgroup_root *try_cgroups(const struct config *config, struct doctor_facts *facts)
{
	struct cgroup_root *root;
	struct error error;

	if (cgroup_root_open(config->cgroup_root, &root, &error) < 0) {
		facts->cgroup_error = error;
		return NULL;
	}
	snprintf(facts->cgroup_path, sizeof(facts->cgroup_path), "%s", root->path);
	facts->cgroup_version = root->version;
	facts->cgroup_confined = root->is_confined;
	if (root->no_perf_event)
		error_format(&facts->perf_event_error, "%s", root->no_perf_event);
	return root;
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

static void try_socket(const char *path, struct doctor_facts *facts)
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
	CLEANUP(cgroup_root_free) struct cgroup_root *root = NULL;

	*facts = (struct doctor_facts){ 0 };
	doctor_read_files("/sys", "/proc", facts);
	if (probe_cpus(config->cpus, &facts->cpus, &facts->cpus_error) < 0)
		facts->cpus = (struct cpu_list){ .bits[0] = 1 };
	try_kernel(cpu_list_next(&facts->cpus, 0), facts);
	root = try_cgroups(config, facts);
	if (!facts->realtime.spinner)
		doctor_try_counting(config, root, facts);
	try_socket(config->socket, facts);
	try_accounts(config, facts);
	try_names(config, facts);
}
