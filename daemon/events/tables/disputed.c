/* SPDX-License-Identifier: MIT */
#include "events/tables/disputed.h"

#include <fnmatch.h>

#define GLOB (FNM_EXTMATCH | FNM_CASEFOLD)

/* libpfm 4.13 against the tables of Linux 6.12. On AMD's and Arm's CPUs the two agree. */
static const struct {
	const char *models, *names;
} disputes[] = {
	{ "atom", "@(bogus_br|br_inst_retired.mispred|cycles_div_busy|hw_int_rcv)" },
	{ "atom", "@(l1d_cache.@(ld|st)|prefetch.@(prefetchnta|prefetcht0|sw_l2))" },
	{ "atom", "@(snoop_stall_drv.self|uops_retired.stall@(s|ed_cycles))" },
	{ "atom", "bus_@(lock_clocks|request_outstanding|trans_@(brd|ifetch|p)).all_agents" },
	{ "atom", "bus_trans_@(any|burst|def|inval|io|mem|pwr|rfo|wb).self" },
	{ "@(knl|knm)", "page_walks.?([di]_side_)walks" },
	{ "nhm?(_ex)", "@(br_inst_retired.all_branches|macro_insts.fusions_decoded)" },
	{ "@(wsm?(_dp)|snb?(_ep))", "br_@(inst|misp)_retired.all_branches" },
	{ "wsm_dp",
	  "@(mem_uncore_retired.remote_dram|uops_executed.core_stall_count?(_no_port5))" },
	{ "ivb?(_ep)", "move_elimination.int_?(not_)eliminated" },
	{ "ivb_ep", "mem_load_uops_llc_miss_retired.local_dram" },
	{ "@(hsw|bdw)?(_ep)", "l2_rqsts.@(@(code_rd|demand_data_rd|l2_pf|rfo)_hit|l2_pf_miss)" },
	{ "@(hsw|bdw)?(_ep)", "uops_retired.total_cycles" },
	{ "glm", "cpu_clk_unhalted.core_p" },
	{ "@(skl|skx|clx)", "uops_retired.@(stall|total)_cycles" },
	{ "@(icl|icx)", "@(mem_load_misc_retired.uc|topdown.backend_bound_slots)" },
	{ "spr",
	  "@(arith.@(idiv|int_divider)_active|exe.amx_busy|int_misc.unknown_branch_cycles)" },
	{ "spr", "@(mem_trans_retired.store_sample|uops_retired.ms)" },
	{ "spr", "topdown.@(backend_bound|bad_spec|br_mispredict|memory_bound)_slots" },

	{ "@(snbep|ivbep|hswep|bdx|skx)_unc_*", "unc_c_llc_lookup.*" },
	{ "@(snbep|ivbep|hswep|bdx)_unc_*", "unc_p_power_state_occupancy.*" },
	{ "@(snbep|ivbep|hswep|bdx)_unc_*", "unc_q_@(rxl_credits|vna_credit)_*" },
	{ "@(snbep|ivbep|hswep|bdx)_unc_*", "unc_q_@([rt]xl_flits_g[12].*|txr_??_???_credit_*)" },
	{ "@(snbep|ivbep|hswep|bdx)_unc_*", "unc_q_rxl_@(inserts|occupancy)_*" },
	{ "@(ivbep|hswep|bdx)_unc_*", "unc_q_cto_count" },
	{ "@(snbep|hswep)_unc_*", "unc_m_clockticks" },
	{ "snbep_unc_*", "unc_p_@(core?|total)_transition_cycles" },
	{ "ivbep_unc_*", "unc_@(h_bypass_imc.*|@(h|r2)_ring_??_used.*_vr1_*)" },
	{ "ivbep_unc_*", "unc_p_@(delayed_c_state_*|freq_min_perf_p_cycles|pkg_c_exit_latency)" },
	{ "@(ivbep|hswep)_unc_*", "unc_m_cas_count.rd_[rw]mm" },
	{ "hswep_unc_*", "unc_[chs]_ring_@(ad|ak|bl)_used.@(all|down|up|cw|ccw)" },
	{ "hswep_unc_*", "unc_c_@(ring_bounces.@(ak|bl)|rxr_*_retry2.bl_sbo)" },
	{ "hswep_unc_*", "unc_m_??_cas_rank?.bank@(1[2-5]|g[1-3])" },
	{ "hswep_unc_*", "unc_r@(2_ring_iv_used.any|?_stall_no_sbo_credit.sbo@(0_bl|1_*))" },
	{ "bdx_unc_*", "unc_@(q_rxl_flits_g0.*|s_ring_@(ad|ak|bl)_used.down)" },
	{ "skx_unc_*", "unc_@(c_tor_*|upi_[rt]xl_basic_hdr_match.rsp@(cnflt|i))" },
	{ "knl_unc_*", "unc_@(h_vert_ring_@(ad|ak|bl)_in_use.dn_*|m2p_ingress_cycles_ne.all)" },
};

bool name_is_disputed(const char *model, const char *name)
{
	/* perf has no such spelling. */
	if (strchr(name, ':'))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(disputes); i++)
		if (fnmatch(disputes[i].models, model, GLOB) == 0 &&
		    fnmatch(disputes[i].names, name, GLOB) == 0)
			return true;
	return false;
}
