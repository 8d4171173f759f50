# SPDX-License-Identifier: MIT
# usage: ration.sh ENGINE MAX_OVERHEAD
# A ping-pong whose sides do unlike work: with no hardware events, with all reads, and with few.
# In one run with few, fourteen events also take turns on seven counters.
. ./lib.sh

software=cpu-clock,context-switches,cpu-wait
all="{cycles,instructions:u},$software"

count() {
	start_daemon --cgroup-root "$tree" --interval 200ms "$@"
}

# usage: play NAME ROUNDS
play() {
	mkdir "$tree/$1-a" "$tree/$1-b"
	settle
	record "$1" workload pingpong "$tree/$1-a" "$tree/$1-b" "$2" 0 10
	snapshot "$1-counts"
}

# The same, but all rounds go the same way, whatever the reads do to the tasks' times.
play_calmly() {
	[ -e /sys/kernel/debug/tracing ] || mount -t debugfs debugfs /sys/kernel/debug
	features=/sys/kernel/debug/sched/features
	[ -e $features ] || features=/sys/kernel/debug/sched_features # before Linux 5.13
	echo NO_WAKEUP_PREEMPTION >$features
	play "$@"
	echo WAKEUP_PREEMPTION >$features
}

count --events $software
play bare 10000
stop_daemon
count --events "$all" --max-overhead off
play brief 100
play full 2000
stop_daemon
pmu=$(basename /sys/bus/event_source/devices/armv8*)
count --events "$all,$(repeat 12 "$pmu/inst_retired,name=i#/")" --max-overhead "$2"
play_calmly crowded 100000
record crowded-history get '/v1/history?since=0'
stop_daemon
count --events "$all" --max-overhead "$2"
play few 40000
play_calmly calm 30000
finish raw=1
