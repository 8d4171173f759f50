/* SPDX-License-Identifier: MIT */
#include "run/scope.h"

#include <systemd/sd-bus.h>

DEFINE_CLEANUP(sd_bus *, sd_bus_flush_close_unref)

int scope_start(const char *unit, pid_t pid, unsigned timeout_ms, struct error *error)
{
	__attribute__((cleanup(sd_bus_error_free))) sd_bus_error refusal = SD_BUS_ERROR_NULL;
	CLEANUP(sd_bus_flush_close_unref) sd_bus *bus = NULL;
	bool is_root = geteuid() == 0;
	int r = is_root ? sd_bus_open_system(&bus) : sd_bus_open_user(&bus);

	if (r >= 0)
		r = sd_bus_set_method_call_timeout(bus, timeout_ms * UINT64_C(1000));
	if (r < 0)
		return error_set(error, r, "cannot reach the %s bus: %s",
				 is_root ? "system" : "user", strerror(-r));
	/* clang-format off */
	r = sd_bus_call_method(bus, "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
			       "org.freedesktop.systemd1.Manager", "StartTransientUnit", &refusal,
			       NULL, "ssa(sv)a(sa(sv))", unit, "fail", 3,
			       "Description", "s", "Command counted by cgperfctl run",
			       "PIDs", "au", 1, (uint32_t)pid,
			       "CollectMode", "s", "inactive-or-failed",
			       0);
	/* clang-format on */
	if (r < 0)
		return error_set(error, r, "systemd made no scope: %s",
				 refusal.message ?: strerror(-r));
	return 0;
}
