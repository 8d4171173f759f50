# SPDX-License-Identifier: MIT
# A ping-pong with the default max_overhead. Then a reload takes the hardware event away.
. ./lib.sh

lacks_cycles() {
	! get '/v1/snapshot?depth=0' | grep -q '"cycles"'
}

mkdir "$tree/a" "$tree/b"
echo "events = cycles,cpu-clock" >/tmp/slow.conf
start_daemon --engine "$1" --cgroup-root "$tree" --config /tmp/slow.conf --interval 200ms
settle
workload pingpong "$tree/a" "$tree/b" 2000 0 0 >/dev/null
snapshot played since=0
record status_before get /v1/status
record said cat /tmp/log
echo "events = cpu-clock" >/tmp/slow.conf
kill -HUP "$daemon"
wait_for lacks_cycles
finish
