# SPDX-License-Identifier: MIT
# A named engine is asked for the v2 tree, while the perf_event controller is on v1.
tree=/sys/fs/cgroup/unified/test
. ./lib.sh

status=0
record message busybox timeout 60 cgperfd --socket "$CGPERF_SOCKET" --engine "$1" \
	--cgroup-root /sys/fs/cgroup/unified 2>&1 || status=$?
record refusal echo $status
