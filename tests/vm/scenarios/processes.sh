# SPDX-License-Identifier: MIT
# A process that spins under two names, and many that are short.
. ./lib.sh

mkdir "$tree/spike" "$tree/swarm"
start_daemon --engine bpf --cgroup-root "$tree" --interval 500ms
record spinner workload steps "join=$tree/spike" runs=1 name=a-longer-name spin=300 name=second spin=600
# On one CPU: getrusage can include the time that an idle one takes to wake, which here is long.
record runs workload --cpu 1 steps "join=$tree/swarm" runs=100 name=short spin=5
settle
record reply curl -sSf --unix-socket "$CGPERF_SOCKET" 'http://localhost/v1/processes?since=0'
stop_daemon
