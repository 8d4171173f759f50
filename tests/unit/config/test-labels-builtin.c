/* SPDX-License-Identifier: MIT */
#include "../../fixtures/labels-text.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OUTER "fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210"
#define UUID "9c0ffee0-aa01-4b02-8c03-d4e5f6a7b8c9"
#define SLICE_UUID "9c0ffee0_aa01_4b02_8c03_d4e5f6a7b8c9"
#define HASH "00ff11ee22dd33cc44bb55aa66997788"

#define MANAGER "/user.slice/user-507.slice/user@507.service"
#define MANAGED "uid=507 unit=user@507.service"
#define CONTAINER "container_id=" ID
#define POD(qos) "pod_uid=" UUID " qos=" qos
#define BURSTABLE_SLICE \
	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" SLICE_UUID ".slice"
#define KIND_POD                                                                           \
	"/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-besteffort.slice/kubelet-" \
	"kubepods-besteffort-pod" SLICE_UUID ".slice"

/* clang-format off */
static const struct {
	const char *path, *labels;
} layouts[] = {
	{ "/", "" },
	{ "/system.slice", "" },
	{ "/init.scope", "unit=init.scope" },
	{ "/system.slice/postfix.service/worker", "unit=postfix.service" },
	{ "/system.slice/system-getty.slice/getty@tty2.service", "unit=getty@tty2.service" },
	{ "/system.slice/srv-my\\x2ddata.mount", "unit=srv-my\\x2ddata.mount" },
	{ "/system.slice/_cpu.service", "unit=cpu.service" },
	{ "/system.slice/outer.service/inner.service", "unit=outer.service" },
	{ "/mine/fake.service", "" },
	{ "/system.slice/.service", "" },
	{ "/system.slice/a%FF%25\"b.service", "unit=a%FF%25\"b.service" },
	{ "/user.slice/user-507.slice", "uid=507" },
	{ "/user.slice/user-507.slice/session-c4.scope", "uid=507 unit=session-c4.scope" },
	{ MANAGER "/session.slice", MANAGED },
	{ MANAGER "/init.scope", MANAGED " user_unit=init.scope" },
	{ MANAGER "/app.slice/app-mail.slice/fetch@work.service/x",
	  MANAGED " user_unit=fetch@work.service" },

	{ "/docker", "" },
	{ "/docker/buildx", "" },
	{ "/docker/" ID "0", "" },
	{ "/docker/" ID, CONTAINER " runtime=docker" },
	{ "/docker/" ID "/system.slice/ssh.service", CONTAINER " runtime=docker" },
	{ "/docker/" OUTER "/docker/" ID, CONTAINER " runtime=docker" },
	{ "/own-parent/" ID, CONTAINER },
	{ "/system.slice/docker.service", "unit=docker.service" },
	{ "/system.slice/docker-" OUTER ".scope/docker/" ID,
	  CONTAINER " runtime=docker unit=docker-" OUTER ".scope" },
	{ MANAGER "/user.slice/docker-" ID ".scope",
	  CONTAINER " runtime=docker " MANAGED " user_unit=docker-" ID ".scope" },
	{ "/system.slice:docker:" ID, CONTAINER " runtime=docker" },
	{ "/default/" ID, CONTAINER " runtime=containerd" },
	{ "/system.slice/nerdctl-" ID ".scope",
	  CONTAINER " runtime=containerd unit=nerdctl-" ID ".scope" },

	{ "/kubepods/burstable", "" },
	{ "/kubepods/pod" HASH, "pod_uid=" HASH " qos=guaranteed" },
	{ "/custom/root/kubepods/burstable/pod" UUID, POD("burstable") },
	{ "/kubepods/burstable/pod" UUID "/crio-conmon-" ID, POD("burstable") },
	{ BURSTABLE_SLICE "/crio-conmon-" ID ".scope",
	  POD("burstable") " unit=crio-conmon-" ID ".scope" },
	{ "/system.slice/k3s.service/kubepods-pod" SLICE_UUID ".slice:cri-containerd:" ID,
	  CONTAINER " " POD("guaranteed") " runtime=containerd unit=k3s.service" },
	{ "/kubepods-besteffort-pod" SLICE_UUID ".slice:crio:" ID,
	  CONTAINER " " POD("besteffort") " runtime=cri-o" },
	{ "/docker/" OUTER "/kubelet.slice", "container_id=" OUTER " runtime=docker" },
	{ "/docker/" OUTER KIND_POD, POD("besteffort") },
	{ "/docker/" OUTER KIND_POD "/cri-containerd-" ID ".scope",
	  CONTAINER " " POD("besteffort") " runtime=containerd" },
	{ "/docker/" OUTER "/kubelet/kubepods/pod" UUID "/" ID, CONTAINER " " POD("guaranteed") },
	{ "/kubepods/pod" UUID "/" OUTER "/docker/" ID,
	  CONTAINER " " POD("guaranteed") " runtime=docker" },

	{ "/vc/kata_" ID, CONTAINER },
	{ "/kata_overhead", "" },
	{ "/kata_overhead/" ID, CONTAINER },
	{ "/docker/kata_" ID, CONTAINER " runtime=docker" },
	{ "/default/kata_" ID, CONTAINER " runtime=containerd" },
	{ "/kata_kubepods-burstable-pod" SLICE_UUID ".slice:cri-containerd:" ID,
	  CONTAINER " " POD("burstable") " runtime=containerd" },
	{ "/ecs/" HASH, "" },
	{ "/ecs/" HASH "/" ID, CONTAINER },
	{ "/ecs/" HASH "/" HASH "-42/app", "container_id=" HASH "-42" },
	{ "/ecs/" HASH "/" HASH "-", "" },
	{ "/ecs/" HASH "/" HASH "-42x", "" },
	{ "/ecstasks.slice/ecstasks-" HASH ".slice/" HASH "-7", "container_id=" HASH "-7" },

	{ "/libpod_parent/libpod-" ID, CONTAINER " runtime=podman" },
	{ "/libpod_parent/conmon", "" },
	{ "/libpod_parent/" OUTER "/conmon", "" },
	{ "/libpod_parent/" OUTER "/libpod-" ID, CONTAINER " runtime=podman" },
	{ "/machine.slice/libpod-conmon-" ID ".scope", "unit=libpod-conmon-" ID ".scope" },
	{ "/machine.slice/machine-libpod_pod_" OUTER ".slice", "" },
	{ MANAGER "/user.slice/libpod-" ID ".scope/container",
	  CONTAINER " runtime=podman " MANAGED " user_unit=libpod-" ID ".scope" },
	{ "/system.slice/wiki.service/libpod-payload-" ID,
	  CONTAINER " runtime=podman unit=wiki.service" },
	{ "/system.slice/wiki.service/runtime", "unit=wiki.service" },

	{ "/lxc.payload.mail.example/init.scope", "container_name=mail.example runtime=lxc" },
	{ "/lxc.payload/mail", "container_name=mail runtime=lxc" },
	{ "/lxc/204/ns/system.slice/ssh.service", "container_name=204 runtime=lxc" },
	{ "/lxc.monitor.mail", "" },
	{ "/lxc.monitor/204", "" },
	{ "/lxc.payload.ci/docker/" ID, CONTAINER " runtime=docker" },
	{ "/lxc.payload.outer/lxc.payload.inner", "container_name=inner runtime=lxc" },
	{ "/machine.slice/systemd-nspawn@sid.service/payload/init.scope",
	  "container_name=sid runtime=nspawn unit=systemd-nspawn@sid.service" },
	{ "/machine.slice/systemd-nspawn@sid.service/supervisor",
	  "unit=systemd-nspawn@sid.service" },
	{ "/machine.slice/machine-my\\x2dbox.scope/payload/system.slice/ssh.service",
	  "container_name=my-box runtime=nspawn unit=machine-my\\x2dbox.scope" },
	{ "/tenants.slice/machine-sid.scope/payload",
	  "container_name=sid runtime=nspawn unit=machine-sid.scope" },
	{ "/machine.slice/machine-sid.scope/supervisor", "unit=machine-sid.scope" },

	{ "/machine.slice/machine-qemu\\x2d12\\x2dbuild\\x2d2.scope/libvirt/emulator",
	  "unit=machine-qemu\\x2d12\\x2dbuild\\x2d2.scope vm=build-2" },
	{ "/x/machine-qemu\\x2dold.scope", "vm=old" },
	{ "/x/machine-qemu\\x2d1\\x2dcaf\\xc3\\xa9.scope", "vm=caf\u00e9" },
	{ "/x/machine-qemu\\x2d1\\x2d\\x1b\\xff\\x25\\x00\\x4.scope", "vm=%1B%FF%25\\x00\\x4" },
	{ "/machine/qemu-3-build-2.libvirt-qemu/vcpu1", "vm=build-2" },
	{ "/machine/old.libvirt-qemu", "vm=old" },
	{ "/x/machine-lxc\\x2d901\\x2dshell.scope", "container_name=shell runtime=lxc" },
	{ "/machine/lxc-901-shell.libvirt-lxc", "container_name=shell runtime=lxc" },
	{ "/qemu.slice/118.scope", "unit=118.scope vm=118" },

	{ "/nomad.slice/reserve.slice", "" },
	{ "/nomad.slice/reserve.slice/" UUID ".api.scope",
	  "alloc_id=" UUID " unit=" UUID ".api.scope" },
	{ "/nomad.slice/" UUID ".api.scope", "alloc_id=" UUID " unit=" UUID ".api.scope" },
	{ "/nomad/" UUID ".api", "alloc_id=" UUID },
	{ "/nomad/shared/" UUID ".api", "alloc_id=" UUID },

	{ "/system.slice/slurmstepd.scope/system", "unit=slurmstepd.scope" },
	{ "/system.slice/n07_slurmstepd.scope/job_88/step_batch/user/task_3",
	  "job_id=88 unit=n07_slurmstepd.scope" },
	{ "/system.slice/n07_slurmstepd.scope/s8FXJCCS3F9Z00/step_batch/slurm",
	  "job_id=s8FXJCCS3F9Z00 unit=n07_slurmstepd.scope" },
	{ "/system.slice/slurmstepd.scope/system_daemons", "unit=slurmstepd.scope" },
	{ "/other/s8FXJCCS3F9Z00", "" },
	{ "/slurm/uid_507", "uid=507" },
	{ "/slurm_n07/uid_507/job_88/step_extern", "job_id=88 uid=507" },
	{ "/other/job_88", "" },
};

static const struct {
	const char *path, *qos;
} pods[] = {
	{ "/kubepods/pod" UUID, "guaranteed" },
	{ "/kubepods/burstable/pod" UUID, "burstable" },
	{ "/kubepods/besteffort/pod" UUID, "besteffort" },
	{ "/kubepods.slice/kubepods-pod" SLICE_UUID ".slice", "guaranteed" },
	{ BURSTABLE_SLICE, "burstable" },
	{ KIND_POD, "besteffort" },
};

static const struct {
	const char *name, *runtime;
} containers[] = {
	{ ID, "" },
	{ "kata_" ID, "" },
	{ "kata_crio-" ID, " runtime=cri-o" },
	{ "docker-" ID, " runtime=docker" },
	{ "cri-containerd-" ID, " runtime=containerd" },
	{ "crio-" ID, " runtime=cri-o" },
	{ "crio-" ID ".scope/container", " runtime=cri-o" },
	{ "docker-" ID ".scope", " runtime=docker" },
	{ "cri-containerd-" ID ".scope", " runtime=containerd" },
};
/* clang-format on */

START_TEST(each_layout_has_exactly_its_labels)
{
	CLEANUP(label_rules_free) struct label_rules *rules = label_rules_new();

	ck_assert_str_eq(labels_text(rules, layouts[_i].path), layouts[_i].labels);
}

START_TEST(every_runtime_is_known_in_every_kind_of_pod)
{
	CLEANUP(label_rules_free) struct label_rules *rules = label_rules_new();
	char path[512], expected[512];

	for (size_t i = 0; i < ARRAY_SIZE(containers); i++) {
		snprintf(path, sizeof(path), "/node/%s/%s", pods[_i].path + 1, containers[i].name);
		snprintf(expected, sizeof(expected), CONTAINER " " POD("%s") "%s", pods[_i].qos,
			 containers[i].runtime);
		ck_assert_str_eq(labels_text(rules, path), expected);
	}
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_layout_has_exactly_its_labels, 0, ARRAY_SIZE(layouts));
	tcase_add_loop_test(tests, every_runtime_is_known_in_every_kind_of_pod, 0,
			    ARRAY_SIZE(pods));
}
