# SPDX-License-Identifier: MIT
# usage: uncore.sh ENGINE
# No guest has an uncore PMU, so this makes one up: its event is the tracepoint of the calls, on the
# CPUs of its mask. CPUs 0 and 1 stand for one socket, and 2 and 3 for another.
[ -n "${private-}" ] || private=1 exec unshare --mount sh -eu "$0" "$@"
. ./lib.sh

pmus=/sys/bus/event_source/devices
type=$(cat $pmus/tracepoint/type)
config=$(cat /sys/kernel/tracing/events/syscalls/sys_enter_getpgid/id)
mount -t tmpfs tmpfs $pmus
mkdir $pmus/uncore_box
echo "$type" >$pmus/uncore_box/type

set_mask() {
	echo "$1" >$pmus/uncore_box/new
	mv $pmus/uncore_box/new $pmus/uncore_box/cpumask
}

call_on() {
	workload --cpu "$1" calls - "$2"
}

# usage: during NAME COMMAND...
# Records the intervals in which the command ran, merged.
during() {
	name=$1 && shift
	settle
	since=$(number /v1/status seq)
	"$@"
	snapshot "$name" "raw=1&since=$since"
}

# The number of calls tells which CPUs were counted.
call_on_all() {
	call_on 0 100
	[ "$(cat /sys/devices/system/cpu/cpu2/online)" = 0 ] || call_on 2 2000
	[ "$(cat /sys/devices/system/cpu/cpu3/online)" = 0 ] || call_on 3 30000
}

# The mask changes last, so the death of the counter must show by itself.
leave() {
	call_on_all
	set_online 3 0
	set_online 2 0
}

blink() {
	kill -STOP "$daemon"
	set_online 3 0
	set_online 3 1
	kill -CONT "$daemon"
}

set_online 2 0
set_online 3 0
set_mask 0
start_daemon --cgroup-root "$tree" --interval 200ms --engine "$1" \
	--events "cpu-clock,uncore_box/config=$config,name=made_up/"
during first_only call_on_all

set_online 2 1
set_mask 0,2
set_online 3 1
during both call_on_all

during leaving leave
set_mask 0
during off call_on_all

set_online 3 1
set_mask 0,3
during back call_on_all

during blink blink
during after_blink call_on_all
finish
