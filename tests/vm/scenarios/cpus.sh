# SPDX-License-Identifier: MIT
# Only CPUs 0 and 1 are counted. A probe notes each call that is sent to a single CPU, which is how
# the kernel opens, reads and closes a counter there, and how it runs a BPF program there.
. ./lib.sh

trace=/sys/kernel/tracing/instances/calls
mkdir "$tree/inside" "$tree/outside" $trace
# shellcheck disable=SC2016
echo 'p:sent smp_call_function_single to=$arg1:s32 function=$arg2:symbol' \
	>/sys/kernel/tracing/kprobe_events
trap 'rmdir $trace; : >/sys/kernel/tracing/kprobe_events' EXIT
echo 1 >$trace/events/kprobes/sent/enable

count_calls "$1" --cpus 0-1
# The kernel sends nothing to a CPU for a cgroup event unless the cgroup is running there.
start_pacing 3 "$tree/outside"
workload --cpu 1 calls "$tree/inside" 1000
settle
stop_pacing
finish
# A workload that joins a cgroup sends one to itself.
# shellcheck disable=SC2016
record sent awk '!/^#|^ *workload-/ && !seen[$(NF - 1) $NF]++ { print $(NF - 1), $NF }' $trace/trace
