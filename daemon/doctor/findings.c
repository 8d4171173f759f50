/* SPDX-License-Identifier: MIT */
#include "doctor/findings.h"

#include "doctor/exam.h"
#include "host/pid-namespace.h"

static bool is_denial(int failure)
{
	return failure == -EACCES || failure == -EPERM;
}

static bool is_older_than(const struct doctor_facts *facts, const char *release)
{
	return facts->release[0] && strverscmp(facts->release, release) < 0;
}

/* Above 2, which is a patch of Debian's and others', CAP_PERFMON is not enough. */
static bool may_count(const struct doctor_facts *facts)
{
	return facts->cap_sys_admin || facts->paranoid <= 0 ||
	       (facts->cap_perfmon && facts->paranoid <= 2);
}

static bool may_load_bpf(const struct doctor_facts *facts)
{
	return facts->cap_sys_admin || (facts->cap_bpf && facts->cap_perfmon);
}

static void check_kernel(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->perf_failure == -ENOSYS)
		fail(exam,
		     "use a kernel with CONFIG_PERF_EVENTS, and no sandbox that hides the call",
		     "Linux %s has no perf_event_open", facts->release);
	else if (is_denial(facts->perf_failure) && may_count(facts))
		fail(exam,
		     "allow perf_event_open in the seccomp filter or security module, and run in "
		     "the host's user namespace",
		     "Linux %s denies perf_event_open despite our capabilities", facts->release);
	else if (facts->perf_failure && !is_denial(facts->perf_failure))
		fail(exam, "see whether \"perf stat -a true\" works",
		     "Linux %s opens no counter: %s", facts->release,
		     strerror(-facts->perf_failure));
	else if (is_older_than(facts, "5.10"))
		warn(exam, "use Linux 5.10 or later", "Linux %s is older than any that is tested",
		     facts->release);
	else
		ok(exam, "Linux %s", facts->release);
}

static void check_paranoid(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->paranoid == FACT_ABSENT)
		ok(exam, "not set");
	else if (facts->paranoid > 2 && facts->perf_failure && !facts->cap_sys_admin)
		fail(exam, "grant CAP_SYS_ADMIN, or: sysctl kernel.perf_event_paranoid=2",
		     "%ld: CAP_PERFMON is not enough to count", facts->paranoid);
	else
		ok(exam, "%ld: counting needs %s", facts->paranoid,
		   facts->paranoid > 2	 ? "CAP_SYS_ADMIN on Debian's kernels"
		   : facts->paranoid > 0 ? "CAP_PERFMON"
					 : "no capability");
}

static void check_capabilities(struct exam *exam, const struct doctor_facts *facts)
{
	char held[64];

	snprintf(held, sizeof(held), "%cCAP_SYS_ADMIN %cCAP_PERFMON %cCAP_BPF",
		 facts->cap_sys_admin ? '+' : '-', facts->cap_perfmon ? '+' : '-',
		 facts->cap_bpf ? '+' : '-');
	if (is_denial(facts->perf_failure) && !may_count(facts))
		fail(exam, "run as root or through the cgperfd service, or grant CAP_PERFMON",
		     "%s: this process may not count system-wide", held);
	else if (facts->bpf_built && !may_load_bpf(facts))
		warn(exam, "grant CAP_BPF and CAP_PERFMON", "%s: this process may not load BPF",
		     held);
	else
		ok(exam, "%s", held);
}

static void check_btf(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->has_btf)
		ok(exam, "the kernel describes its types");
	else
		warn(exam, "use a kernel with CONFIG_DEBUG_INFO_BTF",
		     "/sys/kernel/btf/vmlinux is missing, and the bpf engine needs it");
}

static void check_lockdown(struct exam *exam, const struct doctor_facts *facts)
{
	if (streq(facts->lockdown, "confidentiality"))
		warn(exam, "boot with lockdown=integrity",
		     "confidentiality: BPF may not read kernel memory, and tracefs is closed");
	else
		ok(exam, "%s", facts->lockdown[0] ? facts->lockdown : "none in sight");
}

static void check_cgroups(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->cgroup_error.text[0])
		fail(exam, "mount cgroup2, and let cgroup_root be unset or a directory in it", "%s",
		     facts->cgroup_error.text);
	else if (facts->cgroup_confined)
		warn(exam, CONFINED_ROOT_CURE, "version %u at %s: " CONFINED_ROOT_TROUBLE,
		     facts->cgroup_version, facts->cgroup_path);
	else
		ok(exam, "version %u at %s", facts->cgroup_version, facts->cgroup_path);
}

static void check_tracefs(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->tracefs_error.text[0])
		warn(exam, "only tracepoints need it: mount it, and let the daemon read it", "%s",
		     facts->tracefs_error.text);
	else
		ok(exam, "tracepoints can be looked up");
}

static void check_proc(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->in_pid_namespace)
		warn(exam, PID_NAMESPACE_CURE,
		     "in a pid namespace: \"cgperfctl ps\" cannot see the host's processes, and "
		     "none are kept");
	else if (facts->hides_processes)
		warn(exam, "put the daemon's user in the group that the gid= mount option names",
		     "mounted with hidepid, which can stop \"cgperfctl ps\"");
	else
		ok(exam, "processes can be listed");
}

static void check_names(struct exam *exam, const struct doctor_facts *facts)
{
	const char *root = exam->config->names_root, *sources = facts->name_sources.text;

	if (!root)
		ok(exam, "off: containers and pods are known by their ids alone");
	else if (facts->names_root_error.text[0])
		fail(exam, "set names_root to where the host's root is mounted, or to off", "%s",
		     facts->names_root_error.text);
	else if (facts->names_error.text[0])
		warn(exam, "run as root or with CAP_DAC_READ_SEARCH", "%s%s%s",
		     facts->names_error.text, sources[0] ? "; found " : "", sources);
	else if (!sources[0])
		ok(exam, "no container runtime has files below %s", root);
	else if (!facts->cap_dac_read_search)
		warn(exam, "run as root or with CAP_DAC_READ_SEARCH",
		     "found %s, but may read only files that are open to all", sources);
	else
		ok(exam, "found %s below %s", sources, root);
}

static void check_socket(struct exam *exam, const struct doctor_facts *facts)
{
	const char *path = exam->config->socket;

	if (facts->socket == SOCKET_FREE)
		ok(exam, "%s is free: no daemon runs there", path);
	else if (facts->socket == SOCKET_SERVED)
		ok(exam, "%s is being served already", path);
	else if (facts->socket == SOCKET_FORBIDDEN)
		warn(exam, "join the socket's group (usermod -aG cgperf USER), and log in again",
		     "this user may not connect to %s", path);
	else if (facts->socket == SOCKET_OCCUPIED)
		fail(exam, "remove it, or set socket to another path", "%s is not a socket", path);
	else
		fail(exam, "make its directory writable, or set socket to another path",
		     "%s cannot be made: %s", path, strerror(-facts->socket_failure));
}

static void check_settings(struct exam *exam, const struct doctor_facts *facts)
{
	if (facts->cpus_error.text[0])
		fail(exam, "set cpus to some of those in /sys/devices/system/cpu/online", "%s",
		     facts->cpus_error.text);
	if (facts->account_error.text[0])
		fail(exam, "create it, or correct the user or socket_group setting", "%s",
		     facts->account_error.text);
}

static void check_events(struct exam *exam, const struct doctor_facts *facts)
{
	const char *cure = "set events to some of those that \"cgperfctl events\" lists";

	if (facts->events_error.text[0])
		fail(exam, cure, "%s", facts->events_error.text);
	else if (facts->perf_failure)
		fail(exam, "mend the failures above", "none could be tried");
	else if (facts->realtime.spinner)
		warn(exam, "ask again when no real-time task spins",
		     "none was tried, since that could block");
	else if (facts->countable_events < facts->events)
		exam_report(exam, facts->countable_events ? FINDING_WARN : FINDING_FAIL, cure,
			    "%u of %u can be counted; %s", facts->countable_events, facts->events,
			    facts->uncountable.text);
	else
		ok(exam, "all %u can be counted", facts->events);
}

/* What stops an engine; `why` is NULL if nothing does. */
struct obstacle {
	const char *why, *cure;
};

static struct obstacle any_obstacle(const struct doctor_facts *facts)
{
	if (facts->perf_failure)
		return (struct obstacle){ "no counter opens", "mend the failures above" };
	if (facts->cgroup_error.text[0])
		return (struct obstacle){ "there is no cgroup tree", "mend the failures above" };
	return (struct obstacle){ 0 };
}

static struct obstacle bpf_obstacle(const struct doctor_facts *facts)
{
	if (!facts->bpf_built)
		return (struct obstacle){ "it was left out", "build without --disable-bpf" };
	if (!facts->bpf_failure)
		return any_obstacle(facts);
	if (!facts->has_btf)
		return (struct obstacle){ "the kernel has no BTF",
					  "use a kernel with CONFIG_DEBUG_INFO_BTF" };
	if (is_older_than(facts, "5.10"))
		return (struct obstacle){ "the kernel is too old", "use Linux 5.10 or later" };
	if (streq(facts->lockdown, "confidentiality"))
		return (struct obstacle){ "lockdown forbids it", "boot with lockdown=integrity" };
	if (!may_load_bpf(facts))
		return (struct obstacle){ "BPF is denied", "grant CAP_BPF and CAP_PERFMON" };
	if (facts->bpf_failure == -EPERM || facts->bpf_failure == -ENOSYS)
		return (struct obstacle){ "BPF is denied despite our capabilities",
					  "allow bpf in the seccomp filter or security module, on "
					  "a kernel with CONFIG_BPF_EVENTS" };
	return (struct obstacle){ facts->bpf_error.text, "use another engine, or another kernel" };
}

/* `trial` is what the engine said, if it was started and failed. */
static struct obstacle controller_obstacle(const struct doctor_facts *facts,
					   const struct error *trial)
{
	if (facts->perf_event_error.text[0])
		return (struct obstacle){ facts->perf_event_error.text,
					  "report the tree that the perf_event controller is on" };
	if (trial->text[0])
		return (struct obstacle){ trial->text, "mend that, or use another engine" };
	return any_obstacle(facts);
}

static struct obstacle native_obstacle(const struct doctor_facts *facts)
{
	return controller_obstacle(facts, &facts->native_error);
}

static struct obstacle ring_obstacle(const struct doctor_facts *facts)
{
	if (facts->cgroup_switches_failure && !facts->perf_failure)
		return (struct obstacle){ "the kernel has no cgroup-switches event",
					  "use Linux 5.13 or later" };
	return controller_obstacle(facts, &facts->ring_error);
}

/* In the order in which "auto" tries them. */
static const struct {
	const char *name, *check;
	struct obstacle (*obstacle)(const struct doctor_facts *facts);
} engines[] = {
	{ "bpf", "engine_bpf", bpf_obstacle },
	{ "ring", "engine_ring", ring_obstacle },
	{ "native", "engine_native", native_obstacle },
};

static bool is_allowed(const struct config *config, const char *engine)
{
	return streq(config->engine, "auto") || streq(config->engine, engine);
}

static const char *check_engines(struct exam *exam)
{
	const char *chosen = NULL;

	for (size_t i = 0; !chosen && i < ARRAY_SIZE(engines); i++)
		if (is_allowed(exam->config, engines[i].name) &&
		    !engines[i].obstacle(exam->facts).why)
			chosen = engines[i].name;
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		struct obstacle obstacle = engines[i].obstacle(exam->facts);
		bool needed = !chosen && is_allowed(exam->config, engines[i].name);

		exam->check = engines[i].check;
		if (obstacle.why)
			exam_report(exam, needed ? FINDING_FAIL : FINDING_WARN, obstacle.cure,
				    "cannot run: %s", obstacle.why);
		else
			ok(exam, exam->facts->realtime.spinner ? "not tried" : "can run");
	}
	return chosen;
}

static const struct {
	const char *name;
	void (*run)(struct exam *exam, const struct doctor_facts *facts);
} checks[] = {
	{ "kernel", check_kernel },
	{ "pmu", check_pmu },
	{ "pmu_counts", check_pmu_counts },
	{ "counters", check_counters },
	{ "nmi_watchdog", check_nmi_watchdog },
	{ "reads", check_reads },
	{ "overhead", check_overhead },
	{ "mediated_pmu", check_mediated_pmu },
	{ "isolated_cpus", check_isolated_cpus },
	{ "realtime", check_realtime },
	{ "perf_event_paranoid", check_paranoid },
	{ "capabilities", check_capabilities },
	{ "btf", check_btf },
	{ "lockdown", check_lockdown },
	{ "cgroups", check_cgroups },
	{ "tracefs", check_tracefs },
	{ "proc", check_proc },
	{ "names", check_names },
	{ "socket", check_socket },
	{ "settings", check_settings },
	{ "events", check_events },
};

void doctor_diagnose(const struct doctor_facts *facts, const struct config *config,
		     struct diagnosis *diagnosis)
{
	struct exam exam = { .facts = facts, .config = config, .diagnosis = diagnosis };

	diagnosis->count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		exam.check = checks[i].name;
		checks[i].run(&exam, facts);
	}
	diagnosis->engine = check_engines(&exam);
	for (size_t i = 0; i < diagnosis->count; i++)
		if (diagnosis->findings[i].severity == FINDING_FAIL)
			diagnosis->engine = NULL;
}
