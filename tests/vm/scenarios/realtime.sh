# SPDX-License-Identifier: MIT
# With throttling off, a real-time task spins on the last CPU.
. ./lib.sh

# Linux 6.12 obeys the second, and older ones the first.
sysctl=/proc/sys/kernel/sched_rt_runtime_us
server=/sys/kernel/debug/sched/fair_server/cpu3/runtime
mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
[ -e $server ] && setting=$server off=0 || setting=$sysctl off=-1
before=$(cat "$setting")
# A CPU that came online late can have no server from the start.
if [ "$before" != "$off" ]; then
	trap 'echo $before >$setting' EXIT
	echo "$off" >"$setting"
fi

taskset -c 3 chrt -f 1 sh -c ': >/tmp/spinning; while :; do :; done' &
spinner=$!
wait_for rm /tmp/spinning 2>/dev/null
record spinner echo $spinner
record doctor taskset -c 0 cgperfd --doctor --json
record refusal sh -c '! taskset -c 0 cgperfd --doctor --self-test 2>&1'

: >/tmp/log
taskset -c 0 cgperfd --socket $CGPERF_SOCKET --listen $address --cgroup-root "$tree" \
	--events cpu-clock >>/tmp/log 2>&1 &
daemon=$!
wait_for grep -q real-time /tmp/log
kill $spinner
wait_for has_started
stop_daemon
