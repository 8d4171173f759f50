# SPDX-License-Identifier: MIT
# Fourteen events on seven counters, under a steady load that two cgroups share unequally.
. ./lib.sh

pmu=$(basename /sys/bus/event_source/devices/armv8*)
mkdir "$tree/a" "$tree/b"
start_daemon --engine "$1" --cgroup-root "$tree" --interval 200ms --events \
	"cpu-clock,$(repeat 7 "$pmu/cpu_cycles,name=c#/,$pmu/inst_retired,name=i#/")"
workload loop "$tree/a" 240000000 &
larger=$!
workload loop "$tree/b" 120000000 &
renice -n 3 -p $!
wait $! $larger
finish raw=1
