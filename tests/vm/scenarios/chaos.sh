# SPDX-License-Identifier: MIT
# CPUs 2 and 3 come and go and the events are reloaded, while cgroups are born and die on CPU 0
# and a steady load runs on CPU 1.
. ./lib.sh

# usage: configure [,EVENT...]
configure() {
	echo "events = $calls,cpu-clock${1-}" >/tmp/new.conf
	mv /tmp/new.conf /tmp/test.conf
}

# usage: reload [,EVENT...]
reload() {
	configure "$@"
	kill -HUP "$daemon"
}

mkdir "$tree/steady" "$tree/churn"
configure
start_daemon --engine "$1" --cgroup-root "$tree" --config /tmp/test.conf --interval 100ms
start_pacing 1 "$tree/steady"
rm -f /tmp/enough
(
	rounds=0
	until [ -e /tmp/enough ]; do
		workload --cpu 0 lives "$tree/churn" 5 100 20000
		rounds=$((rounds + 1))
	done
	echo $((rounds * 5)) >/tmp/lives
) &
churn=$!
for _ in 1 2 3; do
	set_online 2 0
	reload ,page-faults
	set_online 3 0
	set_online 2 1
	reload
	set_online 3 1
done
reload ,context-switches
wait_for sh -c "busybox wget -q -O - http://$address/v1/snapshot | grep -q context_switches"
touch /tmp/enough
wait $churn
stop_pacing

record lives cat /tmp/lives
record cmdline cat /proc/cmdline
record version uname -v
mkdir "$tree/after"
settle
workload --cpu 2 calls "$tree/after" 1000
workload --cpu 3 calls "$tree/after" 1000
finish
