# SPDX-License-Identifier: MIT
# What the scenarios with containers share: an image, and a kubelet that runs static pods of it.

image=localhost/shop:1
secret=swordfish-$$
echo '127.0.0.1 localhost guest node' >/etc/hosts
: >/etc/resolv.conf

# usage: patiently COMMAND...
patiently() {
	for _ in $(seq 150); do
		! "$@" || return 0
		sleep 2
	done
	echo "gave up waiting for: $*" >&2
	return 1
}

# An archive as `docker save` writes one, with busybox and its libraries.
make_image() {
	mkdir -p /tmp/image/root
	cd /tmp/image || exit
	# shellcheck disable=SC2046
	cp --parents /bin/busybox $(ldd /bin/busybox | grep -o '/[^ ]*') root
	tar -C root -cf layer.tar .
	jq -n --arg layer "sha256:$(sha256sum layer.tar | cut -d' ' -f1)" '{
		architecture: "amd64", os: "linux", rootfs: {type: "layers", diff_ids: [$layer]},
		config: {Cmd: ["/bin/busybox", "sleep", "3600"]}}' >config.json
	jq -n --arg tag $image '[{Config: "config.json", RepoTags: [$tag], Layers: ["layer.tar"]}]' \
		>manifest.json
	tar -cf /tmp/image.tar manifest.json config.json layer.tar
	cd / || exit
}

# usage: start_kubelet [FLAG...]
# shellcheck disable=SC2120
start_kubelet() {
	mkdir -p /etc/kubernetes/manifests
	cat >/etc/containerd/config.toml <<-EOF
		version = 2
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "$image"
		containerd.snapshotter = "native"
		[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
		runtime_type = "io.containerd.runc.v2"
		options.SystemdCgroup = true
	EOF
	cat >/etc/kubernetes/kubelet.yaml <<-EOF
		apiVersion: kubelet.config.k8s.io/v1beta1
		kind: KubeletConfiguration
		staticPodPath: /etc/kubernetes/manifests
		cgroupDriver: systemd
		enableServer: false
		healthzPort: 0
		authentication: {webhook: {enabled: false}}
		authorization: {mode: AlwaysAllow}
		makeIPTablesUtilChains: false
		evictionHard: {memory.available: 0%, nodefs.available: 0%, imagefs.available: 0%}
		imageGCHighThresholdPercent: 100
	EOF
	systemctl restart containerd
	ctr -n k8s.io images import --snapshotter native /tmp/image.tar
	systemd-run --unit=kubelet kubelet --config /etc/kubernetes/kubelet.yaml \
		--hostname-override node "$@"
}

stop_kubelet() {
	systemctl stop kubelet 'cri-containerd-*.scope' containerd
}

# usage: write_pod POD CONTAINER BUSYBOX-COMMAND [RESOURCES]
write_pod() {
	cat >/tmp/pod.yaml <<-EOF
		apiVersion: v1
		kind: Pod
		metadata: {namespace: shop, name: $1}
		spec:
		  hostNetwork: true
		  restartPolicy: Never
		  containers:
		  - name: $2
		    image: $image
		    imagePullPolicy: Never
		    command: [/bin/busybox, sh, -c, "exec /bin/busybox $3"]
		    resources: ${4-}
		    env: [{name: PASSWORD, value: $secret}]
	EOF
	mv /tmp/pod.yaml "/etc/kubernetes/manifests/$1.yaml"
}

# usage: has_log POD
has_log() {
	find /var/log/containers -name "$1-node_*" 2>/dev/null | grep -q .
}
