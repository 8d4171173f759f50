# SPDX-License-Identifier: MIT
# usage: many-cpus.sh ENGINE GROUPS
# Each cgroup makes a different number of calls on every CPU, all within one interval.
. ./lib.sh

# usage: visit ENGINE GROUPS CPU
visit() {
	if [ "$1" = bpf ]; then
		workload --cpu "$3" populate "$tree" "$2" $((1 + $3))
		return
	fi
	# The ring does not split the slice of a task that moves.
	for group in "$tree"/group-*; do
		workload --cpu "$3" inside "$group" workload calls - $((1 + $3))
	done
}

workload populate "$tree" "$2" 0
start_daemon --engine "$1" --cgroup-root "$tree" --interval 5s --events \
	"$calls,cpu-clock,context-switches,cgroup-switches,page-faults,cpu-migrations,minor-faults,major-faults"
record status_idle get /v1/status
kill -STOP "$daemon"
for cpu in $(seq 0 $(($(nproc) - 1))); do
	visit "$1" "$2" "$cpu"
done
record maps sh -c "grep -l '^map_type' /proc/$daemon/fdinfo/* | xargs -r grep -h '^memlock\|^map_id'"
kill -CONT "$daemon"
finish "events=$calls"
