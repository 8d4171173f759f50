# SPDX-License-Identifier: MIT
# The last CPU has nothing to do, then a little, then nothing again.
. ./lib.sh

# Linux runs a BPF program on another CPU through a function call interrupt.
watch_last_cpu() {
	for _ in $(seq 6); do
		calls_so_far=$(awk '/Function call/ { print $(NF - 3) }' /proc/interrupts)
		echo "[$(number /v1/status seq), $calls_so_far]"
		sleep 0.5
	done
}

# usage: confine_kernel MASK
confine_kernel() {
	echo "$1" >/sys/devices/virtual/workqueue/cpumask
	taskset -p "$1" "$(busybox pidof rcu_preempt rcu_sched)" >/dev/null
}

last=$(($(nproc) - 1))
trap 'confine_kernel "$(printf %x $(((2 << last) - 1)))"' EXIT
confine_kernel 1
taskset -p 1 $$ >/dev/null
start_daemon --engine "$1" --events cpu-clock,page-faults,context-switches,cpu-wait \
	--cgroup-root "$tree" --interval 50ms
mkdir "$tree/late"
record watched watch_last_cpu
record spun workload --cpu $last spin "$tree/late" 100
sleep 1
finish
