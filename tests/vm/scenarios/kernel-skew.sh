# SPDX-License-Identifier: MIT
# A ping-pong between two cgroups that the kernel's own cgroup events count, with no daemon.
. ./lib.sh

mkdir "$tree/a" "$tree/b"
pingpong="workload pingpong $tree/a $tree/b 2000 0 0"
# shellcheck disable=SC2086
{
	record alone workload oracle cycles - $pingpong
	record beside workload oracle cycles "$tree/a,$tree/b" $pingpong
}
