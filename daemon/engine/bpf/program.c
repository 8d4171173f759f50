/* SPDX-License-Identifier: MIT */
#include "engine/bpf/program.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "common/number.h"
#include "engine/bpf/hooks.skel.h"

/* Banks are paid for whether used or not, so they are small where CPUs are many. */
#define BANKS_BUDGET_BYTES (4 << 20)
#define BANK_MIN_BYTES (64 << 10)
#define BANK_MAX_BYTES (1 << 20)
#define BANK_BYTES_PER_DIRECTORY_ENTRY 16

#define BANK_BYTES_PER_PROCESS_PLACE 256
#define PROCESS_PLACES_USUAL 1024

#define SPILL_MIN_ENTRIES (1 << 16)
#define SPILL_MAX_ENTRIES (1 << 19)
#define SPILL_PREALLOCATED_ENTRIES_PER_CPU 1024
#define SPILL_BUCKET_BYTES 16
#define SPILL_ENTRY_BYTES 256 /* its key and value, and the kernel's header, rounded up */

#define FLUSH_TRIES 100
#define FLUSH_PAUSE_US 20

/* libbpf would print its complaints. They are wanted only by somebody who asks. */
static int print_if_asked(enum libbpf_print_level level, const char *format, va_list arguments)
	PRINTF(2, 0);

static int print_if_asked(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return level == LIBBPF_WARN && getenv("CGPERF_DEBUG_BPF")
		       ? vfprintf(stderr, format, arguments)
		       : 0;
}

/* Before Linux 6.1 it is not safe for a hook in the scheduler to allocate a hash entry. */
static bool can_allocate_in_hooks(void)
{
	struct utsname system;
	const char *rest = system.release;
	uint64_t major;

	if (uname(&system) < 0 || number_scan(&rest, 10, &major) < 0)
		return false;
	return major > 6 || (major == 6 && *rest && number_leading(rest + 1) >= 1);
}

/* libbpf 1.1 has such a probe, but does not know the words that newer verifiers refuse with. */
static bool lacks_helper(enum bpf_func_id helper)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_JMP | BPF_CALL, .imm = (__s32)helper },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	char log[1024] = "";
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.log_level = 1,
		.log_size = sizeof(log),
		.log_buf = log,
	};
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "Dual MIT/GPL", code,
			       ARRAY_SIZE(code), &options);

	close_at(&fd);
	return strstr(log, "cannot use helper") != NULL;
}

static size_t size_spill_tables(struct program *program, size_t max_cgroups)
{
	struct bpf_map *tables[] = { program->skeleton->maps.spill0,
				     program->skeleton->maps.spill1 };
	bool on_demand = can_allocate_in_hooks();
	size_t wanted =
		program->cpu_limit * (on_demand ? max_cgroups : SPILL_PREALLOCATED_ENTRIES_PER_CPU);
	size_t entries = on_demand ? SPILL_MIN_ENTRIES : SPILL_PREALLOCATED_ENTRIES_PER_CPU;

	while (entries < wanted && entries < SPILL_MAX_ENTRIES)
		entries *= 2;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		bpf_map__set_max_entries(tables[i], (__u32)entries);
		bpf_map__set_map_flags(tables[i], on_demand ? BPF_F_NO_PREALLOC : 0);
	}
	program->spill_entry_bytes = on_demand ? SPILL_ENTRY_BYTES : 0;
	return 2 * entries * (SPILL_BUCKET_BYTES + (on_demand ? 0 : SPILL_ENTRY_BYTES));
}

static size_t array_bytes(const struct bpf_map *map)
{
	return (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
}

static size_t size_process_tables(struct program *program, size_t history)
{
	struct hooks *skeleton = program->skeleton;
	__u32 places = (__u32)MIN(program->bank_bytes / BANK_BYTES_PER_PROCESS_PLACE,
				  PROCESS_PLACES_USUAL);

	while (places < 4 * history)
		places *= 2;
	skeleton->rodata->process_places = program->process_places = history ? places : 0;
	bpf_program__set_autoload(skeleton->progs.on_task_rename, history > 0);
	bpf_map__set_max_entries(skeleton->maps.births, history ? BIRTHS_MAX : 1);
	bpf_map__set_max_entries(skeleton->maps.processes,
				 history ? tier_start(places, 2 * program->cpu_limit, TIER_PROCESS)
					 : 1);
	return array_bytes(skeleton->maps.births) + array_bytes(skeleton->maps.processes);
}

static void size_tables(struct program *program, const struct engine_context *context)
{
	struct hooks *skeleton = program->skeleton;
	size_t cpus = program->cpu_limit, directory_entries;

	program->bank_bytes = BANK_MAX_BYTES;
	while (program->bank_bytes > BANK_MIN_BYTES &&
	       2 * cpus * program->bank_bytes > BANKS_BUDGET_BYTES)
		program->bank_bytes /= 2;
	directory_entries = program->bank_bytes / BANK_BYTES_PER_DIRECTORY_ENTRY;

	skeleton->rodata->hierarchy = context->root->hierarchy;
	skeleton->rodata->long_wait_ns = context->long_wait_ns;
	skeleton->rodata->bank_bytes = (__u32)program->bank_bytes;
	skeleton->rodata->directory_mask = (__u32)directory_entries - 1;
	bpf_map__set_max_entries(skeleton->maps.counters, (__u32)cpus * HANDLES_PER_CPU);
	bpf_map__set_max_entries(skeleton->maps.cpus, (__u32)cpus);
	bpf_map__set_max_entries(skeleton->maps.idle_queues, (__u32)cpus);
	bpf_map__set_max_entries(skeleton->maps.timelines, (__u32)cpus);
	bpf_map__set_max_entries(skeleton->maps.banks, 2 * (__u32)cpus);
	bpf_map__set_value_size(skeleton->maps.banks, (__u32)program->bank_bytes);
	bpf_map__set_max_entries(skeleton->maps.directories, (__u32)cpus);
	bpf_map__set_value_size(skeleton->maps.directories,
				(__u32)(directory_entries * sizeof(__u16)));

	program->fixed_bytes = NOTIFY_RING_BYTES + sizeof(*skeleton->bss) +
			       array_bytes(skeleton->maps.timelines) +
			       array_bytes(skeleton->maps.waiters) +
			       size_process_tables(program, context->process_history) +
			       size_spill_tables(program, context->max_cgroups) +
			       cpus * (HANDLES_PER_CPU * sizeof(void *) + sizeof(struct cpu_state) +
				       2 * program->bank_bytes + directory_entries * sizeof(__u16));
}

static void *map_array(const struct bpf_map *map)
{
	void *memory = mmap(NULL, array_bytes(map), PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(map), 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static int explain(struct error *error, int failure, const char *step)
{
	const char *cure =
		"it needs Linux 5.10 and no lockdown; CGPERF_DEBUG_BPF=1 shows the details";

	if (failure == -EPERM)
		cure = "it needs CAP_BPF and CAP_PERFMON";
	return error_set(error, failure, "cannot %s the BPF program: %s (%s)", step,
			 strerror(-failure), cure);
}

static void find_features(struct program *program)
{
	struct bpf_test_run_opts run = { .sz = sizeof(run) };

	if (bpf_prog_test_run_opts(bpf_program__fd(program->skeleton->progs.find_features), &run) <
	    0)
		return;
	program->reads_runqueue = run.retval & FEATURE_RUNQUEUE;
	program->measures_waits = run.retval & FEATURE_WAITS;
}

static int hook(const struct bpf_program *program, struct bpf_link **link, bool on)
{
	if (!on)
		bpf_link__destroy(TAKE(*link));
	else if (!*link && !(*link = bpf_program__attach(program)))
		return -errno;
	return 0;
}

int program_hook_waits(const struct program *program, bool on, struct error *error)
{
	struct hooks *hooks = program->skeleton;
	int r = hook(hooks->progs.on_wakeup, &hooks->links.on_wakeup, on)
			?: hook(hooks->progs.on_first_wakeup, &hooks->links.on_first_wakeup, on)
			?: hook(hooks->progs.on_migration, &hooks->links.on_migration, on);

	return r < 0 ? explain(error, r, "attach") : 0;
}

/* The ids in the kernel's BTF of bpf_rdonly_cast(), and of the types that it is to give. */
struct casts {
	int function, array, entry;
};

static bool find_casts(struct casts *casts)
{
	struct btf *kernel = btf__load_vmlinux_btf();

	if (!kernel)
		return false;
	casts->function = btf__find_by_name_kind(kernel, "bpf_rdonly_cast", BTF_KIND_FUNC);
	casts->array = btf__find_by_name_kind(kernel, "bpf_array", BTF_KIND_STRUCT);
	casts->entry = btf__find_by_name_kind(kernel, "bpf_event_entry", BTF_KIND_STRUCT);
	btf__free(kernel);
	return casts->function > 0 && casts->array > 0 && casts->entry > 0;
}

static int link_casts(struct hooks *skeleton, const struct casts *casts)
{
	struct bpf_program *hook = skeleton->progs.on_switch;
	size_t count = bpf_program__insn_cnt(hook);
	auto_free struct bpf_insn *code = calloc(count, sizeof(*code));

	if (!code)
		return -ENOMEM;
	memcpy(code, bpf_program__insns(hook), count * sizeof(*code));
	for (struct bpf_insn *insn = code; insn < code + count; insn++)
		if (insn->code == (BPF_JMP | BPF_CALL) && !insn->src_reg &&
		    insn->imm == CAST_PLACEHOLDER)
			*insn = (struct bpf_insn){ .code = insn->code,
						   .src_reg = BPF_PSEUDO_KFUNC_CALL,
						   .imm = casts->function };
	skeleton->rodata->bpf_array_id = (__u32)casts->array;
	skeleton->rodata->bpf_event_entry_id = (__u32)casts->entry;
	return bpf_program__set_insns(hook, code, count);
}

/* Without `casts`, nothing is read in place. */
static int open_and_load(struct program *program, const struct engine_context *context,
			 const struct casts *casts)
{
	struct hooks *skeleton;

	hooks__destroy(program->skeleton);
	program->skeleton = skeleton = hooks__open();
	if (!skeleton)
		return -ENOMEM;
	size_tables(program, context);
	skeleton->rodata->lacks_read_value = lacks_helper(BPF_FUNC_perf_event_read_value);
	skeleton->rodata->reads_in_place = program->reads_in_place = casts != NULL;
	return (casts ? link_casts(skeleton, casts) : 0) ?: hooks__load(skeleton);
}

int program_load(struct program *program, const struct engine_context *context, struct error *error)
{
	struct hooks *skeleton;
	struct casts casts;
	int r;

	if (access("/sys/kernel/btf/vmlinux", R_OK) < 0)
		return error_set(
			error, -errno,
			"cannot read /sys/kernel/btf/vmlinux: %m (it needs a kernel with BTF)");
	libbpf_set_print(print_if_asked);
	program->cpu_limit = cpu_list_limit(&context->cpus);
	r = open_and_load(program, context, find_casts(&casts) ? &casts : NULL);
	/* Calling it needs the kernel's JIT compiler, which can be turned off. */
	if (r < 0 && program->reads_in_place)
		r = open_and_load(program, context, NULL);
	if (r < 0)
		return explain(error, r, "load");

	skeleton = program->skeleton;
	program->cpus = map_array(skeleton->maps.cpus);
	program->banks = map_array(skeleton->maps.banks);
	program->processes = map_array(skeleton->maps.processes);
	if (!program->cpus || !program->banks || !program->processes)
		return explain(error, -errno, "map the tables of");
	program->lost_cgroups = &skeleton->bss->lost_cgroups;
	program->lost_others = &skeleton->bss->lost_others;
	program->lost_waiters = &skeleton->bss->lost_waiters;
	program->counters_fd = bpf_map__fd(skeleton->maps.counters);
	program->notify_fd = bpf_map__fd(skeleton->maps.notifications);
	program->spill_fds[0] = bpf_map__fd(skeleton->maps.spill0);
	program->spill_fds[1] = bpf_map__fd(skeleton->maps.spill1);
	find_features(program);
	bpf_program__set_autoattach(skeleton->progs.on_wakeup, false);
	bpf_program__set_autoattach(skeleton->progs.on_first_wakeup, false);
	bpf_program__set_autoattach(skeleton->progs.on_migration, false);
	bpf_program__set_autoattach(skeleton->progs.before_call, false);
	bpf_program__set_autoattach(skeleton->progs.after_call, false);
	r = hooks__attach(skeleton);
	return r < 0 ? explain(error, r, "attach") : 0;
}

void program_unload(struct program *program)
{
	if (program->cpus)
		munmap(program->cpus, array_bytes(program->skeleton->maps.cpus));
	if (program->banks)
		munmap(program->banks, array_bytes(program->skeleton->maps.banks));
	if (program->processes)
		munmap(program->processes, array_bytes(program->skeleton->maps.processes));
	hooks__destroy(program->skeleton);
}

int program_flush(const struct program *program, unsigned cpu, struct flush_request request)
{
	struct bpf_test_run_opts run = {
		.sz = sizeof(run),
		.ctx_in = &request,
		.ctx_size_in = sizeof(request),
		.flags = BPF_F_TEST_RUN_ON_CPU,
		.cpu = cpu,
	};

	for (int tries = 0; tries < FLUSH_TRIES; tries++) {
		int r = bpf_prog_test_run_opts(bpf_program__fd(program->skeleton->progs.flush),
					       &run);

		if (r < 0 || run.retval != FLUSH_TRY_AGAIN)
			return r;
		usleep(FLUSH_PAUSE_US);
	}
	return -EBUSY;
}

bool program_finds_idle(const struct program *program, unsigned cpu)
{
	int fd = bpf_program__fd(program->skeleton->progs.has_stayed_idle);
	struct bpf_test_run_opts run = {
		.sz = sizeof(run),
		.ctx_in = &(__u64){ cpu },
		.ctx_size_in = sizeof(__u64),
	};

	return program->reads_runqueue && bpf_prog_test_run_opts(fd, &run) == 0 && run.retval;
}

static int compare_times(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint64_t median(uint64_t *times, size_t count)
{
	qsort(times, count, sizeof(*times), compare_times);
	return times[count / 2];
}

struct call_cost program_time_calls(const struct program *program)
{
	struct hooks *hooks = program->skeleton;
	volatile struct calibration *calibration = &hooks->bss->calibration;
	struct bpf_link *before = bpf_program__attach(hooks->progs.before_call);
	struct bpf_link *after = bpf_program__attach(hooks->progs.after_call);
	uint64_t clock_ns[CALL_TIMES] = { 0 }, both_ns[CALL_TIMES] = { 0 }, clock;
	size_t count;

	/* Each sleep is two switches. */
	for (int i = 0; i < CALL_TIMES && calibration->count < CALL_TIMES; i++) {
		calibration->cpu = (__u32)sched_getcpu();
		usleep(10);
	}
	bpf_link__destroy(after);
	bpf_link__destroy(before);
	count = MIN(calibration->count, CALL_TIMES);
	for (size_t i = 0; i < count; i++) {
		clock_ns[i] = calibration->calls[i].second_ns - calibration->calls[i].first_ns;
		both_ns[i] = calibration->calls[i].called_ns - calibration->calls[i].second_ns;
	}
	clock = median(clock_ns, count);
	return (struct call_cost){ count_since(median(both_ns, count), clock), clock };
}
