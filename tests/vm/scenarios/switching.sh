# SPDX-License-Identifier: MIT
# usage: switching.sh ENGINE
# Many ticks while another CPU does little but switch cgroups.
. ./lib.sh

mkdir "$tree/a" "$tree/b"
start_daemon --engine "$1" --cgroup-root "$tree" --events "$calls,cpu-clock" --interval 50ms
settle
record played taskset -c 3 workload pingpong "$tree/a" "$tree/b" 20000 1 2
finish
