# SPDX-License-Identifier: MIT
# A reload takes events away and adds others, one of them pinned, beside one that stays.
. ./lib.sh

has_new_events() {
	get '/v1/snapshot?depth=0' | grep -q cpu_clock
}

mkdir "$tree/before" "$tree/after"
echo "events = cycles,page-faults,instructions:u" >/tmp/regroup.conf
start_daemon --engine "$1" --cgroup-root "$tree" --config /tmp/regroup.conf --interval 100ms
workload inside "$tree/before" workload loop - 1000000
snapshot before
echo "events = instructions:u,$calls,cpu-clock,cycles:D" >/tmp/regroup.conf
kill -HUP "$daemon"
wait_for has_new_events
workload inside "$tree/after" workload calls - 1000
snapshot after
stop_daemon
