# shellcheck shell=sh
# SPDX-License-Identifier: MIT
# The life of the Debian package under its own units, from install to purge. That takes three
# boots, each of which starts this script.

# shellcheck source=tests/vm/scenarios/lib.sh
. /job/scenarios/lib.sh
unset CGPERF_SOCKET
export DEBIAN_FRONTEND=noninteractive
config=/etc/cgperf/cgperf.conf.d/test.conf
drop_ins=/etc/systemd/system/cgperfd.service.d
socket_drop_ins=/etc/systemd/system/cgperfd.socket.d
archive=/var/lib/cgperf
notes=/root/notes
trap 'record last-journal journal' EXIT

# usage: outcome COMMAND...
# Prints its output and then its exit status.
outcome() {
	"$@" 2>&1 && echo 0 || echo $?
}

as() {
	user=$1
	shift
	setpriv --reuid="$user" --regid="$user" --init-groups "$@"
}

property() {
	systemctl show --value --property="$1" cgperfd.service
}

helper() {
	pgrep --parent "$(property MainPID)"
}

# Each thread has credentials of its own.
credentials() {
	cat /proc/"$1"/task/*/status | grep -E '^(Uid|Gid|Cap|NoNewPrivs|Seccomp:)' | sort -u
}

# usage: journal [FLAG...]
journal() {
	journalctl --sync
	journalctl --unit=cgperfd --output=cat "$@"
}

# usage: behind_journald COMMAND...
# As on a busy host, journald reads what was logged only after the writer has gone.
behind_journald() {
	journald=$(systemctl show --value --property=MainPID systemd-journald.service)
	kill -s STOP "$journald"
	"$@"
	kill -s CONT "$journald"
}

logged() {
	journalctl --unit=cgperfd --grep="$1" >/dev/null
}

# usage: is_back RESTARTS
is_back() {
	[ "$(property NRestarts)" -gt "$1" ] && [ "$(property SubState)" = running ]
}

# usage: restarts_after SIGNAL PID
restarts_after() {
	restarts=$(property NRestarts) cursor=$(journalctl --lines=0 --quiet --show-cursor)
	kill -s "$1" "$2"
	wait_for is_back "$restarts"
	settle
	journal --after-cursor="${cursor##* }"
}

# usage: count_service NAME WORKLOAD-ARGUMENT...
count_service() {
	name=$1
	shift
	since=$(number /v1/status seq)
	systemd-run --quiet --wait --unit="$name" /job/workload "$@"
	snapshot "$name" "since=$since"
}

reload_with() {
	printf '%s\n' "listen = $address" 'plain_socket = /run/cgperf/plain.sock' "$@" >$config
	systemctl reload cgperfd
}

# usage: status_has TEXT
status_has() {
	get /v1/status | grep -q "$1"
}

settle_archive() {
	settle
	wait_for status_has '"waiting_ns":0,'
}

# usage: read_known_counts CGPERFCTL
read_known_counts() {
	"$1" --archive $archive history --json --cgroup '/*/known*' | grep known
}

# usage: next_boot_is STEP
next_boot_is() {
	echo "$1" >$notes/boot
	sync $notes/boot
}

install_as_it_comes() {
	record install apt-get install --yes /job/cgperf_*.deb
	record paranoid sysctl -n kernel.perf_event_paranoid
	record units systemctl show --property=ActiveState,UnitFileState cgperfd.service cgperfd.socket
	record service systemctl show --property=StatusText,Type,WatchdogUSec cgperfd.service
	record socket stat -c '%a %G' /run/cgperf/cgperf.sock
	record uid id -u cgperf
	record main credentials "$(property MainPID)"
	record helper credentials "$(helper)"
	record verify outcome systemd-analyze verify --man=no cgperfd.service cgperfd.socket
	record security systemd-analyze security cgperfd.service

	useradd --user-group --groups cgperf member
	useradd --user-group outsider
	record member as member cgperfctl snapshot --json
	record outsider outcome as outsider cgperfctl snapshot
	record processes as member cgperfctl ps /init.scope --json
	record entry journalctl --unit=cgperfd --grep='counting with' --output=json

	record archive-modes stat -c '%n %a %U %G' $archive $archive/*
	record member-archive as member cgperfctl --archive $archive snapshot --json
	record outsider-archive outcome as outsider cgperfctl --archive $archive snapshot
}

# From here on the daemon listens on TCP too, which is quicker to ask under emulation.
activate_by_socket() {
	reload_with 'interval = 200ms'
	wait_for logged 'listen.*restart'
	systemctl stop cgperfd.service
	record stopped systemctl show --property=ActiveState,Result cgperfd.service
	record activated as member cgperfctl snapshot --json
	record plain stat -c '%a %G' /run/cgperf/plain.sock
}

reload() {
	snapshot before-reload depth=0
	reload_with 'interval = 200ms' "events = cpu-clock,$calls"
	wait_for status_has getpgid
	record bad-reload behind_journald outcome reload_with 'intervall = 1s'
	snapshot after-reload depth=0
	reload_with 'interval = 200ms' "events = cpu-clock,$calls"
}

# The daemon closes the old files and makes new ones as soon as one is gone, and may overtake rm.
remove_the_archive() {
	wait_for rm -r $archive
	wait_for status_has 'cannot record'
	snapshot without-directory depth=0
	record without-directory-status get /v1/status
	systemctl restart cgperfd
	settle_archive
	record directory-made-anew stat -c '%a %U %G' $archive

	rm -f $archive/*
	wait_for status_has 'were removed'
	settle_archive
	record without-files-status get /v1/status
	record files-made-anew cgperfctl --archive $archive snapshot --json --depth 0
}

hotplug() {
	set_online 2 0
	snapshot offline depth=0
	set_online 2 1
	wait_for reaches '/v1/snapshot?depth=0' cpus 4
	count_service replugged --cpu 2 calls - 777
}

fail_and_recover() {
	record main-killed restarts_after KILL "$(property MainPID)"
	record helper-killed restarts_after KILL "$(helper)"

	# The unit's own 30 s would only make the test longer.
	mkdir -p $drop_ins
	printf '[Service]\nWatchdogSec=8s\n' >$drop_ins/watchdog.conf
	systemctl daemon-reload
	reload_with 'interval = 1h'
	systemctl restart cgperfd
	record pid-at-first property MainPID
	sleep 12
	record pid-later property MainPID
	reload_with 'interval = 200ms'
	rm $drop_ins/watchdog.conf
	record main-stopped restarts_after STOP "$(property MainPID)"
}

start_with_a_bad_file() {
	cp $config /tmp/good.conf
	echo 'histroy = 1h' >$config
	record bad-start behind_journald outcome systemctl restart cgperfd
	record errors journal --priority=err
	cp /tmp/good.conf $config
}

do_without_sys_admin() {
	sysctl -q kernel.perf_event_paranoid=2
	cp /usr/share/doc/cgperf/examples/perfmon-only.conf $drop_ins
	systemctl daemon-reload
	systemctl restart cgperfd
	record lesser-helper credentials "$(helper)"
	count_service lesser spin - 300
}

# As at boot, the socket comes first and finds no directory.
give_the_socket_to_another_group() {
	systemctl disable --quiet --now cgperfd.socket cgperfd.service
	record disabled outcome systemctl is-active cgperfd.socket cgperfd.service
	rm -r /run/cgperf
	mkdir $socket_drop_ins
	printf '[Socket]\nSocketGroup=outsider\n' >$socket_drop_ins/group.conf
	systemctl enable --quiet --now cgperfd
	record regrouped stat -c '%a %G' /run/cgperf/cgperf.sock
}

reboot_in_order() {
	rm -r $drop_ins $socket_drop_ins
	systemctl daemon-reload
	reload_with 'interval = 200ms' "events = cpu-clock,$calls"
	systemctl restart cgperfd
	settle
	date +%s.%N >$notes/began
	record began cat $notes/began
	count_service known-before-reboot calls - 100
	reload_with "events = cpu-clock,$calls"
	record journal journal
	next_boot_is cut_off
	systemctl reboot
	sleep 600
}

# With the kernel's own writeback off, only what the daemon has synced is on the disk.
cut_off() {
	next_boot_is come_back
	sysctl -q vm.dirty_writeback_centisecs=0
	count_service known-after-reboot calls - 20000
	record rebooted get "/v1/snapshot?from=$(cat $notes/began)&cgroup=/*/known*"
	sleep 65
	record last-before-cut get '/v1/snapshot?depth=0'
	sleep 1
	echo b >/proc/sysrq-trigger
}

come_back() {
	next_boot_is false
	settle_archive
	record after-cut-status get /v1/status
	record after-cut get '/v1/history?from=-5min&depth=0&events=cpu_clock'

	dpkg --install /job/cgperf_*.deb >/dev/null
	record upgraded read_known_counts cgperfctl
	cp /usr/bin/cgperfctl /tmp
	dpkg --remove cgperf >/dev/null
	record removed read_known_counts /tmp/cgperfctl
	purge
}

purge() {
	rm $config
	dpkg --install /job/libcgperf*.deb >/dev/null
	dpkg --purge cgperf libcgperf0 libcgperf-dev >/dev/null
	record left-running outcome pgrep cgperfd
	record left-behind find /etc /run /usr/bin /usr/sbin /usr/lib/systemd/system \
		/usr/share/doc /var/lib -name '*cgperf*'
}

if [ -e $notes/boot ]; then
	"$(cat $notes/boot)"
	exit
fi
mkdir $notes
next_boot_is false
install_as_it_comes
activate_by_socket
reload
remove_the_archive
count_service known calls - 12345
hotplug
fail_and_recover
start_with_a_bad_file
do_without_sys_admin
give_the_socket_to_another_group
reboot_in_order
