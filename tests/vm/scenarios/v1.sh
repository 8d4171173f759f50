# SPDX-License-Identifier: MIT
# The perf_event hierarchy of cgroup v1: counts, a rename, short lives, and cgperfctl run.
mount=/sys/fs/cgroup/perf_event
tree=$mount/test
. ./lib.sh

mkdir -p "$tree/old/leaf"
start_daemon --engine "$1" --cgroup-root $mount --events "$calls,cpu-clock" --interval 200ms
workload calls "$tree/old/leaf" 1000
snapshot before
mv "$tree/old" "$tree/new"
mkdir "$tree/new/later" "$tree/churn"
settle
workload calls "$tree/new/leaf" 500
workload calls "$tree/new/later" 70
workload lives "$tree/churn" 10 100 0
snapshot after

record cgroups_before find $mount -type d
record membership cgperfctl run --json -o /tmp/run -- \
	sh -c 'cat /proc/self/cgroup; exec workload workers - calls 1000'
record cgroups_after find $mount -type d
record run cat /tmp/run
finish
