# SPDX-License-Identifier: MIT
# The system's clocks run 5% fast, as while chrony makes up for an offset.
. ./lib.sh

trap 'busybox adjtimex -q -t 10000' EXIT
busybox adjtimex -q -t 10500
start_daemon --engine "$1" --cgroup-root "$tree" --events cpu-clock --interval 100ms
settle
finish
