# SPDX-License-Identifier: MIT
# What the scenarios share. Each runs under `sh -eu`, so a step that fails ends it.

# Scenarios make their cgroups here, and mostly report only this, which keeps the records short.
[ -d /sys/fs/cgroup/perf_event ] && top=/sys/fs/cgroup/perf_event || top=/sys/fs/cgroup
tree=${tree:-$top/test}
calls=syscalls:sys_enter_getpgid
address=127.0.0.1:9100
wrapper=
export CGPERF_SOCKET=/run/test.sock
mkdir -p "$tree"

# usage: record NAME COMMAND...
record() {
	printf '\n@ %s\n' "$1"
	shift
	"$@"
}

# usage: wait_for COMMAND...
wait_for() {
	tries=600
	until "$@"; do
		if [ $((tries -= 1)) -eq 0 ]; then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.1
	done
}

# usage: get ROUTE
# Under emulation curl spends far longer on loading its libraries than on a request.
get() {
	busybox wget -q -O - "http://$address$1"
}

# usage: number ROUTE FIELD
number() {
	reply=$(get "$1")
	reply=${reply#*\""$2"\":}
	reply=${reply# }
	echo "${reply%%[!0-9]*}"
}

# usage: reaches ROUTE FIELD MINIMUM
reaches() {
	[ "$(number "$1" "$2")" -ge "$3" ]
}

has_started() {
	kill -0 "$daemon" || exit
	grep -q 'counting with the' /tmp/log
}

# usage: start_daemon FLAG...
# $wrapper, if set, is a command that execs its arguments.
start_daemon() {
	: >/tmp/log
	$wrapper cgperfd --socket $CGPERF_SOCKET --listen $address "$@" >>/tmp/log 2>&1 &
	daemon=$!
	wait_for has_started
}

# usage: count_calls ENGINE [FLAG...]
count_calls() {
	start_daemon --cgroup-root "$tree" --events $calls,cpu-clock --interval 200ms --engine "$@"
}

# Waits for the end of an interval that began after this call.
settle() {
	wait_for reaches /v1/status seq $(($(number '/v1/snapshot?now=1&depth=0' seq) + 1))
}

# usage: snapshot NAME [PARAMETERS]
snapshot() {
	settle
	record "$1" get "/v1/snapshot?${2:-raw=0}"
}

# The daemon must end well.
stop_daemon() {
	record status get /v1/status
	kill "$daemon"
	wait "$daemon"
}

# usage: finish [PARAMETERS]
finish() {
	settle
	record history get "/v1/history?since=0${1:+&$1}"
	stop_daemon
}

# usage: set_online CPU 0|1
set_online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# usage: start_pacing CPU CGROUP
# Makes calls at a steady rate until stop_pacing, which records how many.
start_pacing() {
	rm -f /tmp/pacing /tmp/paced
	mkfifo /tmp/pacing
	workload --cpu "$1" paced "$2" 10 20000 </tmp/pacing >/tmp/paced &
	pacer=$!
	exec 9>/tmp/pacing
	wait_for test -s /tmp/paced
}

stop_pacing() {
	exec 9>&-
	wait "$pacer"
	record paced tail -n 1 /tmp/paced
}

# usage: repeat N TEXT
# Prints a list with commas, in which each # of TEXT is the item's number.
repeat() {
	seq "$1" | while read -r i; do echo "$2" | sed "s/#/$i/g"; done | xargs | tr ' ' ,
}
