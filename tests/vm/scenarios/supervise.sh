# SPDX-License-Identifier: MIT
# usage: supervise.sh SCENARIO [ARGUMENT...]
# Runs a scenario, records how it went, and leaves the guest as the next one expects it.

echo @@
: >/tmp/log
start=$(cut -d. -f1 /proc/uptime)
name=$1 && shift
setsid busybox timeout 600 sh -eu "$name.sh" "$@" 2>/tmp/stderr &
wait $!
status=$?
kill -KILL -$! 2>/dev/null

for online in /sys/devices/system/cpu/cpu*/online; do
	[ ! -e "$online" ] || echo 1 >"$online"
done
for tree in /sys/fs/cgroup/test /sys/fs/cgroup/*/test; do
	for _ in 1 2 3 4 5; do
		[ ! -d "$tree" ] || find "$tree" -depth -type d -exec rmdir {} + || sleep 1
	done
done

printf '\n@ stderr\n' && cat /tmp/stderr
printf '\n@ log\n' && cat /tmp/log
printf '\n@ kernel\n' && busybox dmesg -c | sed -n '/cut here\|BUG:\|INFO: task/,$p'
printf '\n@ seconds\n%d\n' $(($(cut -d. -f1 /proc/uptime) - start))
printf '@ exit\n%d\n' $status
