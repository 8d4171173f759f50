# SPDX-License-Identifier: MIT
# usage: denied.sh auto capabilities|interpreter|lockdown
# The daemon picks its own engine on a host that restricts BPF.
. ./lib.sh

case $2 in
capabilities)
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	trap 'echo 3 >/proc/sys/kernel/perf_event_paranoid' EXIT
	wrapper='setpriv --bounding-set=-bpf,-sys_admin --inh-caps=-bpf,-sys_admin'
	;;
interpreter)
	echo 0 >/proc/sys/net/core/bpf_jit_enable
	trap 'echo 1 >/proc/sys/net/core/bpf_jit_enable' EXIT
	;;
lockdown)
	echo confidentiality >/sys/kernel/security/lockdown
	;;
esac

# Lockdown closes tracefs, so the known answer here is page faults.
mkdir "$tree/few" "$tree/many"
start_daemon --cgroup-root "$tree" --events page-faults,cpu-clock --interval 200ms
workload inside "$tree/few" workload touch - 1000
workload inside "$tree/many" workload touch - 3000
finish
