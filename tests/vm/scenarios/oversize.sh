# SPDX-License-Identifier: MIT
# A group of eight events, on a PMU that has six counters for them.
. ./lib.sh

events="{$(repeat 8 'instructions/name=i#/')}"
record doctor cgperfd --doctor --json --events "$events"
start_daemon --engine "$1" --cgroup-root "$tree" --events "$events" --interval 100ms
snapshot counted
stop_daemon
