# SPDX-License-Identifier: MIT
# usage: ticks.sh ENGINE...
# What ticks take while nearly all CPUs are idle, and while each wakes once a second.
. ./lib.sh

# usage: watch_ticks NAME ENGINE
watch_ticks() {
	start_daemon --engine "$2" --cgroup-root "$tree" \
		--events cpu-clock,page-faults,context-switches
	settle
	for _ in $(seq 15); do
		sleep 1
		number /v1/status last_cost_ns
	done >/tmp/costs
	record "$2-$1" cat /tmp/costs
	stop_daemon
}

for engine; do
	watch_ticks idle "$engine"
done
for cpu in $(seq 0 $(($(nproc) - 1))); do
	mkdir "$tree/$cpu"
	sleep 900 | workload --cpu "$cpu" wake "$tree/$cpu" 1 1000 >/dev/null &
done
for engine; do
	watch_ticks waking "$engine"
done
