# SPDX-License-Identifier: MIT
# usage: hotplug.sh ENGINE udev|no-udev
# Each step ends with calls on the CPU that it has brought back, in a cgroup of its own.
. ./lib.sh

# usage: count_on CPU CGROUP
count_on() {
	settle
	workload --cpu "$1" calls "$tree/$2" 1000
}

if [ "$2" = no-udev ]; then
	units='systemd-udevd-control.socket systemd-udevd-kernel.socket systemd-udevd.service'
	# shellcheck disable=SC2086
	systemctl stop $units
	# shellcheck disable=SC2064
	trap "systemctl start $units" EXIT
fi
mkdir "$tree/late" "$tree/leaving" "$tree/back" "$tree/blink" "$tree/steady"

set_online 3 0
# The calls are counted behind a leader on another PMU, so each CPU must start its group whole.
start_daemon --cgroup-root "$tree" --events "{cpu-clock,$calls}" --interval 200ms --engine "$1"
start_pacing 1 "$tree/steady"
snapshot off_at_start
set_online 3 1
count_on 3 late

workload --cpu 2 calls "$tree/leaving" 1000
set_online 2 0
settle
snapshot off
set_online 2 1
count_on 2 back

# With the daemon stopped, no tick can come between the two.
kill -STOP "$daemon"
set_online 2 0
set_online 2 1
kill -CONT "$daemon"
count_on 2 blink

stop_pacing
finish
