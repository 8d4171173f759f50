# SPDX-License-Identifier: MIT
# usage: hop.sh ENGINE ROUNDS
# Tasks on CPUs 1 and 2 move themselves back and forth, while the daemon on CPU 0 flushes as often
# as it can: at ticks, and for a client that keeps asking for the interval so far.
. ./lib.sh

mkdir "$tree/a" "$tree/b"
wrapper='taskset -c 0'
start_daemon --engine "$1" --cgroup-root "$tree" --events $calls,cpu-clock --interval 10ms
rm -f /tmp/enough
taskset -c 3 sh -c "until [ -e /tmp/enough ]; do
	curl -s 'http://$address/v1/snapshot?now=1&depth=0&top=[1-50]' >/dev/null; done" &
asker=$!
workload --cpu 1 hop "$tree/a" "$tree/b" "$2" 3 5 &
hopper=$!
workload --cpu 2 hop "$tree/a" "$tree/b" "$2" 3 5
wait $hopper
touch /tmp/enough
wait $asker

record version uname -v
snapshot last
stop_daemon
