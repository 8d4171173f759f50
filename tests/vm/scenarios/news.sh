# SPDX-License-Identifier: MIT
# usage: news.sh SECONDS
# Hooks on all CPUs send news at once: of cgroups that come and go, and from inside the scheduler,
# of the processes that are being counted.
. ./lib.sh

# usage: keep_running ARGUMENT...
keep_running() {
	until [ -e /tmp/enough ]; do
		workload "$@" </dev/null >/dev/null
	done &
	workers="$workers $!"
}

mkdir "$tree/storm" "$tree/forks"
count_calls bpf
rm -f /tmp/enough
workers=
keep_running --cpu 0 storm "$tree/storm" 100
for cpu in 1 2 3; do
	keep_running --cpu $cpu processes "$tree/forks" 50
done
record reply curl -sSf --unix-socket "$CGPERF_SOCKET" \
	"http://localhost/v1/processes?cgroup=/forks&duration=$1s"
touch /tmp/enough
# shellcheck disable=SC2086 # it is a list
wait $workers

record version uname -v
snapshot last depth=1
stop_daemon
