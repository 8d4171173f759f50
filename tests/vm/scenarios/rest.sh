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

last=$(($(nproc) - 1))
taskset -p 1 $$ >/dev/null
# The kernel's workers, which carry this script's output, keep off it too.
workers=/sys/devices/virtual/workqueue/cpumask
usual=$(cat $workers)
trap 'echo "$usual" >$workers' EXIT
echo 1 >$workers
start_daemon --engine "$1" --events cpu-clock,page-faults,context-switches,cpu-wait \
	--cgroup-root "$tree" --interval 50ms
mkdir "$tree/late"
record watched watch_last_cpu
record spun workload --cpu $last spin "$tree/late" 100
sleep 1
finish
