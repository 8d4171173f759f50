# SPDX-License-Identifier: MIT
# usage: contest.sh NAME SECONDS LIMIT_PERCENT TEAM...
# One of the contests for CPUs in tests/support/contests.py.
tree=/sys/fs/cgroup/contest-$1
. ./lib.sh

seconds=$2 percent=$3
shift 3
for team; do
	mkdir -p "$tree/${team%%:*}"
done
if [ "$percent" -gt 0 ]; then
	echo +cpu >"$top/cgroup.subtree_control"
	echo +cpu >"$tree/cgroup.subtree_control"
	echo "${percent}000 100000" >"$tree/limited/cpu.max"
	[ ! -d "$tree/limited/inner" ] || echo +cpu >"$tree/limited/cgroup.subtree_control"
	[ ! -d "$tree/meek" ] || echo 1 >"$tree/meek/cpu.weight"
fi

start_daemon --engine bpf --cgroup-root "$tree" --interval 500ms
record teams workload contend "$tree" - "$seconds" "$@"
[ "$percent" -eq 0 ] || record throttled_us sed -n 's/^throttled_usec //p' "$tree/limited/cpu.stat"
snapshot snapshot since=0
record waits get '/v1/waits?since=0'
stop_daemon
