# SPDX-License-Identifier: MIT
# usage: place.sh CGROUP PROGRAM ARGUMENT...
# Runs a program in a cgroup, the same to the instruction each time. It is moved while it is
# stopped, since an engine need not split the time slice of a task that moves as it runs.
set -eu

cgroup=$1 program=$(which "$2")
shift 2
# shellcheck disable=SC2016
env -i /bin/sh -c 'kill -STOP $$; exec "$@"' sh "$program" "$@" &
until grep -q '^State:.T' /proc/$!/status; do
	sleep 0.01
done
echo $! >"$cgroup/cgroup.procs"
kill -CONT $!
wait $!
