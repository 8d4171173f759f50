# SPDX-License-Identifier: MIT
# usage: whole-host.sh ENGINE
# The default tree of a host with systemd: a real service, and cgperfctl run.
[ ! -d /sys/fs/cgroup/unified ] || tree=/sys/fs/cgroup/unified/test
. ./lib.sh

has_no_scope() {
	! [ -d "${tree%/*}$(sed -n 's/^0:://p' /tmp/membership)" ]
}

has_no_run_cgroup() {
	[ -z "$(find /sys/fs/cgroup -name 'cgperf-run-*')" ]
}

start_daemon --engine "$1" --events "$calls,cpu-clock" --interval 1s
# shellcheck disable=SC2016
cgperfctl run --json -o /tmp/run -- sh -c '
	cat /proc/self/cgroup >/tmp/membership
	systemctl is-active "$(sed -n "s,^0::.*/,,p" /proc/self/cgroup)" >/tmp/unit
	exec workload workers - calls 1000'
record membership cat /tmp/membership
record unit cat /tmp/unit
record run cat /tmp/run
wait_for has_no_scope
finish

# With no daemon left, cgperfctl starts its own. That chooses its engine, so once is enough.
[ "$1" = bpf ] || exit 0
cgperfctl run --json -o /tmp/run -r 2 -e $calls -- workload workers - calls 1000
record private cat /tmp/run
wait_for has_no_run_cgroup
