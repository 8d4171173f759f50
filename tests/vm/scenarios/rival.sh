# SPDX-License-Identifier: MIT
# Another program pins all seven counters for a while, and later asks for them without pinning.
. ./lib.sh

mkdir "$tree/idle" "$tree/during" "$tree/after"
start_daemon --engine "$1" --cgroup-root "$tree" --events "cycles,instructions:u,cpu-clock,$calls" \
	--interval 100ms
snapshot before
workload oracle "$(repeat 7 cycles:D)" - sh -eu -c "daemon=$daemon; . ./lib.sh
	settle
	workload calls $tree/during 1000
	snapshot starved
	printf '\n@ pinning\n'"
settle
workload inside "$tree/after" workload loop - 1000000
snapshot recovered
record sharing workload oracle "$(repeat 7 cycles)" - sleep 1
finish raw=1
