# SPDX-License-Identifier: MIT
# usage: runtimes.sh kubelet|docker|podman|rootless
# Under the installed unit, a real runtime runs a container that stays, and one that lives for two
# seconds at each of two intervals. All have a secret in their environment.
. ./lib.sh
. ./kubelet.sh
unset CGPERF_SOCKET
runtime=$1
config=$(cgperfd --help | grep -o '/[^ ]*/cgperf.conf')
trap 'journalctl --output=cat --lines=30 >&2; "stop_$runtime" >&2' EXIT

# usage: has_label NAME VALUE
has_label() {
	get '/v1/snapshot?since=0' | grep -q "\"$1\":\"$2\""
}

# usage: set_interval TIME
set_interval() {
	printf '%s\n' "listen = $address" "interval = $1" 'history = 1h' >"$config"
}

start_unit() {
	mkdir -p "${config%/*}"
	set_interval 1s
	systemd-sysusers
	systemctl daemon-reload
	systemctl restart cgperfd
	get /v1/status >/dev/null
}

# usage: runs_only COUNT
runs_only() {
	[ "$(find /sys/fs/cgroup -name 'cri-containerd-*' | wc -l)" -le "$1" ]
}

start_docker() {
	mkdir -p /etc/docker
	echo '{"storage-driver": "vfs", "iptables": false, "bridge": "none"}' >/etc/docker/daemon.json
	systemctl start docker
	docker load --input /tmp/image.tar
}

stop_docker() {
	docker rm --force api
	systemctl stop docker.socket docker containerd
}

start_podman() {
	printf '[storage]\ndriver = "vfs"\nrunroot = "%s"\ngraphroot = "%s"\n' \
		/run/containers/storage /var/lib/containers/storage >/etc/containers/storage.conf
	$runtime load --input /tmp/image.tar
}

stop_podman() {
	$runtime rm --force --time 0 api
}

rootless() {
	systemd-run --quiet --wait --pipe --user --machine rootless@ --property KillMode=process \
		--setenv STORAGE_DRIVER=vfs podman "$@"
}

# With the drop-in that shows the homes.
start_rootless() {
	mkdir -p /etc/systemd/system/cgperfd.service.d
	printf '[Service]\nProtectHome=read-only\n' >/etc/systemd/system/cgperfd.service.d/homes.conf
	start_unit
	useradd --create-home --uid 1234 rootless
	systemctl unmask systemd-logind
	systemctl start user@1234
	rootless load --input /tmp/image.tar
}

stop_rootless() {
	stop_podman
}

run_lasting() {
	if [ "$runtime" = kubelet ]; then
		write_pod checkout api 'sleep 3600'
		patiently has_log checkout
	else
		$runtime run --detach --network host --name api --env PASSWORD=$secret $image
	fi
}

# usage: run_brief NAME
run_brief() {
	if [ "$runtime" = kubelet ]; then
		write_pod "$1" "$1" 'sleep 2'
		patiently has_log "$1"
		patiently runs_only 2
	else
		$runtime run --rm --network host --name "$1" --env PASSWORD=$secret $image \
			/bin/busybox sleep 2
	fi
}

# Prints what has the secret. The first is there to show that the search works.
find_secret() {
	! grep -rqs $secret /run/containerd/*.task /var/lib/docker/containers \
		/var/lib/containers/storage/*-containers /home/*/.local/share/containers/*/*-containers ||
		echo runtime
	for route in '/v1/history?since=0' /metrics /v1/status '/v1/processes?since=0'; do
		curl --fail --silent --output /tmp/reply --unix-socket /run/cgperf/cgperf.sock \
			"http://localhost$route"
		! grep -q $secret /tmp/reply || echo "$route"
	done
	! journalctl --unit=cgperfd --output=export | grep -q $secret || echo journal
	! cgperfd --doctor | grep -q $secret || echo doctor
	grep -rls $secret /run/cgperf /var/lib/cgperf /tmp/systemd-private-* || true
}

list_versions() {
	kubelet --version
	dpkg-query --show containerd runc docker.io podman
}

[ -e /tmp/image.tar ] || make_image
start_unit
"start_$runtime" >&2
run_lasting >&2
patiently has_label container_name api
run_brief brief-1s >&2
set_interval 15s
systemctl reload cgperfd
run_brief brief-15s >&2
sleep 16
record rows get '/v1/snapshot?since=0'
record status get /v1/status
record doctor cgperfd --doctor --json
record reader cat "/proc/$(pgrep --exact cgperfd-names)/status"
record secret find_secret
record versions list_versions
record exposure systemd-analyze security cgperfd.service
