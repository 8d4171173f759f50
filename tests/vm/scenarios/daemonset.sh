# SPDX-License-Identifier: MIT
# usage: daemonset.sh
# A real kubelet runs the DaemonSet's pod from the real image, beside a pod with a CPU limit and two
# that share a CPU. The pod is then replaced by one without CAP_SYS_ADMIN, on a node that allows that.
. ./lib.sh
. ./kubelet.sh
unset CGPERF_SOCKET
trap 'journalctl --output=cat --lines=30 >&2; cat /var/log/pods/cgperf_*/*/*.log >&2' EXIT

container() {
	ctr -n k8s.io tasks ls | awk '$3 == "RUNNING" { print $1 }' >/tmp/running
	ctr -n k8s.io containers ls -q 'labels."io.kubernetes.container.name"==cgperfd' |
		grep -F -f /tmp/running
}

# usage: inside COMMAND...
# As `kubectl exec` runs it: with the container's user, environment and capabilities.
inside() {
	ctr -n k8s.io tasks exec --exec-id "$(date +%s%N)" "$id" "$@" </dev/null
}

is_healthy() {
	id=$(container) && busybox wget -q -O /dev/null http://127.0.0.1:9776/healthz
}

is_gone() {
	! pgrep ^cgperfd >/dev/null
}

# usage: has_probed KIND
has_probed() {
	journalctl --unit=kubelet --output=cat | grep -q "Probe succeeded.*probeType=\"$1\""
}

# usage: start_pod FILE
start_pod() {
	cp "$1" /tmp/pod.yaml
	mv /tmp/pod.yaml /etc/kubernetes/manifests/cgperf.yaml
	patiently is_healthy
}

# usage: spin POD CPU SPINNERS RESOURCES
spin() {
	loops=$(yes 'while :; do :; done &' | head -n "$3" | xargs)
	write_pod "$1" app "taskset -c $2 /bin/busybox sh -c '$loops wait'" "$4"
}

credentials() {
	for pid in $(pgrep ^cgperfd); do
		awk '/^(Name|Uid|CapEff|Seccomp):/ { printf "%s ", $2 } END { print "" }' "/proc/$pid/status"
	done
}

# Emulated, the kubelet takes most of a CPU, and would be everyone's noisy neighbour.
systemctl set-property --runtime system.slice AllowedCPUs=2
make_image
start_kubelet --v=3 >&2
ctr -n k8s.io images import --snapshotter native /job/cgperf.tar >&2
record paranoid sysctl -n kernel.perf_event_paranoid
start_pod /job/shipped.json

spin checkout 1 1 '{requests: {cpu: 100m}}'
spin batch 1 3 '{requests: {cpu: 1}}'
spin limited 0 1 '{requests: {cpu: 100m}, limits: {cpu: 100m}}'
for pod in checkout batch limited; do
	patiently has_log $pod
done
sleep 40
record text inside cgperfctl why
record why inside cgperfctl why --json
record processes inside cgperfctl ps shop/batch-node --json
record snapshot inside cgperfctl snapshot --json
record status inside cgperfctl status --json
record doctor inside cgperfctl doctor --json || true
# This guest has no cgperfctl but the pod's, so the file goes where that can see it.
inside cgperfctl export --window 20s -o - >/var/lib/cgperf/night.cgperf
record exported inside cgperfctl --archive /var/lib/cgperf/night.cgperf why --json
record report inside cgperfctl report --window 20s -o -
record credentials credentials
record memory cat "$(find /sys/fs/cgroup -name "cri-containerd-$id.scope")/memory.peak"
for probe in Startup Readiness Liveness; do
	patiently has_probed $probe
done
record starts find /var/log/pods -path '*/cgperfd/*.log'

incident=$(date +%s)
rm /etc/kubernetes/manifests/*
patiently is_gone
sysctl -q kernel.perf_event_paranoid=2
start_pod /job/lesser.json
record later inside cgperfctl why --json --at "$incident"
record lesser inside cgperfctl status --json
stop_kubelet
trap - EXIT
