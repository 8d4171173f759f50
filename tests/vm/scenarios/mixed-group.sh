# SPDX-License-Identifier: MIT
# usage: mixed-group.sh ENGINE GROUP
# Counts a group of hardware and software events, and two of its events alone.
. ./lib.sh

mkdir "$tree/job"
start_daemon --engine "$1" --cgroup-root "$tree" --interval 100ms \
	--events "instructions/name=alone/u,page-faults/name=faults/,{$2}"
workload inside "$tree/job" workload loop - 10000000
snapshot after
stop_daemon
