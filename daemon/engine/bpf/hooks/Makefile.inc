# The kernel's side of the bpf engine.

bpf_sources = \
	%D%/accounts.h \
	%D%/blame.h \
	%D%/hooks.bpf.c \
	%D%/in-place.h \
	%D%/kernel.h \
	%D%/owners.h \
	%D%/processes.h \
	%D%/ration.h \
	%D%/read-value.h \
	%D%/sources.h \
	%D%/stand-ins.h \
	%D%/tables.h \
	%D%/tasks.h \
	%D%/timing.h \
	%D%/scheduler.h \
	%D%/waiters.h \
	%D%/waits.h
EXTRA_DIST += $(bpf_sources)
CLEANFILES += daemon/engine/bpf/hooks.bpf.o daemon/engine/bpf/hooks.skel.h

# The program reads nothing that differs between architectures, and is built once for all.
daemon/engine/bpf/hooks.bpf.o: $(bpf_sources) daemon/engine/bpf/shared.h lib/model/wait-kind.h
	$(AM_V_at)$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CLANG) $(BPF_TARGET) -std=gnu11 -O2 -g -Wall -Wextra -Wno-unused-parameter \
		$(WERROR) -fdebug-prefix-map=$(abs_builddir)=. $(BPF_CFLAGS) \
		-I$(srcdir)/daemon -I$(srcdir)/lib \
		-c $(srcdir)/%D%/hooks.bpf.c -o $@.full
	$(AM_V_at)$(BPFTOOL) gen object $@ $@.full && rm $@.full

daemon/engine/bpf/hooks.skel.h: daemon/engine/bpf/hooks.bpf.o
	$(AM_V_GEN)$(BPFTOOL) gen skeleton daemon/engine/bpf/hooks.bpf.o name hooks >$@.tmp && mv $@.tmp $@
