/* SPDX-License-Identifier: MIT */
#include "events/familiar.h"

#include <fnmatch.h>

/* From sysfs and perf's tables. A name with a `_` need be here only if another is much alike. */
static const char events[] =
	"slots topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound "
	"topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat topdown-mem-bound "
	"topdown-total-slots topdown-slots-issued topdown-slots-retired topdown-fetch-bubbles "
	"topdown-recovery-bubbles mem-loads mem-loads-aux mem-stores cycles-t cycles-ct tx-start "
	"tx-commit tx-abort tx-capacity tx-capacity-read tx-capacity-write tx-conflict el-start "
	"el-commit el-abort el-capacity el-capacity-read el-capacity-write el-conflict branch-brs "
	"tsc ptsc aperf mperf pperf irperf smi energy-pkg energy-core energy-cores energy-ram "
	"energy-gpu energy-psys c6-residency clockticks stall trcextout0 cpu_cycles bus_cycles "
	"l1d_cache l1i_cache l1d_tlb l1i_tlb l1d_cache_refill l1i_cache_refill l1d_tlb_refill "
	"l1i_tlb_refill edir-hit edir-home-migrate edir-lookup sdir-hit sdir-home-migrate "
	"sdir-lookup cpa_cycles";

static const char terms[] = "event umask cmask edge inv any pc eq ldlat frontend offcore_rsp in_tx "
			    "in_tx_cp long rdpmc thresh";

/* Intel's are known without their "uncore_" too. */
static const char uncore_boxes[] = "arb cbox cha cxlcm cxldp edc ha iio imc imc_free_running irp "
				   "m2hbm m2m m2pcie m3upi mdf pcu qpi r2pcie sbox ubox upi";
static const char other_pmus[] = "cpu cpu_core cpu_atom cpu_lowpower msr power power_core "
				 "cstate_core cstate_module cstate_pkg amd_df amd_l3 amd_umc";

static int each_word(const char *prefix, const char *words, name_visitor visit, void *userdata)
{
	int r = 0;

	while (r >= 0 && *words) {
		size_t length = strcspn(words, " ");
		char word[NAME_MAX + 1];

		snprintf(word, sizeof(word), "%s%.*s", prefix, (int)length, words);
		r = visit(userdata, word, NULL);
		words += length + (words[length] == ' ');
	}
	return r;
}

int familiar_event_each(name_visitor visit, void *userdata)
{
	return each_word("", events, visit, userdata);
}

int familiar_term_each(name_visitor visit, void *userdata)
{
	return each_word("", terms, visit, userdata);
}

int familiar_pmu_each(name_visitor visit, void *userdata)
{
	return each_word("", other_pmus, visit, userdata)
		       ?: each_word("uncore_", uncore_boxes, visit, userdata)
		       ?: each_word("", uncore_boxes, visit, userdata);
}

/* The old system calls that arm64 lacks, and that are one letter from a call that it has. */
bool is_familiar_tracepoint(const char *name)
{
	return fnmatch("syscalls:sys_@(enter|exit)_"
		       "@(poll|epoll_wait|chmod|?(l)chown|new?(l)stat|time|utime?(s)|getpgrp)",
		       name, FNM_EXTMATCH) == 0;
}

static int stop_at_box(void *name, const char *box, UNUSED const char *detail)
{
	const char *rest = skip_prefix(name, box);

	return rest && strchr("_*?[", *rest) ? -EEXIST : 0;
}

enum pmu_kind familiar_pmu_kind(const char *name)
{
	if (fnmatch("@(cpu|cpu_core|cpu_atom|cpu_lowpower|armv[789]_*)", name, FNM_EXTMATCH) == 0)
		return PMU_CORE;
	if (fnmatch("@(power?(_core)|@(cstate|uncore|amd|arm|hisi|nvidia)_*)", name,
		    FNM_EXTMATCH) == 0 ||
	    each_word("", uncore_boxes, stop_at_box, (void *)name) < 0)
		return PMU_UNCORE;
	return PMU_OTHER;
}
