# The daemon's wiring, its ledger and history, and the bpf engine.

sbin_PROGRAMS += cgperfd
cgperfd_SOURCES = daemon/main.c
cgperfd_LDADD = $(daemon_libs)

daemon_libdaemon_a_SOURCES += \
	daemon/base/log.c daemon/base/log.h \
	daemon/base/mailbox.c daemon/base/mailbox.h \
	daemon/base/timer.h \
	daemon/core/amount.c daemon/core/amount.h \
	daemon/core/by-path.c \
	daemon/core/census.c daemon/core/census.h \
	daemon/core/event.c daemon/core/event.h \
	daemon/core/hash.h \
	daemon/core/history.c daemon/core/history.h daemon/core/history-private.h \
	daemon/core/interval.c daemon/core/interval.h \
	daemon/core/ledger.c daemon/core/ledger.h \
	daemon/core/place.c daemon/core/place.h \
	daemon/core/process.c daemon/core/process.h \
	daemon/core/record.c daemon/core/record.h \
	daemon/core/rollup.c \
	daemon/core/roster.c daemon/core/roster.h \
	daemon/core/snapshot.c daemon/core/snapshot.h \
	daemon/core/status.c daemon/core/status.h \
	daemon/core/tracking.c \
	daemon/core/tree.c daemon/core/tree.h daemon/core/tree-private.h \
	daemon/counting.c daemon/counting.h \
	daemon/engine/bpf/bank.c daemon/engine/bpf/bank.h \
	daemon/engine/collector.c daemon/engine/collector.h \
	daemon/engine/countable.c daemon/engine/countable.h \
	daemon/engine/cpus.c daemon/engine/cpus.h \
	daemon/engine/engine.h \
	daemon/engine/uncore.c daemon/engine/uncore.h \
	daemon/helper/helper.c daemon/helper/helper.h \
	daemon/helper/protocol.c daemon/helper/protocol.h \
	daemon/helper/serve.c daemon/helper/serve.h \
	daemon/helper/sockets.c daemon/helper/sockets.h \
	daemon/host/cgroup-root.c daemon/host/cgroup-root.h \
	daemon/host/cgroup-walk.c \
	daemon/host/counter.c daemon/host/counter.h \
	daemon/listeners.c daemon/listeners.h \
	daemon/manager.c daemon/manager.h \
	daemon/privilege.c daemon/privilege.h \
	daemon/reload.c daemon/reload.h \
	daemon/request-preview.c \
	daemon/request-processes.c \
	daemon/request-status.c \
	daemon/requests.h \
	daemon/setup.c daemon/setup.h

tests_libunit_a_SOURCES += tests/support/books.c tests/support/books.h
unit_tests += \
	tests/unit/test-common \
	tests/unit/test-counters \
	tests/unit/test-helper \
	tests/unit/test-history \
	tests/unit/test-ledger-model \
	tests/unit/test-scaling \
	tests/unit/test-tree
tests_unit_test_helper_LDADD = $(machine_test_libs)

fuzzers += tests/fuzz/fuzz-helper
tests_fuzz_fuzz_helper_LDADD = $(fuzz_libs) $(daemon_libs)

if BPF
daemon_libdaemon_a_SOURCES += \
	daemon/engine/bpf/bpf.c \
	daemon/engine/bpf/news.c daemon/engine/bpf/news.h \
	daemon/engine/bpf/plan.c daemon/engine/bpf/plan.h \
	daemon/engine/bpf/program.c daemon/engine/bpf/program.h \
	daemon/engine/bpf/station.c daemon/engine/bpf/station.h
BUILT_SOURCES += daemon/engine/bpf/hooks.skel.h
endif

bpf_sources = \
	daemon/engine/bpf/hooks/accounts.h \
	daemon/engine/bpf/hooks/hooks.bpf.c \
	daemon/engine/bpf/hooks/kernel.h \
	daemon/engine/bpf/hooks/owners.h \
	daemon/engine/bpf/hooks/read-value.h \
	daemon/engine/bpf/hooks/sources.h \
	daemon/engine/bpf/hooks/tables.h \
	daemon/engine/bpf/shared.h
EXTRA_DIST += $(bpf_sources)
CLEANFILES += daemon/engine/bpf/hooks.bpf.o daemon/engine/bpf/hooks.skel.h

# The program reads nothing that differs between architectures, and is built once for all.
daemon/engine/bpf/hooks.bpf.o: $(bpf_sources)
	$(AM_V_at)$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CLANG) -target bpf -std=gnu11 -O2 -g -Wall -Wextra -Wno-unused-parameter $(WERROR) \
		-fdebug-prefix-map=$(abs_builddir)=. $(BPF_CFLAGS) -idirafter /usr/include/$(MULTIARCH) \
		-I$(srcdir)/daemon -c $(srcdir)/daemon/engine/bpf/hooks/hooks.bpf.c -o $@.full
	$(AM_V_at)$(BPFTOOL) gen object $@ $@.full && rm $@.full

daemon/engine/bpf/hooks.skel.h: daemon/engine/bpf/hooks.bpf.o
	$(AM_V_GEN)$(BPFTOOL) gen skeleton daemon/engine/bpf/hooks.bpf.o name hooks >$@.tmp && mv $@.tmp $@
