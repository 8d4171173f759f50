# SPDX-License-Identifier: MIT
# A CPU goes off and on in an interval of an hour. Nothing asks the daemon for counts meanwhile.
. ./lib.sh

counters() {
	find "/proc/$daemon/fd" -lname '*perf_event*' | wc -l
}

# usage: counters_are -lt|-eq N
counters_are() {
	test "$(counters)" "$@"
}

mkdir "$tree/back"
start_daemon --engine "$1" --cgroup-root "$tree" --events "$calls" --interval 1h
all=$(counters)
set_online 2 0
wait_for counters_are -lt "$all"
set_online 2 1
wait_for counters_are -eq "$all"
get /v1/status >/dev/null
record armed get '/v1/snapshot?now=1'
workload --cpu 2 calls "$tree/back" 1000
record now get '/v1/snapshot?now=1'
stop_daemon
