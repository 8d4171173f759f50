# SPDX-License-Identifier: MIT
# The wall clock is set an hour forward, and then two hours back.
. ./lib.sh

mkdir "$tree/steady"
start_daemon --engine "$1" --cgroup-root "$tree" --events "$calls,cpu-clock" --interval 500ms
start_pacing 1 "$tree/steady"
settle
date -s "@$(($(date +%s) + 3600))" >/dev/null
settle
date -s "@$(($(date +%s) - 7200))" >/dev/null
settle
stop_pacing
finish
date -s "@$(($(date +%s) + 3600))" >/dev/null
