# SPDX-License-Identifier: MIT
# The wall clock is set an hour forward, and then two hours back. Another daemon then reads that
# from the archive.
. ./lib.sh

mkdir "$tree/steady"
archive=$(mktemp -d)
began=$(date +%s)
count_calls "$1" --interval 500ms --archive "$archive"
start_pacing 1 "$tree/steady"
settle
date -s "@$(($(date +%s) + 3600))" >/dev/null
settle
date -s "@$(($(date +%s) - 7200))" >/dev/null
settle
stop_pacing
finish
count_calls "$1" --archive "$archive"
settle
record archived get '/v1/history?from=-10min'
record window get '/v1/snapshot?window=10min'
record span get "/v1/snapshot?from=$((began - 7200))&to=$((began + 7200))"
record ahead get "/v1/history?from=$((began + 1800))&to=$((began + 7200))"
record dead cgperfctl --archive "$archive" snapshot --json --window 10min
kill "$daemon"
wait "$daemon"
date -s "@$(($(date +%s) + 3600))" >/dev/null
