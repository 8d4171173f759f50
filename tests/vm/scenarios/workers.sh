# SPDX-License-Identifier: MIT
# One worker and four, under cgperfctl run, with an interval that does not end meanwhile.
. ./lib.sh

start_daemon --engine "$1" --events instructions:u --interval 1h
record cgroups_before find /sys/fs/cgroup -type d
cgperfctl run --json -o /tmp/one -- workload loop - 20000000
cgperfctl run --json -o /tmp/four -- workload workers - loop 20000000
record cgroups_after find /sys/fs/cgroup -type d
record one cat /tmp/one
record four cat /tmp/four
stop_daemon
