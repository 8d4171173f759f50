/* SPDX-License-Identifier: MIT */
/*
 * The built-in label rules, in the language of the config file.
 *
 * The deepest match decides a label, and the later rule decides at equal depth, so general rules
 * come first. Helpers such as crio-conmon-ID and lxc.monitor.NAME match no container's rule.
 */
#include "labels/labels.h"

/* A pod or a container takes nothing over from a container around it, such as a kind node. */
#define POD " runtime= container_id= container_name="
#define BY_ID(runtime) " runtime=" runtime " container_name="
#define BY_NAME(runtime) " runtime=" runtime " container_id="

const struct builtin_label_rule builtin_label_rules[] = {
	/* Only slices lead to a unit: what lies within a unit or a container is not the host's. */
	{ "systemd_unit", "/**.slice/{unit:unit}" },
	{ "systemd_user", "/user.slice/user-{uid:number}.slice" },
	{ "systemd_user_unit",
	  "/user.slice/user-*.slice/user@*.service/**.slice/{user_unit:unit}" },

	/* With the systemd driver, a custom root of the kubelet is a prefix of each slice. */
	{ "pod_slice", "*kubepods-{qos:burstable|besteffort}-pod{pod_uid:uuid}.slice*" POD },
	{ "pod_slice_guaranteed", "*kubepods-pod{pod_uid:uuid}.slice* qos=guaranteed" POD },
	{ "pod", "kubepods/{qos:burstable|besteffort}/pod{pod_uid:uuid}" POD },
	{ "pod_guaranteed", "kubepods/pod{pod_uid:uuid} qos=guaranteed" POD },

	/* With the cgroupfs driver, Docker and containerd write the bare id under any parent. */
	{ "container", "{container_id:id}" BY_ID("") },
	{ "docker", "docker/{container_id:id}" BY_ID("docker") },
	{ "docker_scope", "docker-{container_id:id}.scope" BY_ID("docker") },
	{ "docker_prefixed", "docker-{container_id:id}" BY_ID("docker") },
	{ "containerd", "{:default|k8s.io}/{container_id:id}" BY_ID("containerd") },
	{ "containerd_scope",
	  "{:cri-containerd|nerdctl}-{container_id:id}.scope" BY_ID("containerd") },
	{ "containerd_prefixed",
	  "{:cri-containerd|nerdctl}-{container_id:id}" BY_ID("containerd") },
	{ "crio", "crio-{container_id:id}" BY_ID("cri-o") },
	{ "crio_scope", "crio-{container_id:id}.scope" BY_ID("cri-o") },
	{ "podman", "{:libpod|libpod-payload}-{container_id:id}" BY_ID("podman") },
	{ "podman_scope", "libpod-{container_id:id}.scope" BY_ID("podman") },
	/* This id is that of a pod, whose containers and their conmon lie below it. */
	{ "podman_pod", "libpod_parent/{:id}" POD },

	/* Kata puts a prefix before the name that the runtime has chosen. */
	{ "kata", "kata_{container_id:id}" BY_ID("") },
	{ "kata_docker", "docker/kata_{container_id:id}" BY_ID("docker") },
	{ "kata_containerd", "{:default|k8s.io}/kata_{container_id:id}" BY_ID("containerd") },
	{ "kata_crio", "kata_crio-{container_id:id}" BY_ID("cri-o") },
	{ "fargate", "{container_id:ecs_id}" BY_ID("") },

	/* A runtime on the cgroupfs driver takes systemd's SLICE:PREFIX:ID for a plain name. */
	{ "docker_mixed", "*:docker:{container_id:id}" BY_ID("docker") },
	{ "containerd_mixed", "*:cri-containerd:{container_id:id}" BY_ID("containerd") },
	{ "crio_mixed", "*:crio:{container_id:id}" BY_ID("cri-o") },

	{ "lxc", "lxc.payload.{container_name}" BY_NAME("lxc") },
	{ "lxc_directory", "/{:lxc|lxc.payload}/{container_name}" BY_NAME("lxc") },
	{ "nspawn", "systemd-nspawn@{container_name:escaped}.service/payload" BY_NAME("nspawn") },
	{ "nspawn_scope", "machine-{container_name:escaped}.scope/payload" BY_NAME("nspawn") },

	/* Only old versions of libvirt leave out the domain's number. */
	{ "libvirt_unnumbered", "{vm}.libvirt-qemu" },
	{ "libvirt", "qemu-{:number}-{vm}.libvirt-qemu" },
	{ "libvirt_scope_unnumbered", "machine-qemu\\x2d{vm:escaped}.scope" },
	{ "libvirt_scope", "machine-qemu\\x2d{:number}\\x2d{vm:escaped}.scope" },
	{ "libvirt_lxc", "lxc-{:number}-{container_name}.libvirt-lxc" BY_NAME("lxc") },
	{ "libvirt_lxc_scope",
	  "machine-lxc\\x2d{:number}\\x2d{container_name:escaped}.scope" BY_NAME("lxc") },
	{ "proxmox", "/qemu.slice/{vm:number}.scope" },

	{ "nomad", "{:nomad|nomad.slice}/{alloc_id:uuid}*" },
	{ "nomad_partition", "{:nomad|nomad.slice}/{:share|reserve}*/{alloc_id:uuid}*" },

	/* With several slurmd on a host, the node's name is part of the directory's. */
	{ "slurm", "*slurmstepd*.scope/job_{job_id:number}" },
	{ "slurm_sluid", "*slurmstepd*.scope/{job_id:sluid}" },
	{ "slurm_v1_user", "slurm*/uid_{uid:number}" },
	{ "slurm_v1", "slurm*/uid_*/job_{job_id:number}" },
	{ NULL, NULL },
};
