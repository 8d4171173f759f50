# SPDX-License-Identifier: MIT
# The default events, under a load in bursts, while another program competes for counters.
. ./lib.sh

mkdir "$tree/bursts"
start_daemon --engine "$1" --cgroup-root "$tree" --interval 100ms
snapshot alone
workload oracle "$(repeat 12 cycles)" - sh -c "for i in \$(seq 60); do
	workload loop $tree/bursts 500000; sleep 0.007; done" >/dev/null
finish raw=1
