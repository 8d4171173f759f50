# SPDX-License-Identifier: MIT
# Fifty cgroups each make a different number of calls on every CPU.
. ./lib.sh

workload populate "$tree" 50 0
start_daemon --engine "$1" --cgroup-root "$tree" --interval 2s --events \
	"$calls,cpu-clock,context-switches,cgroup-switches,page-faults,cpu-migrations,minor-faults,major-faults"
record status_idle get /v1/status
for cpu in $(seq 0 $(($(nproc) - 1))); do
	workload --cpu "$cpu" populate "$tree" 50 $((100 + cpu))
done
settle
record maps sh -c "grep -l '^map_type' /proc/$daemon/fdinfo/* | xargs -r grep -h '^memlock\|^map_id'"
finish
