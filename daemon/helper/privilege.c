/* SPDX-License-Identifier: MIT */
#include "helper/privilege.h"

#include <grp.h>
#include <linux/bpf.h>
#include <pwd.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/log.h"

#define BIT(capability) (UINT64_C(1) << (capability))

DEFINE_CLEANUP(cap_t, cap_free)

static void raise_to_hard_limit(int resource)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) < 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(resource, &limit);
}

void privilege_raise_limits(void)
{
	raise_to_hard_limit(RLIMIT_NOFILE);
	/* Rings count as locked memory, and before Linux 5.11 so do BPF tables. */
	if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }) < 0)
		raise_to_hard_limit(RLIMIT_MEMLOCK);
}

/* Keeps, of those that it has, only `permitted`, and of these only `effective` in force. */
static int limit_capabilities(uint64_t permitted, uint64_t effective)
{
	CLEANUP(cap_free) cap_t held = cap_get_proc(), kept = cap_init();

	if (!held || !kept)
		return -errno;
	for (cap_value_t capability = 0; capability < 64; capability++) {
		cap_flag_value_t value;

		if (!(permitted & BIT(capability)) ||
		    cap_get_flag(held, capability, CAP_PERMITTED, &value) < 0)
			continue;
		cap_set_flag(kept, CAP_PERMITTED, 1, &capability, value);
		if (effective & BIT(capability))
			cap_set_flag(kept, CAP_EFFECTIVE, 1, &capability, value);
	}
	return cap_set_proc(kept) < 0 ? -errno : 0;
}

static int become(const struct passwd *user)
{
	if (prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) < 0 || setgroups(0, NULL) < 0 ||
	    setresgid(user->pw_gid, user->pw_gid, user->pw_gid) < 0 ||
	    setresuid(user->pw_uid, user->pw_uid, user->pw_uid) < 0)
		return -errno;
	return 0;
}

const struct passwd *privilege_user(const char *name)
{
	static const struct passwd nobody = { .pw_name = "nobody",
					      .pw_uid = 65534,
					      .pw_gid = 65534 };

	return name ? getpwnam(name) : getpwnam("cgperf") ?: &nobody;
}

static int leave_root(const char *name, struct error *error)
{
	const struct passwd *user = privilege_user(name);
	int r;

	if (!user)
		return error_set(error, -EINVAL, "user: there is no user \"%s\"", name);
	if (name ? geteuid() == user->pw_uid : geteuid() != 0)
		return 0;
	r = become(user);
	if (r < 0 && name)
		return error_set(error, r,
				 "cannot become the user %s: %s (needs CAP_SETUID and CAP_SETGID)",
				 name, strerror(-r));
	if (r < 0)
		log_warning("cannot become the user %s: %s; staying root, without capabilities",
			    user->pw_name, strerror(-r));
	return 0;
}

static int drop_all_but(uint64_t kept, const char *user, struct error *error)
{
	int r;

	/* This needs CAP_SETPCAP. Without it the set stays, and no_new_privs makes it harmless. */
	for (cap_value_t capability = 0; capability < cap_max_bits(); capability++)
		cap_drop_bound(capability);
	r = leave_root(user, error);
	if (r < 0)
		return r;
	r = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ? -errno : limit_capabilities(kept, kept);
	return r < 0 ? error_set(error, r, "cannot drop privileges: %s", strerror(-r)) : 0;
}

int privilege_drop_most(const char *user, struct error *error)
{
	return drop_all_but(BIT(CAP_BPF) | BIT(CAP_PERFMON), user, error);
}

int privilege_keep_reading(const char *user, struct error *error)
{
	return drop_all_but(BIT(CAP_DAC_READ_SEARCH), user, error);
}

/* Since Linux 5.19 a table's descriptor is all the permission that using it takes. */
static bool bpf_is_denied(void)
{
	union bpf_attr no_table;

	memset(&no_table, 0, sizeof(no_table));
	no_table.map_fd = UINT32_MAX;
	return syscall(SYS_bpf, BPF_MAP_LOOKUP_ELEM, &no_table, sizeof(no_table)) < 0 &&
	       errno == EPERM;
}

int privilege_drop_rest(bool uses_bpf, struct error *error)
{
	int r = limit_capabilities(BIT(CAP_BPF), 0);
	uint64_t kept = uses_bpf && bpf_is_denied() ? BIT(CAP_BPF) : 0;

	if (r == 0)
		r = limit_capabilities(kept, kept);
	return r < 0 ? error_set(error, r, "cannot drop privileges: %s", strerror(-r)) : 0;
}
