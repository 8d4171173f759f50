# SPDX-License-Identifier: MIT
# The daemon starts, with a pinned group, while another program has all seven counters pinned.
. ./lib.sh

pmu=$(basename /sys/bus/event_source/devices/armv8*)
rm -f /tmp/holding
workload oracle "$(repeat 7 cycles:D)" - \
	sh -c 'touch /tmp/holding; while [ -e /tmp/holding ]; do sleep 0.1; done' >/dev/null &
rival=$!
wait_for test -e /tmp/holding
start_daemon --engine "$1" --cgroup-root "$tree" --interval 100ms \
	--events "{$pmu/cpu_cycles,name=c/,$pmu/inst_retired,name=i/}:D"
snapshot starved
rm /tmp/holding
wait $rival
settle
snapshot recovered
finish
