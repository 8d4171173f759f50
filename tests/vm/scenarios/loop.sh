# SPDX-License-Identifier: MIT
# Loops of known length, counted by the daemon and then by the kernel's own cgroup event.
. ./lib.sh

mkdir "$tree/short" "$tree/long" "$tree/moved"
start_daemon --engine "$1" --cgroup-root "$tree" --events instructions:u,cpu-clock --interval 100ms
workload inside "$tree/short" workload loop - 1000000
workload inside "$tree/long" workload loop - 6000000
workload loop "$tree/moved" 1000000
finish

record kernel_short workload oracle instructions:u "$tree/short" \
	workload inside "$tree/short" workload loop - 1000000
record kernel_moved workload oracle instructions:u "$tree/moved" workload loop "$tree/moved" 1000000
