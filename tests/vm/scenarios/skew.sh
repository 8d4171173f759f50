# SPDX-License-Identifier: MIT
# A ping-pong between two cgroups; then another, which a second program counts per cgroup.
. ./lib.sh

mkdir "$tree/a" "$tree/b" "$tree/c" "$tree/d"
start_daemon --engine "$1" --cgroup-root "$tree" --events cycles,instructions,cpu-clock \
	--interval 10ms
workload pingpong "$tree/a" "$tree/b" 2500 0 0 >/dev/null
settle
workload oracle cycles "$tree/c,$tree/d" workload pingpong "$tree/c" "$tree/d" 1500 0 0 >/dev/null
finish
