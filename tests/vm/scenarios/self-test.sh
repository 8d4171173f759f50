# SPDX-License-Identifier: MIT
. ./lib.sh

printf '[cgperf]\nengine = %s\ncgroup_root = %s\n' "$1" "$tree" >/tmp/self-test.conf
record report cgperfctl doctor --self-test --json --config /tmp/self-test.conf
record left find "$tree" -mindepth 1 -type d
